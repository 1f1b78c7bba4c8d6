"""A scripted person's hands on the leaders, as cues."""

import math
from collections.abc import Sequence

import numpy as np

from gaze_teach_ros.control.arms import START, Side, leader
from gaze_teach_ros.sim.aloha.arm import WIDOWX
from gaze_teach_ros.sim.aloha.link import Cue
from gaze_teach_ros.sim.aloha.operator import Plan

_PERIOD_S = 0.02


def hold_at_start(sides: Sequence[Side], opening: float, duration_s: float) -> list[Cue]:
    pose = [*START, WIDOWX.gripper.angle_rad(opening)]
    return [Cue(arm=leader(side), period_s=duration_s, poses_rad=[pose]) for side in sides]


def perform(plan: Plan, start_s: float, duration_s: float) -> Cue:
    """The first `duration_s` of a plan."""
    ticks = range(math.ceil(duration_s / _PERIOD_S) + 1)
    poses = np.array([plan.at(tick * _PERIOD_S) for tick in ticks])
    poses[:, 6] = [WIDOWX.gripper.angle_rad(opening) for opening in poses[:, 6]]
    return Cue(
        arm=leader(plan.side),
        start_s=start_s,
        period_s=_PERIOD_S,
        poses_rad=poses.round(5).tolist(),
    )
