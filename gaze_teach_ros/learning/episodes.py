"""Demonstrations as observations and actions at an even rate, paired by their stamps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros import topics
from gaze_teach_ros.annotation.clip import cameras_of, topics_in
from gaze_teach_ros.control.arms import SIDES, GripperRange, Side, follower
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.attempts import Attempt, Found, Selection, find_attempts
from gaze_teach_ros.learning.joints import Stream, read_arms

_MAX_GAP_NS = 250_000_000  # where the recorder advises a redo

Progress = Callable[[Sequence[Attempt], str], Iterable[Attempt]]
Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class Request:
    """With no `cameras` or `sides`, all that the first demonstration has."""

    selection: Selection
    gripper: GripperRange  # the follower's, for bags that do not say
    cameras: tuple[str, ...] = ()
    sides: tuple[Side, ...] = ()


@dataclass(frozen=True, eq=False)
class Episode:
    """A row a step. An arm is six angles and an opening; the action is what it was told then."""

    attempt: Attempt
    stamps_ns: NDArray[np.int64]
    states: NDArray[np.float32]
    actions: NDArray[np.float32]
    gripper: GripperRange


class _GapError(GazeTeachError):
    pass


def find_demonstrations(root: Path, request: Request) -> tuple[Found, Request]:
    """The attempts, and the request with its cameras and sides filled in."""
    if not (request.cameras and request.sides):
        anything = replace(request.selection, phase="whole")
        for attempt in find_attempts(root, anything).attempts:
            names, cameras = topics_in(attempt.bag), cameras_of(attempt.bag)
            if cameras and (sides := [s for s in SIDES if topics.arm_action(s) in names]):
                break
        else:
            raise GazeTeachError(
                f"no bag in {root} has a robot's camera and actions: record demonstrations with "
                "`gaze-teach run leader_follower --episodes 40`"
            )
        request = replace(
            request, cameras=request.cameras or tuple(cameras), sides=request.sides or tuple(sides)
        )
    needs = [*map(topics.camera, request.cameras), *_arm_topics(request.sides)]
    return find_attempts(root, request.selection, needs), request


def each_whole(
    found: Found, load: Callable[[Attempt], Loaded], progress: Progress
) -> Iterator[Loaded]:
    """Moves each attempt in which `resample` meets a hole to those left out."""
    for attempt in progress(list(found.attempts), "Reading demonstrations"):
        try:
            loaded = load(attempt)
        except _GapError as gap:
            found.attempts.remove(attempt)
            found.left_out[str(gap)] += 1
        else:
            yield loaded
    if not found.attempts:
        raise GazeTeachError(f"these bags give {found.summary}: mend that stream, and record again")


def resample(
    attempt: Attempt,
    request: Request,
    camera_stamps_ns: Sequence[NDArray[np.int64]],
    rate_hz: float,
    run_on_s: float,
) -> Episode:
    """From a frame of the first camera until `run_on_s` past the phase, if the trial lasts."""
    streams, recorded_gripper = read_arms(attempt.bag)
    named = dict(zip(request.cameras, camera_stamps_ns, strict=True))
    named |= {name: streams[name].stamps_ns for name in _arm_topics(request.sides)}
    begin_ns, end_ns = attempt.span_ns(request.selection.phase)
    begin_ns, end_ns = _covered(
        begin_ns, min(end_ns + round(run_on_s * 1e9), attempt.end_ns), named
    )
    first_ns = int(camera_stamps_ns[0][np.searchsorted(camera_stamps_ns[0], begin_ns)])
    count = int((end_ns - first_ns + 1) * rate_hz / 1e9) + 1
    stamps_ns = first_ns + np.rint(np.arange(count) * 1e9 / rate_hz).astype(np.int64)
    gripper = recorded_gripper or request.gripper
    states = [state_stream(streams, side).at(stamps_ns)[:, :7] for side in request.sides]
    for state in states:
        state[:, 6] = list(map(gripper.opening, state[:, 6]))
    actions = [streams[topics.arm_action(side)].at(stamps_ns) for side in request.sides]
    tables = np.hstack(states, dtype=np.float32), np.hstack(actions, dtype=np.float32)
    return Episode(attempt, stamps_ns, *tables, gripper)


def state_stream(streams: dict[str, Stream], side: Side) -> Stream:
    return streams[topics.joint_states(follower(side))]


def _arm_topics(sides: Sequence[Side]) -> list[str]:
    return [t for s in sides for t in (topics.arm_action(s), topics.joint_states(follower(s)))]


def _covered(begin_ns: int, end_ns: int, streams: dict[str, NDArray[np.int64]]) -> tuple[int, int]:
    """The part of a span that the bag holds."""
    if empty := next((name for name, stamps_ns in streams.items() if not len(stamps_ns)), ""):
        raise _GapError(f"with nothing valid on {empty}")
    end_ns = min(end_ns, max(int(stamps_ns[-1]) for stamps_ns in streams.values()))
    begin_ns = max(begin_ns, min(int(stamps_ns[0]) for stamps_ns in streams.values()))
    for name, stamps_ns in streams.items():
        inside_ns = stamps_ns[(stamps_ns >= begin_ns) & (stamps_ns <= end_ns)]
        if not len(inside_ns) or np.diff([begin_ns, *inside_ns, end_ns]).max() > _MAX_GAP_NS:
            raise _GapError(f"with a gap in {name}")
    return begin_ns, end_ns
