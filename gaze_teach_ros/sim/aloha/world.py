"""Two arms and a laid table under physics. It has no clock, so it runs as fast as it is stepped."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gaze_teach_ros.control.arms import FOLLOWER, SIDES, START, Side
from gaze_teach_ros.sim.aloha import physics, viperx
from gaze_teach_ros.sim.aloha.layout import lay_table
from gaze_teach_ros.sim.engine import mujoco
from gaze_teach_ros.sim.wearer.geometry import Array, Pose
from gaze_teach_ros.sim.wearer.table import CUP_HEIGHT_M, CUP_RADIUS_M, DESTINATIONS, TARGETS

READY_OPENING = 0.75

_ARM_SLOTS = 8  # six joints and two fingers
_LIMP_DAMPING = np.array([1.0, 1.0, 1.0, 0.2, 0.2, 0.2, 5.0])  # an unpowered gearbox


@dataclass(frozen=True)
class Snapshot:
    """All that a picture needs: each arm's joints and fingers, then each utensil's pose."""

    layout_seed: int
    qpos: Array

    def arm(self, side: Side) -> Array:
        """Six angles and the gripper's opening."""
        state = self.qpos[_arm_slots(side)].copy()
        state[6] = viperx.opening_of(state[6])
        return state

    def utensil(self, name: str) -> Pose:
        numbers, axes = self.qpos[_utensil_slots(name)], np.empty(9)
        mujoco.mju_quat2Mat(axes, numbers[3:] / np.linalg.norm(numbers[3:]))
        return Pose(numbers[:3], axes.reshape(3, 3))


class World:
    """An arm's state and its command are both six angles and an opening from 0 to 1."""

    def __init__(self) -> None:
        self.model = mujoco.MjModel.from_xml_string(physics.physics_xml())
        self.data = mujoco.MjData(self.model)
        self._gain = self.model.actuator_gainprm[:, 0].copy()
        self._damping = -self.model.actuator_biasprm[:, 2]
        self._goal = np.zeros(self.model.nu)
        self._powered = np.zeros(self.model.nv)
        self.reset(0, ())

    def reset(self, layout_seed: int, sides: Sequence[Side] = SIDES) -> None:
        """Lay the table, with the arms of `sides` at START and the others asleep."""
        mujoco.mj_resetData(self.model, self.data)
        for side in SIDES:
            self.put(side, (*(START if side in sides else FOLLOWER.sleep), READY_OPENING))
        self.lay(layout_seed)

    def lay(self, layout_seed: int) -> None:
        self.layout_seed, self.layout = layout_seed, lay_table(layout_seed)
        for name, place in self.layout.items():
            quaternion = (math.cos(place.yaw_rad / 2), 0, 0, math.sin(place.yaw_rad / 2))
            if name in DESTINATIONS:
                index = self.model.body(name).mocapid[0]
                self.data.mocap_pos[index], self.data.mocap_quat[index] = place.position, quaternion
            else:
                self.data.joint(name).qpos = (*place.position, *quaternion)
                self.data.joint(name).qvel = 0
        mujoco.mj_forward(self.model, self.data)

    def put(self, side: Side, state: ArrayLike) -> None:
        """Set an arm down in a pose, powered and at rest."""
        self.power(side, np.ones(7))
        self.command(side, state)
        goal, first = self._goal[_servo_slots(side)], _arm_slots(side).start
        self.data.ctrl[_servo_slots(side)] = goal
        self.data.qpos[first : first + _ARM_SLOTS] = (*goal, -goal[6])
        self.data.qvel[first : first + _ARM_SLOTS] = 0

    def command(self, side: Side, state: ArrayLike) -> None:
        goal = self._goal[_servo_slots(side)]
        goal[:] = state
        goal[6] = viperx.finger_m(min(max(goal[6], 0.0), 1.0))

    def power(self, side: Side, powered: ArrayLike) -> None:
        """Seven flags. A joint without power gives way to gravity."""
        servos, on = _servo_slots(side), np.asarray(powered, dtype=bool)
        self.model.actuator_gainprm[servos, 0] = self._gain[servos] * on
        self.model.actuator_biasprm[servos, 1] = -self._gain[servos] * on
        self.model.actuator_biasprm[servos, 2] = -np.where(on, self._damping[servos], _LIMP_DAMPING)
        first = _arm_slots(side).start
        self._powered[first : first + 6] = on[:6]

    def step(self, duration_s: float) -> None:
        """The servos' set points move evenly to the latest commands over this time."""
        count = max(round(duration_s / physics.STEP_S), 1)
        change = (self._goal - self.data.ctrl) / count
        self.data.qfrc_applied = self.data.qfrc_bias * self._powered
        for _ in range(count):
            self.data.ctrl += change
            mujoco.mj_step(self.model, self.data)

    def arm(self, side: Side) -> Array:
        return Snapshot(self.layout_seed, self.data.qpos).arm(side)

    def torques_nm(self, side: Side) -> Array:
        slots = _arm_slots(side)
        return np.asarray(self.data.qfrc_actuator[slots] + self.data.qfrc_applied[slots])[:6]

    def snapshot(self) -> Snapshot:
        return Snapshot(self.layout_seed, self.data.qpos.copy())

    def restore(self, snapshot: Snapshot) -> None:
        self.lay(snapshot.layout_seed)
        self.data.qpos = snapshot.qpos
        mujoco.mj_forward(self.model, self.data)

    def is_held(self, target: str) -> bool:
        return any(name.endswith("_pad") for name in self._touching(target))

    def succeeded(self, target: str, destination: str) -> bool:
        """Let go, and standing head down in the cup or lying on the rest's bar."""
        if self.is_held(target):
            return False
        if destination != "green_cup":
            return destination in self._touching(target, within_m=0.001)
        tip = self.snapshot().utensil(target).to_world([0.0, physics.TIP_M, 0.0])
        x_m, y_m, z_m = tip - self.layout[destination].position
        return bool(math.hypot(x_m, y_m) < CUP_RADIUS_M and z_m < CUP_HEIGHT_M / 2)

    def _touching(self, target: str, within_m: float = 0.0005) -> set[str]:
        """By distance, since the list of contacts flickers."""
        own = np.flatnonzero(self.model.geom_bodyid == self.model.body(target).id)
        return {
            name
            for other in range(self.model.ngeom)
            if (name := self.model.geom(other).name)
            for geom in own
            if mujoco.mj_geomDistance(self.model, self.data, geom, other, 0.01, None) < within_m
        }


def _arm_slots(side: Side) -> slice:
    first = _ARM_SLOTS * SIDES.index(side)
    return slice(first, first + 7)


def _servo_slots(side: Side) -> slice:
    first = 7 * SIDES.index(side)
    return slice(first, first + 7)


def _utensil_slots(name: str) -> slice:
    first = _ARM_SLOTS * len(SIDES) + 7 * TARGETS.index(name)
    return slice(first, first + 7)
