"""The arms of one rig and their world, with the driver's services and the injected faults."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field, FiniteFloat

from gaze_teach_ros.control.arms import SIDES, Side, follower, leader
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.sim.aloha.arm import VIPERX, WIDOWX, Arm, TimedFault
from gaze_teach_ros.sim.aloha.bodies import FreeBody, PhysicalBody
from gaze_teach_ros.sim.aloha.motor import MODES, PROFILE_TYPES, Motor
from gaze_teach_ros.sim.aloha.world import World
from gaze_teach_ros.yaml_files import Settings

TICK_S = 0.01
_CUT_TICKS = 6  # how long a change of mode or a reboot leaves a motor without torque


class Fault(Settings):
    """A message on `/sim/fault`. Without `seconds` a fault lasts until `clear`."""

    arm: str
    fault: Literal[TimedFault, "overload", "hold_at", "let_go", "clear"]
    seconds: Annotated[FiniteFloat, Field(ge=0)] | None = None
    joints: Annotated[list[FiniteFloat], Field(min_length=7, max_length=7)] | None = None


class Bench:
    """As after power-on. Without `followers`, the leaders stand at the table in their place."""

    def __init__(self, sides: Sequence[Side] = SIDES, followers: bool = True) -> None:
        self.world = World()
        self.arms: dict[str, Arm] = {}
        self.t_s = 0.0
        for side in sides if followers else ():
            body = PhysicalBody(self.world, side, VIPERX.model, VIPERX.gripper)
            arm = self.arms[follower(side)] = Arm(VIPERX, body)
            arm.gripper.mode = "linear_position"
            for motor in arm.motors:
                motor.torque(True)
        for side in sides:
            self.arms[leader(side)] = Arm(
                WIDOWX,
                FreeBody(WIDOWX.model, WIDOWX.gripper)
                if followers
                else PhysicalBody(self.world, side, WIDOWX.model, WIDOWX.gripper),
            )

    def step(self, t_s: float, ticks: int = 1) -> None:
        """Run the physics for some ticks. Hands, trajectories and faults go by `t_s`."""
        self.t_s = t_s
        for arm in self.arms.values():
            arm.drive(t_s, ticks * TICK_S)
        self.world.step(ticks * TICK_S)
        for arm in self.arms.values():
            arm.sense(ticks * TICK_S)

    def set_mode(
        self,
        motors: Sequence[Motor],
        mode: str,
        profile_type: str = "velocity",
        profile: tuple[int, int] = (0, 0),
    ) -> None:
        """Cuts the torque, and leaves it on whatever it was before."""
        if mode not in MODES or profile_type not in PROFILE_TYPES:
            return
        self._cut_torque(motors)
        for motor in motors:
            motor.mode, motor.profile_type = mode, profile_type
            motor.registers["Profile_Velocity"], motor.registers["Profile_Acceleration"] = profile
            motor.torque(True)

    def reboot(self, motors: Sequence[Motor], enable: bool, only_faulty: bool) -> None:
        chosen = [m for m in motors if m.registers["Hardware_Error_Status"] or not only_faulty]
        self._cut_torque(chosen)
        for motor in chosen:
            motor.registers["Hardware_Error_Status"] = 0
            motor.torque(enable)

    def compensate_gravity(self, arm: Arm, enable: bool) -> None:
        arm.compensates_gravity = False
        self.set_mode(arm.motors[:6], "current" if enable else "position")
        arm.compensates_gravity = enable
        arm.gripper.torque(not enable)

    def inject(self, fault: Fault) -> None:
        arm = self.arms.get(fault.arm)
        if arm is None:
            raise GazeTeachError(f"there is no arm {fault.arm!r}: use {', '.join(self.arms)}")
        if fault.fault == "hold_at":
            if fault.joints is None:
                raise GazeTeachError("hold_at needs `joints`: six angles and the gripper's")
            arm.reach(fault.joints, self.t_s, fault.seconds or 0.0)
        elif fault.fault == "let_go":
            arm.guide(None)
        elif fault.fault == "overload":
            arm.gripper.overload()
        elif fault.fault == "clear":
            arm.faulty_until_s.clear()
        else:
            seconds = math.inf if fault.seconds is None else fault.seconds
            arm.faulty_until_s[fault.fault] = self.t_s + seconds

    def _cut_torque(self, motors: Sequence[Motor]) -> None:
        """The real driver answers only afterwards, so the fall is over before the next reading."""
        for motor in motors:
            motor.torque(False)
        for _ in range(_CUT_TICKS if motors else 0):
            self.step(self.t_s)
