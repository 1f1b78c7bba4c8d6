"""Joint states, checked. `xs_sdk` publishes a failed bus read as if it were a pose."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gaze_teach_ros.control.arms import ARM_JOINTS, Joints

_MOTORS = (*ARM_JOINTS, "gripper")
_MAX_ANGLE_RAD = 2 * math.pi


class Reading(NamedTuple):
    stamp_ns: int
    joints: Joints  # the six of the arm, then the gripper's motor
    effort_ma: float = 0.0  # the largest in the arm


def parse_reading(
    stamp_ns: int, names: Sequence[str], positions: Sequence[float], efforts: Sequence[float] = ()
) -> Reading | None:
    """None for anything that is not a pose."""
    try:
        places = [names.index(motor) for motor in _MOTORS]
        joints = tuple(float(positions[place]) for place in places)
    except (ValueError, IndexError):
        return None
    if not all(abs(angle) <= _MAX_ANGLE_RAD for angle in joints):  # NaN fails this too
        return None
    if all(abs(angle + math.pi) < 0.01 for angle in joints[:6]):
        return None
    known = (abs(efforts[place]) for place in places[:6] if place < len(efforts))
    return Reading(stamp_ns, joints, max((ma for ma in known if ma >= 0), default=0.0))
