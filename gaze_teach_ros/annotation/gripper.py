"""Grasp and release, from the grippers' joints in a bag."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros import topics
from gaze_teach_ros.control.arms import SIDES, follower, leader
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.reader import read_bag

_MIN_STROKE_RAD = 0.15
_MIN_CARRY_RAD = 0.15
_SHUT = 0.1  # Of the stroke: the fingers have closed once they are this near the end of it.


def gripper_marks(bag: Path, from_ns: int, until_ns: int) -> tuple[int, int | None] | None:
    """The closing after which an arm moved farthest, and the opening that ended that."""
    leaders, followers = (
        [topics.joint_states(arm(s)) for s in SIDES] for arm in (leader, follower)
    )
    readings: dict[str, dict[int, NDArray[np.float64]]] = defaultdict(dict)
    for topic, _, data in read_bag(bag):
        if topic in leaders + followers and from_ns <= messages.stamp_ns(data) <= until_ns:
            joints = messages.decode(topic, data).position[:7]
            if len(joints) == 7 and np.isfinite(joints).all():
                readings[topic][messages.stamp_ns(data)] = joints
    # An object stops a follower's fingers short, and so hides how hard it is being asked to close.
    for arms in (leaders, followers):
        carries = [carry for arm in arms if arm in readings for carry in _carries(readings[arm])]
        if carries:
            return max(carries, key=lambda carry: carry[0])[1:]
    return None


def _carries(readings: dict[int, NDArray[np.float64]]) -> list[tuple[float, int, int | None]]:
    stamps_ns = sorted(readings)
    joints = np.array([readings[stamp_ns] for stamp_ns in stamps_ns])
    gap = joints[:, 6]
    if (stroke := np.ptp(gap)) < _MIN_STROKE_RAD:
        return []
    is_open = gap > gap.min() + stroke / 2
    carries = []
    for closing in np.flatnonzero(is_open[:-1] & ~is_open[1:]) + 1:
        opening = closing + int(np.append(is_open[closing:], True).argmax())
        held = slice(closing, opening)
        shut = closing + int(np.argmax(gap[held] <= np.median(gap[held]) + _SHUT * stroke))
        if (moved_rad := float(np.ptp(joints[held, :6], axis=0).max())) > _MIN_CARRY_RAD:
            release_ns = stamps_ns[opening] if opening < len(gap) else None
            carries.append((moved_rad, stamps_ns[shut], release_ns))
    return carries
