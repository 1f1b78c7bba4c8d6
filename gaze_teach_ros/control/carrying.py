"""Grasp and release, from a leader's gripper."""

from gaze_teach_ros.control.arms import GripperRange, Joints
from gaze_teach_ros.control.readings import Reading

_OPEN, _HYSTERESIS = 0.5, 0.03
_CARRIED_RAD = 0.15


class CarryDetector:
    """For one trial. A closing is a grasp once the arm has moved on, so it is dated back."""

    def __init__(self, gripper: GripperRange) -> None:
        self._gripper = gripper
        self._was_open = self._carrying = self._done = False
        self._closed: tuple[int, Joints] | None = None

    def feed(self, reading: Reading) -> tuple[str, int] | None:
        """("grasp" or "release", its stamp), each at most once."""
        if self._done:
            return None
        opening = self._gripper.opening(reading.joints[6])
        if opening > _OPEN + _HYSTERESIS:
            self._was_open, self._closed, self._done = True, None, self._carrying
            return ("release", reading.stamp_ns) if self._carrying else None
        if self._was_open and not self._closed and opening < _OPEN - _HYSTERESIS:
            self._closed = (reading.stamp_ns, reading.joints[:6])
        if self._closed and not self._carrying:
            stamp_ns, joints = self._closed
            moved_rad = max(abs(a - b) for a, b in zip(joints, reading.joints, strict=False))
            self._carrying = moved_rad > _CARRIED_RAD
            return ("grasp", stamp_ns) if self._carrying else None
        return None
