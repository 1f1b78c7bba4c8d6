"""ALOHA's arms: a WidowX 250 S leads, a ViperX 300 S follows. Angles are radians."""

import math
from dataclasses import dataclass
from typing import Literal

from pydantic import model_validator

from gaze_teach_ros.health import Health, Level
from gaze_teach_ros.study.events import Word
from gaze_teach_ros.yaml_files import Settings

Side = Literal["left", "right"]
SIDES: tuple[Side, ...] = ("left", "right")
Joints = tuple[float, ...]

ARM_JOINTS = ("waist", "shoulder", "elbow", "forearm_roll", "wrist_angle", "wrist_rotate")
JOINT_STATE_NAMES = (*ARM_JOINTS, "gripper", "left_finger", "right_finger")
START: Joints = (0.0, -0.96, 1.16, 0.0, -0.3, 0.0)
MAX_SPEED_RAD_S = math.pi

_TURN = math.pi - 1e-5


class ArmState(Word):
    STARTING = "starting"
    HOLDING = "holding"
    OPENING = "opening"
    WAITING = "waiting"
    FOLLOWING = "following"
    DRIVEN = "driven"  # by a policy
    STOPPED = "stopped"
    PARKING = "parking"
    PARKED = "parked"


def arm_health(state: str, message: str) -> Health:
    level = Level.ERROR if state == ArmState.STOPPED else Level.WARN if message else Level.OK
    return Health("arms", level, ": ".join(filter(None, [state, message])))


def leader(side: Side) -> str:
    return f"leader_{side}"


def follower(side: Side) -> str:
    return f"follower_{side}"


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

    @model_validator(mode="after")
    def _opens_upwards(self) -> "GripperRange":
        if not -math.pi < self.closed_rad < self.open_rad < math.pi:
            raise ValueError("closed_rad must be less than open_rad, and both within half a turn")
        return self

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
