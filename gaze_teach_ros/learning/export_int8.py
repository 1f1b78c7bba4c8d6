"""A policy's checkpoint in int8, written only if it acts as the original does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.attempts import Selection, episode_name
from gaze_teach_ros.learning.checkpoint import load_checkpoint, save_checkpoint
from gaze_teach_ros.learning.episodes import Progress, Request
from gaze_teach_ros.learning.gaze_labels import DEFAULT_NAME
from gaze_teach_ros.learning.policy import KIND, DiffusionPolicy, policy_of
from gaze_teach_ros.learning.policy_data import load_policy_data
from gaze_teach_ros.learning.policy_settings import PolicyDescription
from gaze_teach_ros.learning.recipes import View
from gaze_teach_ros.learning.runtime import Floats, Runtime, build_runtime, int8
from gaze_teach_ros.learning.training import require_checkpoint_name
from gaze_teach_ros.learning.windows import Demonstration, PolicyWindows

# In normalised action units, in which a joint's demonstrated range is 2.
MEAN_LIMIT, WORST_LIMIT = 0.01, 0.2
_MARGIN = 0.6  # of the limits, in calibration: other episodes will differ
_CALIBRATION_WINDOWS, _HELD_OUT_WINDOWS = 48, 192

Sample = Mapping[str, Any]


class Agreement(NamedTuple):
    mean: float
    worst: float

    @property
    def share_of_limits(self) -> float:
        return max(self.mean / MEAN_LIMIT, self.worst / WORST_LIMIT)

    def __str__(self) -> str:
        return (
            f"{self.mean:.2g} on average and {self.worst:.2g} at worst "
            f"(the limits are {MEAN_LIMIT} and {WORST_LIMIT})"
        )


def export_int8(
    source: Path,
    demonstrations: Path,
    out: Path,
    unseen: Path | None = None,
    labels: str = DEFAULT_NAME,
    progress: Progress = lambda items, doing: items,
) -> str:
    """`unseen` is a folder of episodes to add to the held-out ones. Returns a summary."""
    _require_new(out)
    int8.require_int8()
    checkpoint = load_checkpoint(source, KIND)
    policy, description = policy_of(checkpoint, source)
    if not (description.held_out or unseen):
        raise GazeTeachError(
            f"{source} has no held-out episodes to check int8 on: give --held-out a folder of "
            "demonstrations that it was not trained on"
        )
    episodes = _episodes(description, demonstrations, labels, progress)
    others, held_out = _split(description, episodes, demonstrations)
    if unseen:
        _require_apart(episodes, more := _episodes(description, unseen, labels, progress))
        held_out += more
    layers = _calibrate(policy, _samples(description, others, _CALIBRATION_WINDOWS))
    agreement = _comparison(policy, _samples(description, held_out, _HELD_OUT_WINDOWS))(layers)
    summary = f"on {len(held_out)} held-out episodes, int8 differs by {agreement}"
    if not agreement.share_of_limits < 1:  # nor if it is NaN
        raise GazeTeachError(f"{summary}, so nothing is written: run {source} as it is")
    record = checkpoint.training | {"int8": agreement._asdict()}
    weights = int8.stored(checkpoint.weights, layers)
    _require_new(out)
    save_checkpoint(out, replace(checkpoint, weights=weights, training=record, state={}))
    return f"{len(layers)} layers in int8; {summary}"


def _require_new(out: Path) -> None:
    require_checkpoint_name(out)
    if out.exists():
        raise GazeTeachError(f"{out} exists, and is kept: choose another --out")


def _episodes(
    about: PolicyDescription, root: Path, labels: str, progress: Progress
) -> list[Demonstration]:
    target, _, destination = about.task.partition(",")
    selection = Selection(target=target, destination=destination, phase=about.phase)
    request = Request(selection, about.gripper, about.cameras, about.sides)
    recipe = about.recipe if about.recipe == "focus" else "baseline"  # the rest run without gaze
    data = load_policy_data(root, request, about.preset, recipe, labels, progress=progress)
    parts = (part.demonstrations for part in (data.training, data.held_out) if part)
    return [each for part in parts for each in part]


def _split(
    about: PolicyDescription, episodes: Sequence[Demonstration], root: Path
) -> tuple[list[Demonstration], list[Demonstration]]:
    """The others, then the held-out. By name, since more may have been recorded since."""
    named = {episode_name(each.episode.attempt.bag): each for each in episodes}
    held_out = [named.pop(name) for name in about.held_out if name in named]
    if len(held_out) < len(about.held_out) or not named:
        raise GazeTeachError(
            f"{root} has {len(held_out)} of the policy's {len(about.held_out)} held-out episodes "
            f"and {len(named)} others: give --demonstrations the folder that it was trained on"
        )
    return list(named.values()), held_out


def _require_apart(trained: Sequence[Demonstration], held_out: Sequence[Demonstration]) -> None:
    """By what the arms did, since two folders may use the same names."""
    known = {each.episode.actions.tobytes() for each in trained}
    for episode in (each.episode for each in held_out):
        if episode.actions.tobytes() in known:
            raise GazeTeachError(
                f"{episode.attempt.bag} is among the demonstrations too: give --held-out only "
                "episodes that the policy was not trained on"
            )


def _samples(
    about: PolicyDescription, episodes: Sequence[Demonstration], most: int
) -> list[Sample]:
    windows = PolicyWindows(episodes, View(about.recipe, about.preset), None)
    rng = np.random.default_rng(0)
    return [windows.sample(int(n), rng) for n in rng.permutation(len(windows))[:most]]


def _calibrate(policy: DiffusionPolicy, samples: Sequence[Sample]) -> list[str]:
    """The layers to quantise. If need be, the most sensitive stay exact, up to half of them."""
    layers, compare = int8.worthwhile_layers(policy), _comparison(policy, samples)
    if not layers:
        raise GazeTeachError("no layer of this policy is big enough for int8: run it as it is")
    if compare(layers).share_of_limits <= _MARGIN:
        return layers
    roughly = _comparison(policy, samples[:8])
    layers.sort(key=lambda name: roughly([name]).mean)
    fewest, step = (len(layers) + 1) // 2, max(len(layers) // 8, 1)
    for count in range(len(layers) - step, fewest, -step):
        if compare(layers[:count]).share_of_limits <= _MARGIN:
            return layers[:count]
    return layers[:fewest]


def _comparison(
    policy: DiffusionPolicy, samples: Sequence[Sample]
) -> Callable[[Sequence[str]], Agreement]:
    """Between the exact runtime and one with some layers in int8, from the same noise."""

    def actions(layers: Sequence[str]) -> Floats:
        runtime = build_runtime(policy, torch.device("cpu"), 1, layers)
        return np.array([_act(runtime, sample) for sample in samples])

    def compare(layers: Sequence[str]) -> Agreement:
        errors = np.abs(actions(layers) - exact) / policy.action_range.unit.numpy()
        return Agreement(float(errors.mean()), float(errors.max()))

    exact = actions([])
    return compare


def _act(runtime: Runtime, sample: Sample) -> Floats:
    seen = np.array([runtime.see(images) for images in sample["images"]])
    return runtime.plan(seen, sample["states"], sample["noise"])
