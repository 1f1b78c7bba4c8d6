"""A policy's runs of actions, as one smooth target for any moment. It has no clock."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.control.arms import GripperRange, Joints, Side, follower
from gaze_teach_ros.errors import GazeTeachError

Values = NDArray[np.float64]  # six angles and an opening for each arm

COMMAND_PERIOD_S = 0.02
_BLEND_NS = 200_000_000
_BLEND_POINTS = 5
_EARLY_NS = 100_000_000  # the most that another machine's clock may lead by


@dataclass(frozen=True, eq=False)
class Chunk:
    start_ns: int  # when the first action was due: the time of the newest observation
    period_ns: int
    actions: Values  # a row a step

    @property
    def end_ns(self) -> int:
        return self.start_ns + self.period_ns * (len(self.actions) - 1)

    def at(self, stamp_ns: int) -> Values:
        """Interpolated, and held beyond either end."""
        last = len(self.actions) - 1
        step = min(max((stamp_ns - self.start_ns) / self.period_ns, 0), last)
        before, after = self.actions[int(step)], self.actions[min(int(step) + 1, last)]
        return np.asarray(before + (step % 1) * (after - before))


class ActionSchedule:
    """Actions whose time has passed are skipped, and each chunk fades in over the one before."""

    def __init__(self, standing: Values, now_ns: int, patience_ns: int) -> None:
        """The arms stay as they are `standing` for up to `patience_ns`, until the first chunk."""
        self._current = self._fading = Chunk(now_ns, patience_ns, np.array([standing, standing]))
        self._newest_ns = 0

    def add(self, chunk: Chunk, now_ns: int) -> bool:
        """False if it came too late to be of use. Raises if it is no run of actions."""
        shape = chunk.actions.shape
        if shape[1:] != self._current.actions.shape[1:] or shape[0] < 2 or chunk.period_ns <= 0:
            raise GazeTeachError("the policy's actions do not fit these arms")
        if not np.isfinite(chunk.actions).all():
            raise GazeTeachError("the policy's actions are not numbers")
        if chunk.start_ns <= self._newest_ns or not self._covers(chunk, now_ns):
            return False
        # From the blend, not the last chunk, or one that interrupts a fade would cause a jump.
        period_ns = _BLEND_NS // (_BLEND_POINTS - 1)
        ahead = [self._blended(now_ns + n * period_ns) for n in range(_BLEND_POINTS)]
        self._fading = Chunk(now_ns, period_ns, np.array(ahead))
        self._current, self._newest_ns = chunk, chunk.start_ns
        return True

    def at(self, now_ns: int) -> Values | None:
        """None once the actions have run out."""
        return self._blended(now_ns) if self._covers(self._current, now_ns) else None

    def _blended(self, stamp_ns: int) -> Values:
        target = self._current.at(stamp_ns)
        if (done := max(stamp_ns - self._fading.start_ns, 0) / _BLEND_NS) >= 1:
            return target
        return np.asarray(target + (1 - done) * (self._fading.at(stamp_ns) - target))

    @staticmethod
    def _covers(chunk: Chunk, now_ns: int) -> bool:
        return chunk.start_ns - _EARLY_NS <= now_ns <= chunk.end_ns


def follower_targets(
    values: Values, sides: tuple[Side, ...], gripper: GripperRange
) -> dict[str, Joints]:
    """By arm, as the guard takes them."""
    rows = zip(sides, values.reshape(len(sides), 7).tolist(), strict=True)
    return {follower(side): (*row[:6], gripper.angle_rad(row[6])) for side, row in rows}


def values_of(joints: Joints, gripper: GripperRange) -> Values:
    """One arm's, from its seven motors."""
    return np.array([*joints[:6], gripper.opening(joints[6])])
