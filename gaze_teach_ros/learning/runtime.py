"""A policy ready to run, on arrays."""

from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray

from gaze_teach_ros.learning.policy import DiffusionPolicy, load_policy
from gaze_teach_ros.learning.policy_settings import PolicyDescription
from gaze_teach_ros.vision.jpeg import Image

Floats = NDArray[np.float32]


class Runtime(Protocol):
    """`DiffusionPolicy.see` and `plan`, with no batch."""

    def see(self, images: Image) -> Floats:
        """One moment's features, from (cameras, height, width, 3)."""

    def plan(self, seen: Floats, states: Floats, noise: Floats) -> Floats:
        """From a row an observation, oldest first, to (horizon, values) from the oldest on."""


class _Eager:
    def __init__(self, policy: DiffusionPolicy) -> None:
        self._policy = policy

    def see(self, images: Image) -> Floats:
        return self._policy.see(torch.tensor(images[None, None]))[0, 0].numpy()

    def plan(self, seen: Floats, states: Floats, noise: Floats) -> Floats:
        inputs = (torch.tensor(each[None]) for each in (seen, states, noise))
        return self._policy.plan(*inputs)[0].numpy()


def load_runtime(
    path: Path, on: str = "cpu", threads: int = 1
) -> tuple[Runtime, PolicyDescription]:
    torch.set_num_threads(threads)
    policy, description = load_policy(path)
    return _Eager(policy), description
