"""ALOHA's arms: a WidowX 250 S leads, a ViperX 300 S follows. Angles are radians."""

import math
from dataclasses import dataclass
from typing import Literal

from gaze_teach_ros.yaml_files import Settings

Side = Literal["left", "right"]
SIDES: tuple[Side, ...] = ("left", "right")
Joints = tuple[float, ...]

ARM_JOINTS = ("waist", "shoulder", "elbow", "forearm_roll", "wrist_angle", "wrist_rotate")
JOINT_STATE_NAMES = (*ARM_JOINTS, "gripper", "left_finger", "right_finger")
START: Joints = (0.0, -0.96, 1.16, 0.0, -0.3, 0.0)
MAX_SPEED_RAD_S = math.pi

_TURN = math.pi - 1e-5


@dataclass(frozen=True)
class ArmModel:
    lower: Joints
    upper: Joints
    sleep: Joints  # the follower's lies outside its limits


def _limits(shoulder_deg: float, elbow_deg: float, wrist_deg: float) -> Joints:
    shoulder, elbow, wrist = map(math.radians, (shoulder_deg, elbow_deg, wrist_deg))
    turn = math.copysign(_TURN, shoulder)
    return turn, shoulder, elbow, turn, wrist, turn


LEADER = ArmModel(_limits(-108, -123, -100), _limits(114, 92, 123), (0, -1.88, 1.6, 0, -1.6, 0))
FOLLOWER = ArmModel(_limits(-106, -101, -107), _limits(72, 92, 128), (0, -2.05, 1.7, 0, -2.0, 0))


class GripperRange(Settings):
    """The gripper motor's angles. An opening runs from 0, closed, to 1."""

    closed_rad: float
    open_rad: float

    def opening(self, angle_rad: float) -> float:
        return (angle_rad - self.closed_rad) / (self.open_rad - self.closed_rad)

    def angle_rad(self, opening: float) -> float:
        return self.closed_rad + opening * (self.open_rad - self.closed_rad)


class Grippers(Settings):
    leader: GripperRange
    follower: GripperRange


GRIPPER_PRESETS = {
    "aloha2": Grippers(
        leader=GripperRange(closed_rad=-0.0552, open_rad=0.8298),
        follower=GripperRange(closed_rad=0.6197, open_rad=1.6214),
    ),
    "aloha1": Grippers(
        leader=GripperRange(closed_rad=-0.6842, open_rad=0.3083),
        follower=GripperRange(closed_rad=-0.6213, open_rad=1.4910),
    ),
}
