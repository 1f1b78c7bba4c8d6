"""The teleoperation node against the simulated `xs_sdk`, seen from the wire."""

import contextlib
import json
import math
import signal

import numpy as np
import pytest
from interbotix_xs_msgs.msg import JointGroupCommand, JointSingleCommand
from interbotix_xs_msgs.srv import OperatingModes, RegisterValues, RobotInfo
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from gaze_teach_ros.bringup import domain
from gaze_teach_ros.bringup.graph import Process
from gaze_teach_ros.control.arms import FOLLOWER, LEADER, START
from gaze_teach_ros.msg import ArmStatus, TrialEvent
from gaze_teach_ros.nodes.base import qos
from support.commands import Running, gaze_teach
from support.probe import Probe
from support.waiting import until

RAISED = (0.4, -0.5, 0.6, 0.2, 0.3, -0.3)
CLOSED, OPEN = -0.05, 0.8


class Bench(contextlib.ExitStack):
    def __init__(self, number):
        super().__init__()
        self.number = number
        self._environment = domain.environment(number, simulated=True)
        self._start("sim.aloha.xs_sdk")
        probe = self.probe = self.enter_context(Probe(number))
        self.statuses = probe.listen(ArmStatus, "/arms/status")
        self.commands = probe.listen(JointGroupCommand, "/follower_left/commands/joint_group")
        self.grips = probe.listen(JointSingleCommand, "/follower_left/commands/joint_single")
        self.follower = probe.listen(JointState, "/follower_left/joint_states")
        self.leader = probe.listen(JointState, "/leader_left/joint_states")
        self._faults = probe.publisher(String, "/sim/fault")
        self.start_teleop()

    def _start(self, module):
        command = Process("", module, {"sides": ["left"]}).command()
        return self.enter_context(Running(command, env=self._environment))

    def start_teleop(self):
        self.teleop = self._start("nodes.teleop")
        self.statuses.clear()
        self.reach("holding")

    def reach(self, state):
        until(
            lambda: self.statuses and self.statuses[-1].state == state, lambda: self.statuses[-1:]
        )
        return self.statuses[-1].message

    def ask(self, action):
        return self.probe.call(Trigger, f"/arms/{action}")

    def fault(self, arm, fault, **more):
        self._faults.publish(
            String(data=json.dumps({"arm": f"{arm}_left", "fault": fault, **more}))
        )

    def engage(self):
        until(lambda: self.ask("engage").success)
        self.reach("waiting")
        self.fault("leader", "hold_at", joints=[*START, CLOSED])
        self.reach("following")

    def lead(self, joints, gripper_rad=OPEN):
        self.fault("leader", "hold_at", joints=[*joints, gripper_rad])

    def arrives(self, joints, states=None):
        states = self.follower if states is None else states
        until(lambda: np.allclose(states[-1].position[:6], joints, atol=0.03), lambda: states[-1])

    def wait_readings(self, count):
        seen = len(self.follower)
        until(lambda: len(self.follower) > seen + count)

    def torque(self, arm, name="arm"):
        kind = "group" if name == "arm" else "single"
        service = f"/{arm}_left/get_motor_registers"
        return set(
            self.probe.call(
                RegisterValues, service, cmd_type=kind, name=name, reg="Torque_Enable"
            ).values
        )

    def mode(self, arm, kind="group", name="arm"):
        return self.probe.call(
            RobotInfo, f"/{arm}_left/get_robot_info", cmd_type=kind, name=name
        ).mode


@pytest.fixture
def bench(own_domain):
    with Bench(own_domain) as bench:
        yield bench


@pytest.fixture(scope="module")
def engaged():
    """For tests that leave the arms following."""
    with contextlib.ExitStack() as held:
        bench = held.enter_context(Bench(domain.claim_unused(held)))
        bench.engage()
        yield bench


def test_nothing_moves_until_hands_are_clear_and_nothing_follows_until_the_squeeze(bench, tmp_path):
    bench.wait_readings(50)
    assert not bench.commands
    assert bench.ask("engage").success
    bench.fault("leader", "bad_read", seconds=0.3)
    bench.reach("waiting")
    bench.arrives(START)
    bench.fault("leader", "bad_read", seconds=0.3)  # -pi would pass for a closed gripper
    bench.wait_readings(60)
    assert bench.statuses[-1].state == "waiting"
    assert (bench.torque("leader"), bench.torque("leader", "gripper")) == ({1}, {0})
    bench.lead(START, CLOSED)
    bench.reach("following")
    assert bench.mode("leader") == "current"  # gravity compensation, now that it is in hand
    assert bench.mode("follower", "single", "gripper") == "current_based_position"
    bench.lead(RAISED)
    bench.arrives(RAISED)
    assert "stop them first" in bench.ask("park").message

    bench.teleop.signal_all(signal.SIGINT)
    assert bench.teleop.wait() == 0
    assert (bench.mode("leader"), bench.torque("leader"), bench.torque("follower")) == (
        "position",
        {1},
        {1},
    )
    (tmp_path / "rig.yaml").write_text("arms: {sides: left}")
    sent = len(bench.commands)
    assert gaze_teach("park", "--rig", tmp_path / "rig.yaml", input="n\n").returncode
    assert len(bench.commands) == sent
    result = gaze_teach("park", "--rig", tmp_path / "rig.yaml", input="y\n")
    assert "Parked" in result.stdout, result.stderr
    bench.arrives(FOLLOWER.sleep)
    bench.arrives(LEADER.sleep, bench.leader)
    assert np.abs(np.diff([c.cmd for c in bench.commands[sent:]], axis=0)).max() <= 0.0201
    assert (bench.torque("leader"), bench.torque("follower")) == ({0}, {1})


@pytest.mark.parametrize("arm", ["leader", "follower"])
@pytest.mark.parametrize("fault", ["bad_read", "nan_read", "silence"])
def test_a_burst_of_bad_reads_is_never_forwarded_and_following_resumes_gently(engaged, arm, fault):
    engaged.lead(START)
    engaged.arrives(START)
    sent = len(engaged.commands)
    engaged.fault(arm, fault, seconds=1.0)
    until(lambda: f"joint states from {arm}_left" in engaged.statuses[-1].message)
    engaged.lead(RAISED)
    engaged.arrives(RAISED)
    commands = np.array([command.cmd for command in engaged.commands[sent:]])
    assert (commands >= np.minimum(START, RAISED) - 0.05).all()
    assert (commands <= np.maximum(START, RAISED) + 0.05).all()
    assert np.abs(np.diff(commands, axis=0)).max() <= math.pi * 0.025 + 1e-6
    assert all(0.619 < grip.cmd < 1.622 for grip in engaged.grips)


def test_past_a_limit_the_arm_still_follows_and_the_joint_is_named(engaged):
    engaged.lead((0.3, -1.88, 1.16, 0, 1.0, 0))
    until(lambda: "held back by shoulder" in engaged.statuses[-1].message)
    engaged.arrives((0.3, FOLLOWER.lower[1], 1.16, 0, 1.0, 0))


def test_an_overloaded_gripper_is_revived_between_trials(engaged):
    engaged.fault("follower", "overload")
    until(lambda: engaged.torque("follower", "gripper") == {0})
    events = engaged.probe.node.create_publisher(TrialEvent, "/trial/event", qos("/trial/event"))
    events.publish(TrialEvent(kind="saved"))
    until(lambda: engaged.torque("follower", "gripper") == {1})
    assert engaged.torque("follower") == {1}


def test_each_kind_of_stop_latches_and_holds(bench):
    bench.engage()
    bench.fault("follower", "blocked", seconds=3)
    bench.lead(RAISED)
    assert "follower_left is" in bench.reach("stopped")
    bench.wait_readings(350)
    bench.arrives(START)
    assert bench.statuses[-1].state == "stopped"

    bench.engage()
    with Probe(bench.number) as rival:
        rival.node.create_publisher(JointGroupCommand, "/follower_left/commands/joint_group", 1)
        # The stop does not wait for the rival's name, which DDS may deliver later.
        assert "can also command follower_left" in bench.reach("stopped")
        until(lambda: "the node probe can also command" in bench.ask("engage").message)
        assert not bench.ask("engage").success

    bench.engage()
    bench.fault("leader", "silence", seconds=2.5)
    assert "leader_left has sent no valid reading" in bench.reach("stopped")


def test_a_killed_node_leaves_the_follower_holding_and_its_mode_is_never_touched(bench):
    bench.engage()
    bench.lead(RAISED)
    bench.arrives(RAISED)
    bench.teleop.signal_all(signal.SIGKILL)
    bench.teleop.wait()
    seen = len(bench.follower)
    bench.lead(START)
    bench.wait_readings(100)
    assert np.allclose([state.position[:6] for state in bench.follower[seen:]], RAISED, atol=0.04)

    # The leader now floats in mid-air, and switching its gravity compensation off would drop it.
    bench.start_teleop()
    until(lambda: bench.ask("engage").success)
    assert "lay it on its rest" in bench.reach("stopped")
    assert np.allclose([state.position[:6] for state in bench.follower[seen:]], RAISED, atol=0.04)

    bench.lead(LEADER.sleep)
    bench.arrives(LEADER.sleep, bench.leader)
    mode = {"cmd_type": "group", "name": "arm", "mode": "ext_position", "profile_type": "velocity"}
    bench.probe.call(OperatingModes, "/follower_left/set_operating_modes", **mode)
    until(lambda: bench.ask("engage").success)
    until(lambda: "changing that would drop it" in bench.statuses[-1].message)
    assert bench.mode("follower") == "ext_position"
