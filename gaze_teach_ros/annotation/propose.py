"""A first annotation of each trial, with no click."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from gaze_teach_ros.annotation.clip import Clip
from gaze_teach_ros.annotation.parallel import on_all_cores
from gaze_teach_ros.annotation.store import (
    POINTS,
    Annotation,
    annotation_path,
    save_annotation,
    sources_of,
)
from gaze_teach_ros.gaze.live import LiveDistance
from gaze_teach_ros.study.events import Kind


def ensure_proposals(bags: Sequence[Path], on_done: Callable[[Path], None]) -> None:
    """Propose, on all cores, for each bag that has no annotation. `on_done` hears of every bag."""
    wanted = [bag for bag in bags if not annotation_path(bag).exists()]
    for bag in bags:
        if bag not in wanted:
            on_done(bag)
    for bag in on_all_cores(_propose_and_save, wanted):
        on_done(bag)


def _propose_and_save(bag: Path) -> Path:
    save_annotation(bag, propose(Clip(bag)))
    return bag


def propose(clip: Clip) -> Annotation:
    start, setup = clip.trial.event(Kind.START), clip.trial.setup
    assert start and setup
    live = LiveDistance(setup.study.appearance, setup.effector)
    live.begin_trial(start.stamp_ns, start.target, start.destination)
    results = [r for stamp_ns, jpeg in clip for r in live.add_frame(stamp_ns, jpeg)] + live.flush()
    results = results[clip.span.start : clip.span.stop]
    paths = [np.array([getattr(r, n) or (np.nan, np.nan) for r in results]) for n in POINTS]
    return Annotation(
        clip.stamps_ns[clip.span],
        clip.gaze(),
        paths[0],
        paths[1],
        paths[2],
        dict(zip(POINTS, map(sources_of, paths), strict=True)),
        results[-1].grasp_ns,
        results[-1].release_ns,
        clip.size_px,
    )
