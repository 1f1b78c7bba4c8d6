"""One emulated arm: seven motors, the body that they move, a hand on it, and its faults."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from gaze_teach_ros.control.arms import (
    ARM_JOINTS,
    FOLLOWER,
    GRIPPER_PRESETS,
    LEADER,
    ArmModel,
    GripperRange,
)
from gaze_teach_ros.sim.aloha.bodies import Body
from gaze_teach_ros.sim.aloha.motor import MA_PER_UNIT, Linkage, Motor

MOTOR_NAMES = (*ARM_JOINTS, "gripper")
TimedFault = Literal["bad_read", "nan_read", "silence", "blocked"]

_MOTOR_IDS = (1, 2, 4, 6, 7, 8, 9)
_MA_PER_RAD = 10_000.0
_STALL_MA = 4400.0
_GRIPPER_CURRENT_LIMIT = 200
_OVERLOAD_MA, _OVERLOAD_S = 1200.0, 2.0
_GRIPPER_LAG_S = 0.08


@dataclass(frozen=True)
class Build:
    model: ArmModel
    gripper: GripperRange
    linkage: Linkage
    finger_limits_m: tuple[float, float]


_GRIPPERS = GRIPPER_PRESETS["aloha2"]
WIDOWX = Build(LEADER, _GRIPPERS.leader, Linkage(0.02, 0.02), (0.015, 0.037))
VIPERX = Build(FOLLOWER, _GRIPPERS.follower, Linkage(0.0275, 0.035), (0.021, 0.057))


@dataclass(frozen=True)
class Reading:
    """The nine entries of `joint_states`."""

    position: list[float]
    velocity: list[float]
    effort: list[float]


@dataclass(frozen=True)
class HandPath:
    """Where a hand takes the seven joints: evenly spaced poses, the last of which it keeps."""

    start_s: float
    period_s: float
    poses_rad: Sequence[Sequence[float]]

    def at(self, t_s: float) -> list[float]:
        last = len(self.poses_rad) - 1
        index, share = divmod(min(max((t_s - self.start_s) / self.period_s, 0), last), 1)
        before, after = self.poses_rad[int(index)], self.poses_rad[min(int(index) + 1, last)]
        return [a + share * (b - a) for a, b in zip(before, after, strict=True)]


class Arm:
    def __init__(self, build: Build, body: Body) -> None:
        self.build, self._body = build, body
        self.motors = [
            Motor(number, angle_rad, build.linkage if name == "gripper" else None)
            for name, number, angle_rad in zip(
                MOTOR_NAMES, _MOTOR_IDS, body.angles_rad(), strict=True
            )
        ]
        self.gripper = self.motors[6]
        self.gripper.registers["Current_Limit"] = _GRIPPER_CURRENT_LIMIT
        self.compensates_gravity = False
        self.faulty_until_s: dict[TimedFault, float] = {}
        self.trajectory: deque[tuple[float, list[Motor], Sequence[float]]] = deque()
        self._hand: HandPath | None = None
        self._in_hand = False
        self._goals_rad = body.angles_rad()
        self._velocities = self._efforts_ma = [0.0] * 7
        self._straining_s = 0.0

    def select(self, cmd_type: str, name: str) -> list[Motor]:
        """No motors for a name that the driver does not know."""
        if cmd_type == "group":
            return {"arm": self.motors[:6], "all": self.motors}.get(name, [])
        known = cmd_type == "single" and name in MOTOR_NAMES
        return [self.motors[MOTOR_NAMES.index(name)]] if known else []

    def command(self, motors: Sequence[Motor], values: Sequence[float]) -> None:
        if len(motors) == len(values):
            for motor, value in zip(motors, values, strict=True):
                motor.command(value)

    def guide(self, path: HandPath | None) -> None:
        """A hand moves whichever joints are limp, then holds on. None lets go."""
        self._hand, self._in_hand = path, path is not None

    def reach(self, pose_rad: Sequence[float], t_s: float, duration_s: float) -> None:
        here = [motor.angle_rad for motor in self.motors]
        self.guide(HandPath(t_s, max(duration_s, 1e-9), [here, pose_rad]))

    def drive(self, t_s: float, duration_s: float) -> None:
        """Before the world's step."""
        while self.trajectory and self.trajectory[0][0] <= t_s:
            self.command(*self.trajectory.popleft()[1:])
        guided = None
        if self._hand and t_s >= self._hand.start_s:
            guided = self._hand.at(t_s)
            if t_s >= self._hand.start_s + self._hand.period_s * len(self._hand.poses_rad):
                self._hand = None
        blocked, held = self._has("blocked", t_s), []
        for joint, motor in enumerate(self.motors):
            motor.advance(duration_s)
            floats = self.compensates_gravity and motor.mode == "current"
            held.append(motor.is_driving or self._in_hand or floats or blocked)
            if not held[-1]:
                self._goals_rad[joint] = motor.angle_rad
            elif blocked:
                continue
            elif motor.is_driving:
                self._goals_rad[joint] = motor.set_point_rad
            elif guided:
                self._goals_rad[joint] = guided[joint]
        self._body.drive(self._goals_rad, held, duration_s)

    def sense(self, duration_s: float) -> None:
        """After the world's step."""
        angles = self._body.angles_rad()
        self._velocities = [
            (angle - motor.angle_rad) / duration_s
            for angle, motor in zip(angles, self.motors, strict=True)
        ]
        # A servo pushes in proportion to how far it is kept from its set point.
        reached = [*self._goals_rad[:6], angles[6] + _GRIPPER_LAG_S * self._velocities[6]]
        loads_ma = [*self._body.loads_ma(), 0.0]
        self._efforts_ma = []
        for motor, angle, at, load_ma in zip(self.motors, angles, reached, loads_ma, strict=True):
            motor.angle_rad = angle
            limit_ma = _STALL_MA * motor.is_driving
            if motor.mode == "current_based_position":
                limit_ma = min(limit_ma, MA_PER_UNIT * motor.registers["Current_Limit"])
            effort_ma = load_ma + _MA_PER_RAD * (motor.set_point_rad - at)
            self._efforts_ma.append(min(max(effort_ma, -limit_ma), limit_ma))
        straining = self.gripper.mode in ("position", "linear_position", "ext_position") and (
            abs(self._efforts_ma[6]) > _OVERLOAD_MA
        )
        self._straining_s = self._straining_s + duration_s if straining else 0.0
        if self._straining_s > _OVERLOAD_S:
            self.gripper.overload()

    def read(self, t_s: float) -> Reading | None:
        if self._has("silence", t_s):
            return None
        if self._has("nan_read", t_s):
            return Reading([math.nan] * 9, [math.nan] * 9, [math.nan] * 9)
        angles, velocities, efforts = (
            ([-math.pi] * 7, [0.0] * 7, [0.0] * 7)
            if self._has("bad_read", t_s)
            else ([motor.angle_rad for motor in self.motors], self._velocities, self._efforts_ma)
        )
        finger_m = self.build.linkage.finger_m(angles[6])
        return Reading(
            [*angles, finger_m, -finger_m], [*velocities, 0.0, 0.0], [*efforts, 0.0, 0.0]
        )

    def _has(self, fault: TimedFault, t_s: float) -> bool:
        return t_s < self.faulty_until_s.get(fault, -math.inf)
