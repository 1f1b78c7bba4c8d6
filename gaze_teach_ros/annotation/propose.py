"""A first annotation of each trial, with no click."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gaze_teach_ros.annotation import doubts
from gaze_teach_ros.annotation.clip import Clip
from gaze_teach_ros.annotation.effector import across_gaps, find_effectors
from gaze_teach_ros.annotation.gripper import gripper_marks
from gaze_teach_ros.annotation.marks import handover, paused
from gaze_teach_ros.annotation.places import Place, find_destination, find_target
from gaze_teach_ros.annotation.store import (
    POINTS,
    Annotation,
    annotation_path,
    save_annotation,
    sources_of,
)
from gaze_teach_ros.annotation.survey import SAME_THING, Survey, survey
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.metric import distance_px
from gaze_teach_ros.parallel import on_all_cores
from gaze_teach_ros.study.events import Kind
from gaze_teach_ros.vision.appearance import Appearance
from gaze_teach_ros.vision.shapes import Points, in_view, unknown
from gaze_teach_ros.vision.steady import bridged

Marks = tuple[int | None, int | None]


def ensure_proposals(
    bags: Sequence[Path],
    on_done: Callable[[Path], object],
    rater: str = "",
    camera: str = "",
    on_problem: Callable[[str], object] | None = None,
) -> None:
    """Propose, on all cores, for each bag that has no annotation. `on_done` hears of every bag.

    A bag that cannot be read is told to `on_problem`; with none, it stops the work.
    """
    wanted = [bag for bag in bags if not annotation_path(bag, rater, camera).exists()]
    for bag in sorted({*bags} - {*wanted}):
        on_done(bag)
    for bag, problem in on_all_cores(functools.partial(_propose_and_save, rater, camera), wanted):
        if problem and on_problem is None:
            raise GazeTeachError(problem)
        if problem and on_problem:
            on_problem(problem)
        on_done(bag)


def _propose_and_save(rater: str, camera: str, bag: Path) -> tuple[Path, str]:
    try:
        proposal = propose(Clip(bag, camera))
    except GazeTeachError as error:
        return bag, str(error)
    if not annotation_path(bag, rater, camera).exists():  # An annotator may be open meanwhile.
        save_annotation(bag, proposal, rater, camera)
    return bag, ""


def propose(clip: Clip) -> Annotation:
    stamps_ns, things, width_px = clip.stamps_ns[clip.span], clip.appearances(), clip.size_px[0]
    paths = {name: unknown(len(stamps_ns)) for name in POINTS}
    grasp, release = _recorded_marks(clip)
    evidence = doubts.Evidence(np.zeros(len(stamps_ns), dtype=bool))
    if things and width_px and len(stamps_ns) > 1:
        seen = survey(clip, things)
        effectors = find_effectors(seen, things["effector"])
        readings = [_Reading.of(seen, things, path, (grasp, release)) for path in effectors]
        best = min(readings, key=lambda reading: reading.flaws)
        grasp, release = best.grasp, best.release
        for name, still in best.paths(seen).items():
            paths[name] = in_view(width_px * seen.steady.shown(still), clip.size_px)
        evidence = doubts.Evidence(
            np.isfinite(best.effector[:, 0]) & ~seen.steady.lost, best.target, best.destination
        )
    annotation = Annotation(
        stamps_ns,
        clip.gaze(),
        paths["target"],
        paths["destination"],
        paths["effector"],
        {name: sources_of(path) for name, path in paths.items()},
        None if grasp is None else int(stamps_ns[grasp]),
        None if release is None else int(stamps_ns[release]),
        clip.size_px,
    )
    doubts.note(annotation, evidence, clip.min_coverage, scored=not clip.camera)
    return annotation


def _recorded_marks(clip: Clip) -> Marks:
    """Frames, by the operator's keys or, failing that, by a gripper's joint."""
    stamps_ns = clip.stamps_ns[clip.span]
    if len(stamps_ns) == 0:
        return None, None
    events = (clip.trial.event(kind) for kind in (Kind.GRASP, Kind.RELEASE))
    gripped_ns = gripper_marks(clip.bag, int(stamps_ns[0]), int(stamps_ns[-1])) or (None, None)
    marks_ns = [
        event.stamp_ns if event and (event.is_operators_mark or ns is None) else ns
        for event, ns in zip(events, gripped_ns, strict=True)
    ]
    grasp, release = (
        None if ns is None else min(int(np.searchsorted(stamps_ns, ns)), len(stamps_ns) - 1)
        for ns in marks_ns
    )
    return grasp, None if release is not None and release < (grasp or 0) else release


@dataclass(frozen=True)
class _Reading:
    """What happened, if this path is the working end effector's. All is in the still view."""

    effector: Points
    target: Place | None
    destination: Place | None
    grasp: int | None
    release: int | None

    @classmethod
    def of(
        cls, seen: Survey, things: Mapping[str, Appearance], effector: Points, marks: Marks
    ) -> "_Reading":
        times_s, (grasp, release) = seen.times_s, marks
        path = across_gaps(times_s, effector)

        def stops(mark: int | None) -> Points:
            return paused(times_s, path) if mark is None else path[mark : mark + 1]

        target = find_target(seen, things["target"], stops(grasp))
        if grasp is None and target is not None:
            until = slice(0, release)
            grasp = handover(times_s[until], path[until], target.point, taking=True)
        if grasp is not None:
            path = np.where(np.arange(len(seen))[:, None] > grasp, path, np.nan)
        destination = find_destination(seen, things["destination"], stops(release))
        if release is None and destination is not None:
            release = handover(times_s, path, destination.point, taking=False)
        if grasp is not None and release is not None:
            release = max(grasp, release)
        return cls(effector, target, destination, grasp, release)

    @property
    def flaws(self) -> float:
        found = sum(place.flaws for place in (self.target, self.destination) if place)
        return found + 10 * ((self.grasp is None) + (self.release is None))

    def paths(self, seen: Survey) -> dict[str, Points]:
        effector = across_gaps(seen.times_s, self.effector)
        target, destination = (
            bridged(place.path) if place else unknown(len(seen))
            for place in (self.target, self.destination)
        )
        if self.grasp is not None:
            # The paper's target is the grasped position, which shows only at the grasp.
            held = effector[self.grasp]
            if distance_px(held, target[self.grasp]) < SAME_THING:
                target += held - target[self.grasp]
            elif self.target is None:
                target[:] = held
            target[self.grasp :] = effector[self.grasp :]
            if self.release is not None:
                target[self.release :] = effector[self.release]
        return {"target": target, "destination": destination, "effector": effector}
