"""A person's corrections. Each returns a new annotation, and moves no point that they have set."""

import copy
from collections.abc import Iterable

import numpy as np

from gaze_teach_ros.annotation.retrack import Retracker
from gaze_teach_ros.annotation.store import Annotation, sources_of
from gaze_teach_ros.annotation.survey import SAME_THING
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.metric import distance_px
from gaze_teach_ros.vision.shapes import Points, in_view

_REJOINED = 0.012  # Image widths.
_FADE_NS = 600_000_000  # How far a small correction of a moving point reaches.
_LOST_FRAMES = 12


def click(old: Annotation, video: Retracker, name: str, frame: int, point: Points) -> Annotation:
    """Put a point where it is in one frame, and track it again from there, both ways."""
    if np.isnan(in_view(point, old.size_px)).any():
        raise GazeTeachError("that point is outside the picture: click inside it, or hide it")
    new = _corrected(old, frame)
    placed = old.points(name).copy()
    placed[frame] = point
    new.covered[name] = [n for n in new.covered.get(name, []) if n != frame]
    new.sources[name][frame] = "clicked"
    stretch, at_rest = next(each for each in _stretches(new, name) if frame in each[0])
    if at_rest:
        new.points(name)[frame] = point
        _rest(new, video, name, stretch)
    else:
        _follow(new, video, name, frame, point, stretch)
    _settle(new, name, placed)
    if name == "effector":
        _carry(new, old, _stretches(new, "target")[1][0])
    return new


def hide(old: Annotation, name: str, frame: int) -> Annotation:
    """Leave a point out of one frame. Tracking will not bring it back; a click will."""
    new = _corrected(old, frame)
    new.covered[name] = sorted({*new.covered.get(name, []), frame})
    new.sources[name][frame] = "hidden"
    new.points(name)[frame] = np.nan
    return new


def move_mark(old: Annotation, video: Retracker, mark: str, frame: int | None) -> Annotation:
    """Set the "grasp" or the "release" to the first frame after it; None says there was none."""
    new = _corrected(old, frame or 0)
    stamp_ns = None if frame is None else int(old.stamps_ns[frame])
    if mark == "grasp":
        new.grasp_ns = stamp_ns
    else:
        new.release_ns = stamp_ns
    if new.grasp_ns is not None and new.release_ns is not None and new.release_ns < new.grasp_ns:
        raise GazeTeachError("the release cannot come before the grasp: move the other mark first")
    # The target rests until the grasp, goes with the end effector, and rests again.
    (lying, _), (carried, _), (left, _) = _stretches(new, "target")
    (lay, _), (was_carried, _), _ = _stretches(old, "target")
    _rest(new, video, "target", lying, unless_clicked=(old.target, lay[: len(lying)]))
    if mark == "release":
        _rest(new, video, "target", left, unless_clicked=(old.effector, left[:1]))
    for n in {*carried} - {*was_carried}:
        new.target[n] = old.effector[n]
    _settle(new, "target", old.target)
    return new


def _corrected(old: Annotation, frame: int) -> Annotation:
    if not 0 <= frame < len(old.stamps_ns):
        raise GazeTeachError(f"this trial has no frame {frame}")
    new = copy.deepcopy(old)
    new.reviewed, new.corrections = False, old.corrections + 1
    return new


def _stretches(annotation: Annotation, name: str) -> list[tuple[range, bool]]:
    """Runs of frames, and whether the point is at rest on the table in each."""
    frames = len(annotation.stamps_ns)
    if name != "target":
        return [(range(frames), name == "destination")]
    grasp, release = (
        annotation.frame_at(ns) for ns in (annotation.grasp_ns, annotation.release_ns)
    )
    release = frames if release is None else release
    grasp = release if grasp is None else grasp
    # It has not yet moved in the frame of the grasp, which is the best one to click it in.
    lifted = min(grasp + 1, release)
    return [(range(lifted), True), (range(lifted, release), False), (range(release, frames), True)]


def _clicked(annotation: Annotation, name: str) -> list[int]:
    return [n for n, source in enumerate(annotation.sources[name]) if source == "clicked"]


def _rest(
    new: Annotation,
    video: Retracker,
    name: str,
    stretch: range,
    unless_clicked: tuple[Points, range] | None = None,
) -> None:
    """Hold a point still over a stretch: by the clicks in it or else by part of another path."""
    path = new.points(name)
    source, frames = path, [n for n in _clicked(new, name) if n in stretch]
    if not frames and unless_clicked:
        source, frames = unless_clicked[0], list(unless_clicked[1])
    sightings = np.full_like(path, np.nan)
    sightings[frames] = source[frames]
    path[stretch] = video.at_rest(sightings)[stretch]


def _follow(
    new: Annotation, video: Retracker, name: str, frame: int, point: Points, stretch: range
) -> None:
    path, width_px = new.points(name), new.size_px[0]
    near = distance_px(path[frame], point) < SAME_THING * width_px
    located = None if near or name != "effector" else video.located_effector(frame, point)
    before = path.copy() if located is None else located
    path[frame] = point
    clicks = _clicked(new, name)
    for step, end in ((1, stretch.stop), (-1, stretch.start - 1)):
        stop = next((n for n in range(frame + step, end, step) if n in clicks), end)
        onward = range(frame + step, stop, step)
        if near or located is not None:
            since_ns = np.abs(new.stamps_ns[onward] - new.stamps_ns[frame])
            reach_ns = abs(new.stamps_ns[stop] - new.stamps_ns[frame]) if stop != end else np.inf
            share = np.clip(1 - since_ns / min(_FADE_NS, reach_ns), 0, 1)[:, None]
            fresh: Iterable[Points] = before[onward] + share * (point - before[frame])
        else:
            fresh = video.tracked(frame, point, onward, between_fingers=name == "effector")
        if near:
            path[onward] = np.reshape(list(fresh), (-1, 2))
        else:
            _replace_until_rejoined(path, onward, fresh, _REJOINED * width_px)


def _replace_until_rejoined(
    path: Points, frames: range, fresh: Iterable[Points], close_px: float
) -> None:
    """Where the old path meets the new one it was right, and it is kept from there on."""
    lost = 0
    for frame, point in zip(frames, fresh, strict=False):
        lost = lost + 1 if np.isnan(point).any() else 0
        if lost > _LOST_FRAMES or distance_px(path[frame], point) < close_px:
            return
        path[frame] = point


def _carry(new: Annotation, old: Annotation, carried: range) -> None:
    """Where the target went with the end effector, it still does."""
    for n in carried:
        if np.allclose(old.target[n], old.effector[n], atol=0.02, equal_nan=True):
            new.target[n] = new.effector[n]
    _settle(new, "target", old.target)


def _settle(new: Annotation, name: str, placed: Points) -> None:
    """Put back the clicks from `placed` and what was hidden, and say where each point came from."""
    path, clicks = new.points(name), _clicked(new, name)
    path[:] = in_view(path, new.size_px)
    path[clicks] = placed[clicks]
    path[[n for n in new.covered.get(name, []) if 0 <= n < len(path)]] = np.nan
    new.sources[name] = ["clicked" if n in clicks else s for n, s in enumerate(sources_of(path))]
