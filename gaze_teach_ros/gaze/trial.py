"""One trial's points, phases and scores, built up frame by frame."""

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.gaze.metric import NO_SCORE, distance_px, score_phase
from gaze_teach_ros.gaze.pairing import Point
from gaze_teach_ros.gaze.phases import Handover, find_grasp, find_release
from gaze_teach_ros.vision.scene import Sighting
from gaze_teach_ros.vision.shapes import Points, in_view, transform, unknown

_MAX_FRAMES = 15_000  # Ten minutes at 25 fps; a longer trial drops its oldest frames.
_NEVER_NS = np.iinfo(np.int64).max

# In image widths.
_HAND_CLEAR = 0.12
_SET_OFF = 0.012

_FRAME = np.dtype(
    [
        ("stamp_ns", np.int64),
        ("gaze", np.float64, 2),
        ("hands", np.float64, (2, 2)),
        ("lying", np.float64, 2),  # Where the target lay before a hand came near.
        ("target", np.float64, 2),
        ("target_seen", np.float64, 2),
        ("destination", np.float64, 2),
    ]
)


class Trial:
    """Marks and the end may be set at any time; `rescore` then brings the scores up to date."""

    def __init__(self, start_ns: int, target: str, destination: str, min_coverage: float) -> None:
        self.start_ns = start_ns
        self.end_ns: int | None = None
        self.marked_grasp_ns: int | None = None
        self.marked_release_ns: int | None = None
        self._target, self._destination = target, destination
        self._min_coverage = min_coverage
        self._forget_frames()

    def _forget_frames(self) -> None:
        self.pick = self.place = NO_SCORE
        self._buffer = np.zeros(256, dtype=_FRAME)
        self._count = 0
        self._size_px = (1, 1)
        self._hand = 0
        self._grasp: Handover | None = None
        self._release: Handover | None = None
        # Still points, carried along as the head moves.
        self._lying, self._left_at, self._hand_homes = unknown(), unknown(), unknown(2)
        self._approach_px = np.zeros(2)

    @property
    def grasp_ns(self) -> int | None:
        return _believed_ns(self.marked_grasp_ns, self._grasp)

    @property
    def release_ns(self) -> int | None:
        return _believed_ns(self.marked_release_ns, self._release)

    def covers(self, stamp_ns: int) -> bool:
        return self.start_ns <= stamp_ns and (self.end_ns is None or stamp_ns <= self.end_ns)

    def add(
        self, stamp_ns: int, gaze: Point | None, seen: Sighting
    ) -> tuple[Points, Points, Points]:
        """Take in a frame. Returns its target, destination and end effector."""
        if self._count and stamp_ns < self._buffer["stamp_ns"][self._count - 1]:
            self._forget_frames()  # Time went back: a bag is being played again.
        target = seen.points.get(self._target, unknown())
        destination = seen.points.get(self._destination, unknown())
        if seen.points:
            self._size_px = seen.size_px
            self._follow(seen, target)
        target_seen = seen.seen_centres.get(self._target, unknown())
        lying = self._lying if seen.points else unknown()
        self._append(
            (stamp_ns, gaze or unknown(), seen.hands, lying, target, target_seen, destination)
        )
        self._recognise(stamp_ns)
        self.rescore()
        effector = seen.hands[self._hand]
        if self.release_ns is not None and stamp_ns >= self.release_ns:
            target = self._left_at if seen.points else unknown()
        elif self.grasp_ns is not None and stamp_ns >= self.grasp_ns:
            target = effector  # The grasped position is between the fingers.
        else:
            target = lying
        return self._in_view(target), self._in_view(destination), effector

    def rescore(self) -> None:
        frames = self._frames()
        release_ns = _NEVER_NS if self.release_ns is None else self.release_ns
        grasp_ns = release_ns if self.grasp_ns is None else min(self.grasp_ns, release_ns)
        grasp, release = np.searchsorted(frames["stamp_ns"], [grasp_ns, release_ns])
        self.pick, self.place = (
            score_phase(
                part["gaze"],
                self._in_view(part[cue]),
                part["hands"][:, self._hand],
                self._min_coverage,
            )
            for part, cue in ((frames[:grasp], "lying"), (frames[grasp:release], "destination"))
        )

    def _frames(self) -> NDArray[np.void]:
        frames = self._buffer[: self._count]
        if self.end_ns is None:
            return frames
        return frames[: np.searchsorted(frames["stamp_ns"], self.end_ns, "right")]

    def _append(self, frame: tuple[object, ...]) -> None:
        if self._count == len(self._buffer):
            kept = self._buffer[-_MAX_FRAMES:]
            self._count = len(kept)
            self._buffer = np.concatenate([kept, np.zeros(256, dtype=_FRAME)])
        self._buffer[self._count] = frame
        self._count += 1

    def _in_view(self, points: Points) -> Points:
        return in_view(points, self._size_px)

    def _follow(self, seen: Sighting, target: Points) -> None:
        """Keep the target's resting place, and choose the hand that is going for it."""
        self._lying = transform(seen.head_step, self._lying)
        self._left_at = transform(seen.head_step, self._left_at)
        homes = transform(seen.head_step, self._hand_homes)
        self._hand_homes = np.where(np.isnan(homes), seen.hands, homes)
        if self._grasp is not None and self._grasp.certain:
            return
        width_px = self._size_px[0]
        touched = (distance_px(seen.hands, target) < _HAND_CLEAR * width_px).any()
        if np.isnan(self._lying).any() or not (touched or np.isnan(target).any()):
            self._lying = target
        away_px = distance_px(seen.hands, self._lying)
        approach_px = distance_px(self._hand_homes, self._lying) - away_px
        self._approach_px = np.fmax(self._approach_px, approach_px)
        if self._approach_px.max() > _SET_OFF * width_px:
            self._hand = int(self._approach_px.argmax())
        elif np.isfinite(away_px).any():
            self._hand = int(np.nanargmin(away_px))  # A guess: people favour the nearer hand.

    def _recognise(self, stamp_ns: int) -> None:
        frames = self._frames()
        if np.isnan(frames["hands"][-1, self._hand]).any():
            return
        if self._grasp is None or not self._grasp.certain:
            self._grasp = find_grasp(*self._paths(frames, "lying"))
        if self.grasp_ns is not None and (self._release is None or not self._release.certain):
            carrying = frames[np.searchsorted(frames["stamp_ns"], self.grasp_ns) :]
            self._release = find_release(*self._paths(carrying, "destination"))
        elif self.grasp_ns is None:
            self._release = None
        if self.release_ns is not None and stamp_ns >= self.release_ns:
            at = frames[np.searchsorted(frames["stamp_ns"], self.release_ns)]
            offset = at["hands"][self._hand] - at["destination"]
            self._left_at = frames["destination"][-1] + offset

    def _paths(
        self, frames: NDArray[np.void], place: str
    ) -> tuple[NDArray[np.int64], Points, Points]:
        hand, target = frames["hands"][:, self._hand], frames["target_seen"]
        width_px = self._size_px[0]
        return (
            frames["stamp_ns"],
            (hand - frames[place]) / width_px,
            (target - frames[place]) / width_px,
        )


def _believed_ns(marked_ns: int | None, recognised: Handover | None) -> int | None:
    if marked_ns is not None:
        return marked_ns
    return None if recognised is None else recognised.stamp_ns
