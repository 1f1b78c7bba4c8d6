"""What an arm's motors move. Each vector is six joint angles and the gripper motor's angle."""

from collections.abc import Sequence
from typing import Protocol

from gaze_teach_ros.control.arms import ArmModel, GripperRange, Side
from gaze_teach_ros.sim.aloha.world import READY_OPENING, World

_MA_PER_NM = (400.0, 200.0, 200.0, 400.0, 400.0, 550.0)  # two motors share shoulder and elbow
_FALL_RAD_S2 = 12.0
_LOADED_JOINTS = (1, 2, 4)


class Body(Protocol):
    def drive(self, goals_rad: Sequence[float], held: Sequence[bool], duration_s: float) -> None:
        """Joints that neither a motor nor a hand holds are left to gravity."""

    def angles_rad(self) -> list[float]: ...

    def loads_ma(self) -> list[float]:
        """The current that each of the six joints needs."""


class PhysicalBody:
    """One of the world's arms. It moves when the world is stepped."""

    def __init__(self, world: World, side: Side, model: ArmModel, gripper: GripperRange) -> None:
        self._world, self._side, self._gripper = world, side, gripper
        self._held: Sequence[bool] = ()
        world.put(side, (*model.sleep, READY_OPENING))

    def drive(self, goals_rad: Sequence[float], held: Sequence[bool], duration_s: float) -> None:
        if held != self._held:
            self._held = held
            self._world.power(self._side, held)
        self._world.command(self._side, (*goals_rad[:6], self._gripper.opening(goals_rad[6])))

    def angles_rad(self) -> list[float]:
        *joints, opening = self._world.arm(self._side).tolist()
        return [*joints, self._gripper.angle_rad(opening)]

    def loads_ma(self) -> list[float]:
        return list((self._world.torques_nm(self._side) * _MA_PER_NM).tolist())


class FreeBody:
    """A leader, which touches nothing. Let go, it folds into its sleep pose."""

    def __init__(self, model: ArmModel, gripper: GripperRange) -> None:
        self._sleep = model.sleep
        self._angles = [*map(float, model.sleep), gripper.angle_rad(READY_OPENING)]
        self._fall_rad_s = [0.0] * 7

    def drive(self, goals_rad: Sequence[float], held: Sequence[bool], duration_s: float) -> None:
        for joint, goal_rad in enumerate(goals_rad):
            if held[joint]:
                self._angles[joint], self._fall_rad_s[joint] = goal_rad, 0.0
            elif joint in _LOADED_JOINTS:
                self._fall_rad_s[joint] += _FALL_RAD_S2 * duration_s
                reach_rad = self._fall_rad_s[joint] * duration_s
                left_rad = self._sleep[joint] - self._angles[joint]
                self._angles[joint] += min(max(left_rad, -reach_rad), reach_rad)

    def angles_rad(self) -> list[float]:
        return list(self._angles)

    def loads_ma(self) -> list[float]:
        return [0.0] * 6
