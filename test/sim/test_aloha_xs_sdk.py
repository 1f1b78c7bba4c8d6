"""The emulated xs_sdk node and cameras, from outside their processes."""

import contextlib
import json
import math
import os
import subprocess
import sys

import numpy as np
import pytest
from builtin_interfaces.msg import Duration
from interbotix_xs_msgs import msg, srv
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import String
from std_srvs.srv import SetBool
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from gaze_teach_ros.bringup import domain
from support.probe import Probe
from support.waiting import PATIENCE_S, until

ARM = {"cmd_type": "group", "name": "arm"}
GRIPPER = {"cmd_type": "single", "name": "gripper"}
START = [0.0, -0.96, 1.16, 0.0, -0.3, 0.0]
CLIENT = f"""
from interbotix_common_modules.common_robot import robot
from interbotix_xs_modules.xs_robot.arm import InterbotixManipulatorXS

node = robot.create_interbotix_global_node("client")
bot = InterbotixManipulatorXS("aloha_vx300s", robot_name="follower_right", node=node)
robot.robot_startup(node)
assert bot.arm.set_joint_positions({START})
assert not bot.arm.set_joint_positions([0, 1.5, 0, 0, 0, 0]), "beyond the limits that we report"
robot.robot_shutdown(node)
"""


@contextlib.contextmanager
def running(module, number):
    command = [sys.executable, "-m", f"gaze_teach_ros.sim.aloha.{module}"]
    with subprocess.Popen(command, env=domain.environment(number, simulated=True)) as process:
        try:
            yield
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.fixture(scope="module")
def number():
    with contextlib.ExitStack() as held:
        yield domain.claim_unused(held)


@pytest.fixture(scope="module")
def node(number):
    with running("xs_sdk", number):
        yield


@pytest.fixture
def probe(node, number):
    with Probe(number) as probe:
        yield probe


def states_of(probe, arm):
    states = probe.listen(JointState, f"/{arm}/joint_states")
    return until(lambda: states, f"{arm}'s joint states")


def arrives(states, joints):
    until(lambda: np.allclose(states[-1].position[: len(joints)], joints, atol=0.01), str(joints))


def register(probe, arm, name, part=ARM):
    return list(
        probe.call(srv.RegisterValues, f"/{arm}/get_motor_registers", **part, reg=name).values
    )


def test_it_starts_as_the_real_rig_does():
    with contextlib.ExitStack() as held:
        fresh = domain.claim_unused(held)
        held.enter_context(running("xs_sdk", fresh))
        probe = held.enter_context(Probe(fresh))
        for role, sleep, torque, gripper_mode in (
            ("follower", [0, -2.05, 1.7, 0, -2.0, 0], 1, "linear_position"),
            ("leader", [0, -1.88, 1.6, 0, -1.6, 0], 0, "position"),
        ):
            for arm in (f"{role}_left", f"{role}_right"):
                state = states_of(probe, arm)[0]
                assert " ".join(state.name) == (
                    "waist shoulder elbow forearm_roll wrist_angle wrist_rotate "
                    "gripper left_finger right_finger"
                )
                assert list(state.position[:6]) == pytest.approx(sleep, abs=1e-3)
                assert state.position[7] == -state.position[8] > 0
                assert register(probe, arm, "Torque_Enable") == [torque] * 6
                info = probe.call(srv.RobotInfo, f"/{arm}/get_robot_info", **GRIPPER)
                assert (info.mode, info.joint_names) == (gripper_mode, ["left_finger"])


def test_robot_info_gives_the_limits_and_nothing_for_a_bad_name(probe):
    info = probe.call(srv.RobotInfo, "/follower_left/get_robot_info", **ARM)
    assert list(info.joint_ids) == [1, 2, 4, 6, 7, 8]
    assert np.degrees(info.joint_upper_limits) == pytest.approx(
        [180, 72, 92, 180, 128, 180], abs=0.01
    )
    bad = probe.call(srv.RobotInfo, "/follower_left/get_robot_info", cmd_type="group", name="leg")
    assert (bad.mode, bad.num_joints) == ("", 0)


def test_the_three_command_topics_move_an_arm(probe):
    states, prefix = states_of(probe, "follower_left"), "/follower_left/commands/joint_"
    group = probe.publisher(msg.JointGroupCommand, prefix + "group")
    group.publish(msg.JointGroupCommand(name="arm", cmd=START))
    group.publish(msg.JointGroupCommand(name="arm", cmd=[1.0] * 5))  # dropped: too short
    arrives(states, START)
    single = probe.publisher(msg.JointSingleCommand, prefix + "single")
    single.publish(msg.JointSingleCommand(name="waist", cmd=0.4))
    arrives(states, [0.4, *START[1:]])
    points = [
        JointTrajectoryPoint(positions=[waist, *START[1:]], time_from_start=Duration(nanosec=ns))
        for waist, ns in ((0.2, 0), (-0.3, 200_000_000))
    ]
    trajectory = probe.publisher(msg.JointTrajectoryCommand, prefix + "trajectory")
    trajectory.publish(msg.JointTrajectoryCommand(**ARM, traj=JointTrajectory(points=points)))
    arrives(states, [-0.3, *START[1:]])


def test_each_service_shows_in_the_registers(probe):
    def call(kind, service, **fields):
        probe.call(kind, f"/leader_right/{service}", **fields)

    def gripper(name):
        return register(probe, "leader_right", name, GRIPPER)

    call(srv.RegisterValues, "set_motor_registers", **GRIPPER, reg="Current_Limit", value=300)
    call(srv.MotorGains, "set_motor_pid_gains", **GRIPPER, kp_pos=640)
    call(srv.OperatingModes, "set_operating_modes", **GRIPPER, mode="pwm", profile_type="time")
    call(srv.RegisterValues, "set_motor_registers", **GRIPPER, reg="Current_Limit", value=1)
    assert gripper("Current_Limit") == [300], "EEPROM is locked while the torque is on"
    assert gripper("Position_P_Gain") + gripper("Operating_Mode") == [640, 16]
    assert gripper("Torque_Enable") == [1]
    call(srv.Reboot, "reboot_motors", **GRIPPER, enable=False)
    assert gripper("Torque_Enable") == [0]
    call(srv.TorqueEnable, "torque_enable", **GRIPPER, enable=True)
    assert gripper("Torque_Enable") == [1]
    call(SetBool, "gravity_compensation_enable", data=True)
    assert gripper("Torque_Enable") == [0]
    assert register(probe, "leader_right", "Operating_Mode") == [0] * 6


def test_faults_arrive_by_topic_and_bad_ones_are_ignored(probe):
    states, faults = states_of(probe, "leader_left"), probe.publisher(String, "/sim/fault")

    def inject(**fault):
        faults.publish(String(data=json.dumps({"arm": "leader_left"} | fault)))

    faults.publish(String(data="{"))
    inject(fault="hold_at")
    inject(fault="hold_at", joints=[1.0])
    inject(fault="silence", arm="nobody")
    inject(fault="bad_read")
    arrives(states, [-math.pi] * 7)
    inject(fault="clear")
    inject(fault="hold_at", joints=[*START, 0.2])
    arrives(states, [*START, 0.2])


def test_both_cameras_picture_the_same_instant(probe, number):
    with running("realsense", number):
        high, low = (
            probe.listen(Image, f"/{name}/camera/color/image_rect_raw")
            for name in ("cam_high", "cam_low")
        )
        until(lambda: high and low and high[-1].header.stamp == low[-1].header.stamp, "a pair")
    for image in (high[-1], low[-1]):
        assert (image.encoding, image.width, image.height, image.step) == ("rgb8", 320, 240, 960)
        red, green, blue = np.frombuffer(image.data, np.uint8).reshape(-1, 3).T.astype(int)
        assert ((blue > 2 * red) & (green > red + 30)).sum() > 50, "the spoon is blue"


def test_upstreams_client_drives_an_arm(probe, number, tmp_path):
    setup = os.environ.get("GAZE_TEACH_INTERBOTIX_SETUP")
    if not setup:
        pytest.skip(
            "set GAZE_TEACH_INTERBOTIX_SETUP to a shell file that sets up Interbotix's client"
        )
    states = states_of(probe, "follower_right")
    subprocess.run(
        ["bash", "-c", 'source "$0" && exec python3 -c "$1"', setup, CLIENT],
        env=domain.environment(number, simulated=True),
        cwd=tmp_path,
        check=True,
        timeout=PATIENCE_S,
    )
    arrives(states, START)
