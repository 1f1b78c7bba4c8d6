"""Where a follower may be, by forward kinematics. Plain floats are faster here than NumPy."""

import math
from typing import NamedTuple

from gaze_teach_ros.control.arms import Joints
from gaze_teach_ros.control.settings import Base, Safety

Point = tuple[float, float, float]

# The ViperX 300 S, in metres.
_SHOULDER_HEIGHT = 0.12705
_UPPER_ARM, _ELBOW_OFFSET, _FOREARM = 0.3, 0.05955, 0.3
_WRIST_TO_TIP = 0.069744 + 0.15

FENCES = (*["the workspace box"] * 5, "the table", "the table", "the other arm")


class Skeleton(NamedTuple):
    elbow: Point
    wrist: Point
    tip: Point


def skeleton(joints: Joints, base: Base) -> Skeleton:
    waist, shoulder, elbow, roll, bend = joints[:5]
    cos_yaw, sin_yaw = math.cos(waist + base.yaw_rad), math.sin(waist + base.yaw_rad)
    x0, y0, z0 = base.position_m

    def place(out: float, left: float, up: float) -> Point:
        return x0 + cos_yaw * out - sin_yaw * left, y0 + sin_yaw * out + cos_yaw * left, z0 + up

    cos, sin = math.cos(shoulder), math.sin(shoulder)
    elbow_out = _ELBOW_OFFSET * cos + _UPPER_ARM * sin
    elbow_up = _SHOULDER_HEIGHT - _ELBOW_OFFSET * sin + _UPPER_ARM * cos
    cos, sin = math.cos(shoulder + elbow), math.sin(shoulder + elbow)
    wrist_out, wrist_up = elbow_out + _FOREARM * cos, elbow_up - _FOREARM * sin
    along, across = _WRIST_TO_TIP * math.cos(bend), _WRIST_TO_TIP * math.sin(bend)
    down, left = across * math.cos(roll), across * math.sin(roll)
    return Skeleton(
        place(elbow_out, 0.0, elbow_up),
        place(wrist_out, 0.0, wrist_up),
        place(wrist_out + along * cos - down * sin, left, wrist_up - along * sin - down * cos),
    )


def intrusions_m(arm: Skeleton, other: Skeleton | None, safety: Safety) -> list[float]:
    """How far the arm is past each of `FENCES`; 0 where it is not."""
    (x, y, z), low, high = arm.tip, safety.box_lower_m, safety.box_upper_m
    depths = [low[0] - x, x - high[0], low[1] - y, y - high[1], z - high[2], low[2] - z]
    depths.append(safety.wrist_height_m - arm.wrist[2])
    depths.append(safety.clearance_m - separation_m(arm, other) if other else 0.0)
    return [depth if depth > 0 else 0.0 for depth in depths]


def separation_m(a: Skeleton, b: Skeleton) -> float:
    """Between the two arms' centre lines, from elbow to tip."""
    return min(_segment_gap_m(a[i], a[i + 1], b[j], b[j + 1]) for i in (0, 1) for j in (0, 1))


def _segment_gap_m(p0: Point, p1: Point, q0: Point, q1: Point) -> float:
    u, v, w = _minus(p1, p0), _minus(q1, q0), _minus(p0, q0)
    uu, uv, vv, uw, vw = _dot(u, u), _dot(u, v), _dot(v, v), _dot(u, w), _dot(v, w)
    skew = uu * vv - uv * uv
    s = _unit((uv * vw - vv * uw) / skew) if skew > 1e-12 else 0.0
    t = _unit((uv * s + vw) / vv)
    s = _unit((uv * t - uw) / uu)
    return math.hypot(*(w[k] + s * u[k] - t * v[k] for k in (0, 1, 2)))


def _minus(a: Point, b: Point) -> Point:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _unit(value: float) -> float:
    return 0.0 if value < 0 else 1.0 if value > 1 else value
