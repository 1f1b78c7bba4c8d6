"""The paper's two gaze distances, computed as frames and gaze arrive."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.metric import NO_SCORE, PhaseScore, distance_px
from gaze_teach_ros.gaze.pairing import GazePairer, Point
from gaze_teach_ros.gaze.phases import Phase, phase_at
from gaze_teach_ros.gaze.trial import Trial
from gaze_teach_ros.vision.appearance import Appearance
from gaze_teach_ros.vision.jpeg import Buffer
from gaze_teach_ros.vision.scene import SceneTracker, Sighting
from gaze_teach_ros.vision.shapes import Points

_RECENT_FRAMES = 128  # How late a trial's start may be announced.
_MAX_TRIALS = 8  # How far announcements may run ahead of the video.


@dataclass(frozen=True)
class FrameDistance:
    """One frame's result. Points are full-size pixels; a distance is NaN if it is unknown.

    The cue is the target while picking and the destination after. `grasp_ns`, `release_ns`,
    `pick` and `place` are the best belief so far about the current or latest trial.
    """

    stamp_ns: int
    phase: Phase = "idle"
    gaze: Point | None = None
    target: Point | None = None
    destination: Point | None = None
    effector: Point | None = None
    cue_distance_px: float = math.nan
    effector_distance_px: float = math.nan
    grasp_ns: int | None = None
    release_ns: int | None = None
    pick: PhaseScore = NO_SCORE
    place: PhaseScore = NO_SCORE


class LiveDistance:
    """Turns JPEG frames, gaze samples and trial events into one `FrameDistance` a frame.

    All times are capture times on one clock, and they alone decide what belongs together: an
    event may come before the frames it concerns, or a little after. Use it from one thread.
    """

    def __init__(
        self, appearances: Mapping[str, Appearance], effector: str, min_coverage: float = 0.5
    ) -> None:
        self._scene = SceneTracker(appearances, effector)
        self._effector = effector
        self._appearances = dict(appearances)
        self._next_appearances: Mapping[str, Appearance] | None = None
        self._swap_after_ns: float = -math.inf
        self._min_coverage = min_coverage
        self._pairer: GazePairer[tuple[int, Sighting]] = GazePairer()
        self._trials: deque[Trial] = deque(maxlen=_MAX_TRIALS)
        self._recent: deque[tuple[int, Point | None, Sighting]] = deque(maxlen=_RECENT_FRAMES)

    def set_appearances(self, appearances: Mapping[str, Appearance]) -> None:
        """Swap models, as soon as every frame of the trials that have ended is in."""
        SceneTracker(appearances, self._effector)  # Refuse bad models now.
        self._appearances = self._next_appearances = dict(appearances)
        ends_ns = [trial.end_ns for trial in self._trials if trial.end_ns is not None]
        self._swap_after_ns = max(ends_ns, default=-math.inf)

    def begin_trial(self, start_ns: int, target: str, destination: str) -> None:
        """Start a trial, which also ends one that is still open."""
        objects = [name for name in self._appearances if name != self._effector]
        for name in (target, destination):
            if name not in objects:
                raise GazeTeachError(
                    f"The object {name!r} has no appearance; teach it with `gaze-teach teach`, "
                    f"or use one of {', '.join(objects)}."
                )
        if self._trials and self._trials[-1].covers(start_ns):
            self.end_trial(start_ns - 1)
        trial = Trial(start_ns, target, destination, self._min_coverage)
        self._trials.append(trial)
        for stamp_ns, gaze, sighting in self._recent:
            if trial.covers(stamp_ns):
                trial.add(stamp_ns, gaze, sighting)

    def mark_grasp(self, stamp_ns: int) -> None:
        """Override the recognised grasp. A mark outside any trial is ignored."""
        if (trial := self._trial_at(stamp_ns)) and trial.covers(stamp_ns):
            trial.marked_grasp_ns = stamp_ns
            trial.rescore()

    def mark_release(self, stamp_ns: int) -> None:
        """Override the recognised release. A mark outside any trial is ignored."""
        if (trial := self._trial_at(stamp_ns)) and trial.covers(stamp_ns):
            trial.marked_release_ns = stamp_ns
            trial.rescore()

    def end_trial(self, end_ns: int) -> None:
        if (trial := self._trial_at(end_ns)) and trial.covers(end_ns):
            trial.end_ns = end_ns
            trial.rescore()

    def add_gaze(self, stamp_ns: int, x_px: float, y_px: float, valid: bool) -> list[FrameDistance]:
        """Returns the results of the frames that were waiting for this sample."""
        return self._measure(self._pairer.add_gaze(stamp_ns, x_px, y_px, valid))

    def add_frame(self, stamp_ns: int, jpeg: Buffer) -> list[FrameDistance]:
        """Returns the results now due, which include this frame's if gaze has passed it."""
        if self._next_appearances is not None and stamp_ns > self._swap_after_ns:
            self._scene.set_appearances(self._next_appearances)
            self._next_appearances = None
        sighting = self._scene.update(stamp_ns, jpeg)
        return self._measure(self._pairer.add_frame(stamp_ns, (stamp_ns, sighting)))

    def flush(self) -> list[FrameDistance]:
        """The results of the frames still waiting for gaze, when the streams have ended."""
        return self._measure(self._pairer.flush())

    def _trial_at(self, stamp_ns: int) -> Trial | None:
        """The latest trial to have started by then."""
        return next((t for t in reversed(self._trials) if t.start_ns <= stamp_ns), None)

    def _measure(
        self, paired: list[tuple[tuple[int, Sighting], Point | None]]
    ) -> list[FrameDistance]:
        return [self._result(stamp_ns, gaze, sighting) for (stamp_ns, sighting), gaze in paired]

    def _result(self, stamp_ns: int, gaze: Point | None, sighting: Sighting) -> FrameDistance:
        self._recent.append((stamp_ns, gaze, sighting))
        trial = self._trial_at(stamp_ns)
        if trial is None:
            return FrameDistance(stamp_ns, gaze=gaze)
        phase: Phase = "idle"
        target = destination = effector = None
        if trial.covers(stamp_ns):
            target, destination, effector = map(_point, trial.add(stamp_ns, gaze, sighting))
            phase = phase_at(stamp_ns, trial.grasp_ns, trial.release_ns)
        return FrameDistance(
            stamp_ns,
            phase,
            gaze,
            target,
            destination,
            effector,
            _distance_px(gaze, target if phase == "pick" else destination),
            _distance_px(gaze, effector),
            trial.grasp_ns,
            trial.release_ns,
            trial.pick,
            trial.place,
        )


def _point(point: Points) -> Point | None:
    x_px, y_px = point.tolist()
    return None if math.isnan(x_px + y_px) else (x_px, y_px)


def _distance_px(a: Point | None, b: Point | None) -> float:
    return math.nan if a is None or b is None else float(distance_px(a, b))
