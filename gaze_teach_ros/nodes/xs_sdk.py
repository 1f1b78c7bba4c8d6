"""Arms through Interbotix's `xs_sdk` topics and services, none of which reports a failure."""

import threading
import time
from collections.abc import Iterable
from typing import Any

from interbotix_xs_msgs.msg import JointGroupCommand, JointSingleCommand
from interbotix_xs_msgs.srv import OperatingModes, Reboot, RegisterValues, RobotInfo, TorqueEnable
from rclpy.node import Node
from std_srvs.srv import SetBool

from gaze_teach_ros.control.guard import Command
from gaze_teach_ros.control.port import Part
from gaze_teach_ros.errors import GazeTeachError

_DEADLINE_S = 3.0
_REBOOT_S = 0.5
_COMMAND_TOPICS = ("joint_group", "joint_single", "joint_trajectory")
_GRAVITY = "gravity_compensation_enable"
_SERVICES = {
    "get_robot_info": RobotInfo,
    "get_motor_registers": RegisterValues,
    "set_operating_modes": OperatingModes,
    "torque_enable": TorqueEnable,
    "reboot_motors": Reboot,
    _GRAVITY: SetBool,
}


class XsSdk:
    """An `ArmPort`. `node` publishes; `caller`, spun elsewhere, waits for the services."""

    def __init__(self, node: Node, caller: Node, arms: Iterable[str]) -> None:
        self._node = node
        self._groups, self._singles, self._clients = {}, {}, {}
        for arm in arms:
            topic = f"/{arm}/commands/joint"
            self._groups[arm] = node.create_publisher(JointGroupCommand, f"{topic}_group", 1)
            self._singles[arm] = node.create_publisher(JointSingleCommand, f"{topic}_single", 1)
            for name, kind in _SERVICES.items():
                self._clients[arm, name] = caller.create_client(kind, f"/{arm}/{name}")

    def send(self, command: Command) -> None:
        *joints, gripper_rad = command.joints
        self._groups[command.arm].publish(JointGroupCommand(name="arm", cmd=joints))
        self._singles[command.arm].publish(JointSingleCommand(name="gripper", cmd=gripper_rad))

    def other_commanders(self, arm: str) -> list[str]:
        names = []
        for kind, own in zip(_COMMAND_TOPICS, (1, 1, 0), strict=True):
            topic = f"/{arm}/commands/{kind}"
            if self._node.count_publishers(topic) > own:
                names += [each.node_name for each in self._node.get_publishers_info_by_topic(topic)]
                if own and self._node.get_name() in names:
                    names.remove(self._node.get_name())
        return sorted({f"the node {name}" for name in names})

    def mode(self, arm: str, part: Part) -> str:
        return str(self._call(arm, "get_robot_info", **_address(part)).mode)

    def set_mode(self, arm: str, part: Part, mode: str) -> None:
        self._call(arm, "set_operating_modes", **_address(part), mode=mode, profile_type="velocity")
        if self.mode(arm, part) != mode:
            raise GazeTeachError(f"{arm}'s {part} would not go into {mode} mode")

    def set_torque(self, arm: str, part: Part, on: bool) -> None:
        if self._torques(arm, part) != {int(on)}:
            self._call(arm, "torque_enable", **_address(part), enable=on)
            if self._torques(arm, part) != {int(on)}:
                raise GazeTeachError(
                    f"{arm}'s {part} would not switch its torque {'on' if on else 'off'}"
                )

    def revive_gripper(self, arm: str) -> None:
        # An overload switches the torque off. `smart_reboot` spares sound motors only in a group.
        if self._torques(arm, "gripper") != {1}:
            self._call(arm, "reboot_motors", **_address("gripper"), enable=True)
            time.sleep(_REBOOT_S)
            self.set_torque(arm, "gripper", True)

    def compensate_gravity(self, arm: str, on: bool) -> bool:
        if not self._clients[arm, _GRAVITY].service_is_ready():
            return False
        self._call(arm, _GRAVITY, data=on)
        # That node answers before it has switched the motors.
        deadline_s = time.monotonic() + _DEADLINE_S
        while self.mode(arm, "arm") != ("current" if on else "position"):
            if time.monotonic() > deadline_s:
                raise GazeTeachError(f"{arm}'s gravity compensation would not switch")
            time.sleep(0.02)
        return True

    def _torques(self, arm: str, part: Part) -> set[int]:
        return set(
            self._call(arm, "get_motor_registers", **_address(part), reg="Torque_Enable").values
        )

    def _call(self, arm: str, service: str, **fields: Any) -> Any:
        client, answered = self._clients[arm, service], threading.Event()
        if client.wait_for_service(_DEADLINE_S):
            answer = client.call_async(client.srv_type.Request(**fields))
            answer.add_done_callback(lambda _: answered.set())
            if answered.wait(_DEADLINE_S):
                return answer.result()
        raise GazeTeachError(f"/{arm}/{service} did not answer in {_DEADLINE_S:g} s")


def _address(part: Part) -> dict[str, str]:
    return {"cmd_type": "group" if part == "arm" else "single", "name": part}
