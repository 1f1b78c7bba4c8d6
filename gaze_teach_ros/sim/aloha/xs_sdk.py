"""Interbotix's `xs_sdk` interface for all of ALOHA's arms, in front of the simulated world.

Nothing is rendered here: that would hold the GIL, and delay the joint states.
"""

import array
import gc
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from interbotix_xs_msgs import msg, srv
from pydantic import ValidationError
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String
from std_srvs.srv import SetBool

from gaze_teach_ros.control.arms import JOINT_STATE_NAMES, MAX_SPEED_RAD_S, SIDES, Side
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.nodes.base import GraphNode, run
from gaze_teach_ros.sim.aloha import link
from gaze_teach_ros.sim.aloha.arm import Arm, HandPath
from gaze_teach_ros.sim.aloha.bench import TICK_S, Bench, Fault
from gaze_teach_ros.yaml_files import Settings

_DEPTH = 10
_MAX_CATCH_UP_TICKS = 10
_STATE_PERIOD_S = 0.019
_GAINS = {
    "kp_pos": "Position_P_Gain",
    "ki_pos": "Position_I_Gain",
    "kd_pos": "Position_D_Gain",
    "k1": "Feedforward_1st_Gain",
    "k2": "Feedforward_2nd_Gain",
    "kp_vel": "Velocity_P_Gain",
    "ki_vel": "Velocity_I_Gain",
}


class ArmsParameters(Settings):
    sides: tuple[Side, ...] = SIDES
    followers: bool = True


class _Driver:
    """One namespace. Like the real services, these never report a failure."""

    def __init__(self, node: Node, inbox: Node, namespace: str, bench: Bench) -> None:
        self._bench, self._arm = bench, bench.arms[namespace]
        self._publisher = node.create_publisher(JointState, f"/{namespace}/joint_states", _DEPTH)
        self._state = JointState(name=JOINT_STATE_NAMES)
        self._commands = [
            inbox.create_subscription(kind, f"/{namespace}/commands/{name}", callback, _DEPTH)
            for name, kind, callback in (
                ("joint_group", msg.JointGroupCommand, self._on_group),
                ("joint_single", msg.JointSingleCommand, self._on_single),
                ("joint_trajectory", msg.JointTrajectoryCommand, self._on_trajectory),
            )
        ]
        services = [
            ("torque_enable", srv.TorqueEnable, self._torque),
            ("set_operating_modes", srv.OperatingModes, self._set_modes),
            ("reboot_motors", srv.Reboot, self._reboot),
            ("set_motor_registers", srv.RegisterValues, self._set_registers),
            ("get_motor_registers", srv.RegisterValues, self._get_registers),
            ("set_motor_pid_gains", srv.MotorGains, self._set_gains),
            ("get_robot_info", srv.RobotInfo, self._describe),
        ]
        if namespace.startswith("leader"):
            services.append(("gravity_compensation_enable", SetBool, self._compensate))
        for name, kind, handler in services:
            node.create_service(kind, f"/{namespace}/{name}", partial(self._serve, handler))

    def take_commands(self) -> None:
        """Waking rclpy's executor for each of 400 commands a second costs more than the physics."""
        for subscription in self._commands:
            while taken := subscription.handle.take_message(subscription.msg_type, False):
                subscription.callback(taken[0])

    def publish(self) -> None:
        if reading := self._arm.read(self._bench.t_s):
            state, stamp = self._state, self._state.header.stamp
            state.position = array.array("d", reading.position)
            state.velocity = array.array("d", reading.velocity)
            state.effort = array.array("d", reading.effort)
            stamp.sec, stamp.nanosec = divmod(time.time_ns(), 10**9)
            self._publisher.publish(state)

    def _on_group(self, command: Any) -> None:
        self._arm.command(self._arm.select("group", command.name), command.cmd)

    def _on_single(self, command: Any) -> None:
        self._arm.command(self._arm.select("single", command.name), [command.cmd])

    def _on_trajectory(self, command: Any) -> None:
        motors = self._arm.select(command.cmd_type, command.name)
        if self._arm.trajectory or not motors or len(command.traj.points) < 2:
            return
        for point in command.traj.points:
            due_s = (
                self._bench.t_s + point.time_from_start.sec + point.time_from_start.nanosec / 1e9
            )
            values = point.velocities if motors[0].mode == "velocity" else point.positions
            self._arm.trajectory.append((due_s, motors, values))

    def _serve(self, handler: Callable[[Any, Any], None], request: Any, response: Any) -> Any:
        self.take_commands()  # those that came first
        handler(request, response)
        return response

    def _torque(self, request: Any, _: Any) -> None:
        for motor in self._arm.select(request.cmd_type, request.name):
            motor.torque(request.enable)

    def _set_modes(self, request: Any, _: Any) -> None:
        motors = self._arm.select(request.cmd_type, request.name)
        profile = (request.profile_velocity, request.profile_acceleration)
        self._bench.set_mode(motors, request.mode, request.profile_type, profile)

    def _reboot(self, request: Any, _: Any) -> None:
        motors = self._arm.select(request.cmd_type, request.name)
        self._bench.reboot(motors, request.enable, request.smart_reboot)

    def _set_registers(self, request: Any, _: Any) -> None:
        for motor in self._arm.select(request.cmd_type, request.name):
            motor.write(request.reg, request.value)

    def _get_registers(self, request: Any, response: Any) -> None:
        values = (m.read(request.reg) for m in self._arm.select(request.cmd_type, request.name))
        response.values = [value for value in values if value is not None]

    def _set_gains(self, request: Any, _: Any) -> None:
        for motor in self._arm.select(request.cmd_type, request.name):
            for field, register in _GAINS.items():
                motor.write(register, getattr(request, field))

    def _describe(self, request: Any, response: Any) -> None:
        motors = self._arm.select(request.cmd_type, request.name)
        if not motors:
            return
        response.mode, response.profile_type = motors[0].mode, motors[0].profile_type
        response.num_joints, response.name = len(motors), [request.name]
        for motor in motors:
            index, lower, upper, speed, sleep = _joint_facts(
                self._arm, self._arm.motors.index(motor)
            )
            response.joint_names.append(JOINT_STATE_NAMES[index])
            response.joint_ids.append(motor.registers["ID"])
            response.joint_state_indices.append(index)
            response.joint_lower_limits.append(lower)
            response.joint_upper_limits.append(upper)
            response.joint_velocity_limits.append(speed)
            response.joint_sleep_positions.append(sleep)

    def _compensate(self, request: Any, response: Any) -> None:
        self._bench.compensate_gravity(self._arm, request.data)
        response.success = True


def _joint_facts(arm: Arm, joint: int) -> tuple[int, float, float, float, float]:
    """Index in `joint_states`, limits, top speed, sleep position. A gripper answers as a finger."""
    model = arm.build.model
    if joint < 6:
        return joint, model.lower[joint], model.upper[joint], MAX_SPEED_RAD_S, model.sleep[joint]
    return 7, *arm.build.finger_limits_m, 1.0, arm.build.linkage.finger_m(0.0)


class XsSdkNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("xs_sdk", parameter_services=False)
        settings = self.read_settings(ArmsParameters)
        self._bench = Bench(settings.sides, settings.followers)
        self._inbox = Node("xs_sdk_commands", enable_rosout=False, start_parameter_services=False)
        self._state = self.create_publisher(Float64MultiArray, link.STATE, 1)
        self.create_subscription(String, link.FAULT, self._on_fault, _DEPTH)
        self.create_subscription(String, link.CUE, self._on_cue, link.CUE_QOS)
        self._drivers = [_Driver(self, self._inbox, name, self._bench) for name in self._bench.arms]
        self._bench.t_s = self._shown_s = time.monotonic()
        self.every(TICK_S, self._tick)
        gc.freeze()  # a full collection would hold up a reading

    def close(self) -> None:
        self._inbox.destroy_node()

    def _tick(self) -> None:
        now_s = time.monotonic()
        for driver in self._drivers:
            driver.take_commands()
        ticks = min(max(round((now_s - self._bench.t_s) / TICK_S), 1), _MAX_CATCH_UP_TICKS)
        self._bench.step(now_s, ticks)
        if now_s - self._shown_s >= _STATE_PERIOD_S:
            self._shown_s = now_s
            self._state.publish(link.state_message(now_s, self._bench.world.snapshot()))
        # The leaders come last, so that this process is asleep while their readings are answered.
        for driver in self._drivers:
            driver.publish()

    def _on_fault(self, message: Any) -> None:
        try:
            self._bench.inject(Fault.model_validate_json(message.data))
        except (ValidationError, GazeTeachError) as error:
            reason = " ".join(str(error).split())
            print(f"gaze-teach: {link.FAULT} ignored: {reason}", file=sys.stderr, flush=True)

    def _on_cue(self, message: Any) -> None:
        cue = link.Cue.model_validate_json(message.data)
        if cue.layout_seed is not None:
            self._bench.world.lay(cue.layout_seed)
        if len(cue.poses_rad) == 1:
            self._bench.arms[cue.arm].reach(cue.poses_rad[0], self._bench.t_s, cue.period_s)
        elif cue.poses_rad:
            self._bench.arms[cue.arm].guide(HandPath(cue.start_s, cue.period_s, cue.poses_rad))
        elif cue.arm:
            self._bench.arms[cue.arm].guide(None)


if __name__ == "__main__":
    run(XsSdkNode, "simulated arms")
