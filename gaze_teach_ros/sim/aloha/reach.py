"""Closed-form kinematics for an arm whose forearm never rolls.

Without that roll the gripper stays in the arm's vertical plane, and no wrist singularity lies
between pointing down and pointing ahead. A grip is five numbers: the tool point, the gripper's
pitch below horizontal, and its roll.
"""

import math
from collections.abc import Sequence

import numpy as np

from gaze_teach_ros.control.arms import Joints, Side
from gaze_teach_ros.sim.aloha.viperx import BASE_X_M, BASE_YAW_RAD, TOOL_M
from gaze_teach_ros.sim.wearer.geometry import Array

_SHOULDER_Z_M = 0.12705
_UPPER_ARM_M, _UPPER_ARM_RAD = math.hypot(0.05955, 0.3), math.atan2(0.3, 0.05955)
_FOREARM_M = 0.3
_HAND_M = 0.069744 + TOOL_M
_STRETCH_M = 0.59  # from shoulder to wrist; any farther and the elbow snaps straight


def bearing_rad(side: Side, point: Array) -> float:
    return math.atan2(point[1], point[0] - BASE_X_M[side])


def solve(side: Side, grip: Array) -> Joints:
    """Far from the base, the gripper tilts outwards by as little as reaches the point."""
    x_m, y_m, z_m, pitch_rad, roll_rad = grip[:5].tolist()
    tool = complex(math.hypot(x_m - BASE_X_M[side], y_m), z_m - _SHOULDER_Z_M)
    steepest_rad = _corner_rad(abs(tool), _HAND_M, _STRETCH_M) - math.atan2(tool.imag, tool.real)
    pitch_rad = min(pitch_rad, steepest_rad)
    wrist = tool - _HAND_M * complex(math.cos(pitch_rad), -math.sin(pitch_rad))
    lift_rad = math.atan2(wrist.imag, wrist.real)
    shoulder = _UPPER_ARM_RAD - lift_rad - _corner_rad(_UPPER_ARM_M, abs(wrist), _FOREARM_M)
    elbow = _corner_rad(_FOREARM_M, abs(wrist), _UPPER_ARM_M) - lift_rad - shoulder
    waist = math.remainder(bearing_rad(side, grip) - BASE_YAW_RAD[side], math.tau)
    return waist, shoulder, elbow, 0.0, pitch_rad - shoulder - elbow, roll_rad


def grip_of(side: Side, joints: Sequence[float]) -> Array:
    waist, shoulder, elbow, _, wrist, roll = joints[:6]
    links = (
        (_UPPER_ARM_M, shoulder - _UPPER_ARM_RAD),
        (_FOREARM_M, shoulder + elbow),
        (_HAND_M, shoulder + elbow + wrist),
    )
    out_m = sum(length_m * math.cos(pitch) for length_m, pitch in links)
    z_m = _SHOULDER_Z_M - sum(length_m * math.sin(pitch) for length_m, pitch in links)
    yaw_rad = BASE_YAW_RAD[side] + waist
    x_m, y_m = BASE_X_M[side] + out_m * math.cos(yaw_rad), out_m * math.sin(yaw_rad)
    return np.array([x_m, y_m, z_m, links[2][1], roll])


def _corner_rad(a_m: float, b_m: float, opposite_m: float) -> float:
    cosine = (a_m**2 + b_m**2 - opposite_m**2) / (2 * a_m * b_m)
    return math.acos(min(max(cosine, -1.0), 1.0))
