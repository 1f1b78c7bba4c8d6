"""A policy on the arms, as a lab runs it: with its own drivers, a pedal and the console."""

import contextlib
import json
import os
import signal
import time

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the learn extra")

from interbotix_xs_msgs.msg import JointGroupCommand
from interbotix_xs_msgs.srv import RegisterValues
from playwright.sync_api import expect
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from gaze_teach_ros.bringup import domain
from gaze_teach_ros.bringup.graph import Process
from gaze_teach_ros.control.arms import START
from gaze_teach_ros.msg import ActionChunk, RolloutStatus
from gaze_teach_ros.sim.pedal import FifoPedal
from gaze_teach_ros.srv import OperatorAction
from gaze_teach_ros.study.evaluation import EvaluationFolder, outcomes
from support.bags import read_with_rosbags
from support.browser import chromium
from support.commands import Running, gaze_teach, start
from support.probe import Probe
from support.untrained import SWAY_RAD, write_gaze_model, write_policy
from support.waiting import until

pytestmark = pytest.mark.realtime

PROTOCOL = "{countdown_s: 1, environments: id, tasks: {pick: {time_limit_s: 120, rule: <i>Up</i>}}}"
RIG = "{arms: {sides: left}, cameras: {cam_low: {topic: /cam_low/camera/color/image_rect_raw}}}"


class Lab(contextlib.ExitStack):
    """The drivers outlive each run, as real ones do."""

    def __init__(self, home, number):
        super().__init__()
        self.home, self.out = home, EvaluationFolder(home / "out")
        for name, recipe, seed in (("alpha", "baseline", 0), ("omega", "focus", 1)):
            write_policy(home / f"{name}.safetensors", seed=seed, recipe=recipe)
        write_gaze_model(home / "eyes.safetensors")
        (home / "protocol.yaml").write_text(PROTOCOL)
        (home / "rig.yaml").write_text(RIG)
        os.mkfifo(home / "pedal")
        self.pedal = self.enter_context(contextlib.closing(FifoPedal(home / "pedal")))
        environment = domain.environment(number, simulated=True)
        _, self.camera = (
            self.enter_context(Running(Process("", name, given).command(), env=environment))
            for name, given in (
                ("sim.aloha.xs_sdk", {"sides": ["left"]}),
                ("sim.aloha.realsense", {}),
            )
        )
        probe = self.probe = self.enter_context(Probe(number))
        self.statuses = probe.listen(RolloutStatus, "/rollout/status")
        self.commands = probe.listen(JointGroupCommand, "/follower_left/commands/joint_group")
        self.joints = probe.listen(JointState, "/follower_left/joint_states")
        self.faults = probe.publisher(String, "/sim/fault")

    def launch(self):
        options = "--checkpoint alpha.safetensors --checkpoint omega.safetensors --out out"
        options += " --gaze-model eyes.safetensors --protocol protocol.yaml --rig rig.yaml"
        self.statuses.clear()
        command = start(
            "run", "policy", *options.split(), "--pedal", self.home / "pedal", cwd=self.home
        )
        self.run = self.enter_context(command)
        self.reach("away")

    def reach(self, *states):
        until(
            lambda: self.statuses and self.statuses[-1].state in states,
            lambda: (self.statuses[-1:], self.run.output),
        )
        return self.statuses[-1]

    def ask(self, action):
        until(lambda: self.probe.call(OperatorAction, f"/rollout/{action}").accepted, action)

    def roll(self):
        self.ask("home")
        self.reach("layout")
        self.start_rollout(lambda: self.ask("arm"))

    def start_rollout(self, arm):
        """On a busy machine, a stream that is late for a moment calls the countdown off."""

        def began():
            until(lambda: not self.statuses[-1].obstacle, lambda: self.statuses[-1])
            asked_ns = time.time_ns()
            arm()
            until(lambda: any(s.armed_ns > asked_ns for s in self.statuses[-100:]))
            return self.reach("running", "layout").state == "running"

        until(began, lambda: self.statuses[-1])
        sent = len(self.commands)
        until(
            lambda: (
                len(self.commands) > sent + 10 and self.spread(self.commands[sent:], "cmd") > 0.03
            )
        )

    def spread(self, messages, field):
        return np.ptp([getattr(each, field)[:6] for each in messages], axis=0).max()

    def readings(self, count):
        seen = len(self.joints)
        until(lambda: len(self.joints) > seen + count)
        return self.joints[seen:]

    def assert_holding(self):
        self.readings(30)
        sent, joints = len(self.commands), self.readings(50)
        assert len(self.commands) == sent and self.spread(joints, "position") < 0.005
        assert np.allclose(joints[-1].position[:6], START, atol=SWAY_RAD + 0.03)
        register = {"cmd_type": "group", "name": "arm", "reg": "Torque_Enable"}
        torque = self.probe.call(RegisterValues, "/follower_left/get_motor_registers", **register)
        assert set(torque.values) == {1}

    def ended_by(self, began_ns, cause):
        """Waits for the rollout's end. `pytest -rP` shows how soon it came."""
        until(lambda: self.statuses[-1].state != "running", lambda: self.statuses[-1])
        (end,) = (e for e in self.out.journal().events if e.kind == "end" and e.stamp_ns > began_ns)
        assert cause in end.text
        print(f"{end.text}: {(end.stamp_ns - began_ns) / 1e6:.0f} ms")


@contextlib.contextmanager
def frozen(process):
    os.kill(process.pid, signal.SIGSTOP)
    try:
        yield time.time_ns()
    finally:
        os.kill(process.pid, signal.SIGCONT)


def move(page, label):
    """Again if it is refused, as an operator would."""

    def accepted():
        page.get_by_role("button", name=label).click()
        with page.expect_response("**/console/action") as answer:
            page.get_by_role("button", name="Hands are clear").click()
        print(f"{label}: {answer.value.text()}")
        return answer.value.ok

    until(accepted, label)


def judge_from_the_console(lab):
    with chromium() as browser:
        page, sent = browser.new_page(), []
        page.on("websocket", lambda socket: socket.on("framereceived", sent.append))
        page.goto(*lab.run.pages("nodes.rollout_console"))
        expect.set_options(timeout=90_000)
        for number, verdict in ((1, "y"), (2, "f")):
            expect(page.locator("#number")).to_have_text(f"Rollout {number} of 32")
            expect(page.locator("#rule")).to_have_text("Within 120 s: <i>Up</i>")
            assert number > 1 or not lab.commands
            move(page, "To the start")
            expect(page.locator("#title")).to_have_text("Lay the table")
            expect(page.locator("#ghost")).to_be_visible(visible=number == 2)
            lab.start_rollout(lambda: move(page, "Arm the rollout"))
            began_ns = time.time_ns()
            lab.pedal.step() if number == 1 else page.keyboard.press("Escape")
            lab.ended_by(began_ns, "pedal stopped" if number == 1 else "operator stopped")
            lab.assert_holding()
            expect(page.locator("#title")).to_have_text("Was the rule met?")
            page.keyboard.press(verdict)
        expect(page.locator("#finished")).to_have_text("2 finished")
    overlays = [json.loads(each.partition(b"\n")[0]) for each in sent if isinstance(each, bytes)]
    assert any(each["gaze"] and max(each["gaze"]["heat"]) == 255 for each in overlays)
    told = " ".join(each for each in sent if isinstance(each, str)) + lab.run.output
    assert not any(secret in told for secret in ("alpha", "omega", "focus", "baseline"))


def test_an_evaluation_is_blind_and_every_fault_leaves_the_arm_holding(tmp_path, own_domain):
    with Lab(tmp_path, own_domain) as lab:
        lab.launch()
        judge_from_the_console(lab)

        for process, cause in (
            (lab.camera.process, "nothing fresh is arriving from the"),
            (lab.run.node("nodes.policy"), "the policy is not answering"),
            (lab.run.node("nodes.pedal"), "the pedal is not answering"),
        ):
            lab.roll()
            with frozen(process) as began_ns:
                lab.ended_by(began_ns, cause)
            lab.assert_holding()  # although the fault has passed
            assert lab.reach("away").rollout == 3

        lab.roll()
        began_ns = time.time_ns()
        silence = {"arm": "follower_left", "fault": "silence", "seconds": 1.0}
        lab.faults.publish(String(data=json.dumps(silence)))
        lab.ended_by(began_ns, "from follower_left")
        lab.assert_holding()

        chunks = lab.probe.publisher(ActionChunk, "/policy/actions")
        lab.roll()
        began_ns, armed_ns = time.time_ns(), lab.statuses[-1].armed_ns
        chunks.publish(ActionChunk(armed_ns=armed_ns, period_ns=10**8, actions=[np.nan] * 70))
        lab.ended_by(began_ns, "not numbers")
        lab.assert_holding()
        lab.ask("failure")

        for node in ("policy", "pilot"):
            lab.roll()
            lab.run.node(f"nodes.{node}").kill()
            assert lab.run.wait() == 1 and "was killed by SIGKILL" in lab.run.output
            lab.assert_holding()
            if node == "policy":
                lab.launch()

    # Only a stop, which goes back to the measured pose, may be a larger step.
    steps_rad = np.abs(np.diff([command.cmd for command in lab.commands], axis=0)).max(axis=1)
    assert np.isfinite(steps_rad).all() and (steps_rad > 1.5 * 0.025 + 1e-6).sum() <= 2 * 9
    events = lab.out.journal().events
    assert outcomes(events) == {1: True, 2: False, 3: False}
    assert [e.trial for e in events if e.kind == "start"] == [1, 2, 3, 3, 3, 3, 3, 4, 4]
    assert gaze_teach("report", lab.out.path).returncode == 0
    page = (lab.out.path / "report/report.html").read_text()
    assert page.count("rollout0003_attempt") == 4 and "the run died" in page
    bag = read_with_rosbags(tmp_path / "out/rollout0001_attempt1")
    wanted = ["/camera/cam_low/image/compressed", "/follower_left/joint_states", "/pedal"]
    assert all(bag[t] for t in [*wanted, "/arms/left/action", "/policy/actions", "/policy/gaze"])
