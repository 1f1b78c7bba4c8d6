"""A policy ready to run, on arrays. Every runtime is a recording of `DiffusionPolicy` itself."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.checkpoint import load_checkpoint
from gaze_teach_ros.learning.policy import KIND, DiffusionPolicy, policy_of
from gaze_teach_ros.learning.policy_settings import PolicyDescription
from gaze_teach_ros.learning.runtime import int8
from gaze_teach_ros.learning.runtime.cpu import Traced, packed
from gaze_teach_ros.learning.runtime.cuda import Graphed
from gaze_teach_ros.learning.team import choose_device
from gaze_teach_ros.vision.jpeg import Image

Floats = NDArray[np.float32]
Recorded = Callable[..., Tensor]


class Runtime(Protocol):
    """`DiffusionPolicy.see` and `plan`, with no batch."""

    def see(self, images: Image) -> Floats:
        """One moment's features, from (cameras, height, width, 3)."""

    def plan(self, seen: Floats, states: Floats, noise: Floats) -> Floats:
        """From a row an observation, oldest first, to (horizon, values) from the oldest on."""


def load_runtime(
    path: Path, on: str = "cpu", threads: int = 1
) -> tuple[Runtime, PolicyDescription]:
    """Warmed up. An int8 export runs as int8, and so on the CPU if `on` is "auto"."""
    torch.set_num_threads(threads)
    checkpoint = load_checkpoint(path, KIND)
    if checkpoint.int8 and on.startswith("cuda"):
        raise GazeTeachError(
            f"{path} is an int8 export, which runs only on a CPU: use --on cpu, or give the "
            "checkpoint that it was made from"
        )
    device = choose_device("cpu" if checkpoint.int8 and on == "auto" else on)
    weights, quantised = int8.unstored(checkpoint.weights)
    policy, description = policy_of(replace(checkpoint, weights=weights), path)
    return build_runtime(policy, device, threads, quantised), description


def build_runtime(
    policy: DiffusionPolicy, device: torch.device, threads: int, quantised: Sequence[str] = ()
) -> Runtime:
    """`quantised` names the layers to run as int8."""
    torch.set_num_threads(threads)
    shape, cameras = policy.shape, len(policy.encoders)
    images = torch.zeros(1, 1, cameras, *shape.crop_px[::-1], 3, dtype=torch.uint8)
    record: Callable[[Recorded, Sequence[Tensor]], Recorded]
    if device.type == "cuda":
        policy, record = policy.to(device), functools.partial(Graphed, device=device)
    else:
        policy = packed(policy, quantised)
        record = functools.partial(Traced, model=policy)
    see = _OnArrays(record(policy.see, [images]), [images], threads)
    seen = torch.tensor(see(images[0].numpy())).repeat(1, shape.observations, 1)
    inputs = [seen, *(torch.zeros(1, n, policy.values) for n in (len(seen[0]), shape.horizon))]
    return _Runtime(see, _OnArrays(record(policy.plan, inputs), inputs, threads))


class _OnArrays:
    def __init__(self, recorded: Recorded, examples: Sequence[Tensor], threads: int) -> None:
        self._recorded, self._examples, self._threads = recorded, examples, threads

    def __call__(self, *arrays: NDArray[Any]) -> Floats:
        # A recording holds for one shape, and may give a wrong answer for another.
        given = [array.shape for array in arrays]
        if given != (wanted := [tuple(each.shape[1:]) for each in self._examples]):
            raise ValueError(f"this policy takes arrays of shape {wanted}, not {given}")
        if torch.get_num_threads() != self._threads:  # each calling thread has its own count
            torch.set_num_threads(self._threads)
        inputs = (
            torch.tensor(np.ascontiguousarray(array[None]), dtype=example.dtype)
            for array, example in zip(arrays, self._examples, strict=True)
        )
        return self._recorded(*inputs)[0].numpy()


class _Runtime:
    def __init__(self, see: _OnArrays, plan: _OnArrays) -> None:
        self._see, self._plan = see, plan

    def see(self, images: Image) -> Floats:
        features: Floats = self._see(images[None])[0]
        return features

    def plan(self, seen: Floats, states: Floats, noise: Floats) -> Floats:
        return self._plan(seen, states, noise)
