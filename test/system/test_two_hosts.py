"""Devices on one machine, and the recorder and the policy on another. `-rP` prints the figures."""

import contextlib
import json
import os

import numpy as np
import pytest

from gaze_teach_ros.bringup import domain
from gaze_teach_ros.bringup.graph import Process
from gaze_teach_ros.study.evaluation import EvaluationFolder, outcomes
from support.bags import journal, read_with_mcap, stamp
from support.clock import ShiftedClock
from support.commands import GAZE_TEACH, Running
from support.hosts import can_make_hosts, two_hosts

pytestmark = [pytest.mark.lab, pytest.mark.skipif(not can_make_hosts(), reason="needs namespaces")]

DELAY_S, LOSS = 0.005, 0.01
PORTS = {"api_port": 8080, "rtsp_port": 8554}


class Site(contextlib.ExitStack):
    def __init__(self, home):
        super().__init__()
        self.home = home
        self.devices, self.main = self.enter_context(two_hosts(DELAY_S, LOSS))
        os.mkfifo(home / "pedal")
        rig = {"discovery": "subnet", "pedal": {"device": str(home / "pedal")}}
        rig["glasses"] = PORTS | {"address": "127.0.0.1", "start_timeout_s": 60, "backup": False}
        (home / "rig.yaml").write_text(json.dumps(rig))

    def emulate(self, module, parameters, environment=()):
        command = [*self.devices, *Process("", module, parameters).command()]
        environment = domain.environment(0, subnet=True) | dict(environment)
        return self.enter_context(Running(command, env=environment))

    def run(self, host, *arguments, environment=()):
        command = [*getattr(self, host), *GAZE_TEACH, "run", *arguments, "--host", host]
        environment = os.environ | {"ROS_DOMAIN_ID": "0"} | dict(environment)
        return self.enter_context(
            Running([*command, "--rig", self.home / "rig.yaml"], env=environment)
        )

    def wearable(self, unchecked, environment=()):
        people = {"seed": 1, "instructed": False, "operator": True, "pedal": self.home / "pedal"}
        self.emulate("sim.rig", people | PORTS | {"card": self.home / "card"}, environment)
        self.run("devices", "wearable", environment=environment)
        options = ("--participant", "P01", "--trials", 4, "--out", self.home / "out")
        return self.run("main", "wearable", *unchecked, *options)


def delays_ms(bags, topic):
    delays = [(heard_ns - stamp(m)) / 1e6 for bag in bags for heard_ns, m in bag[topic]]
    return f"{topic}: {len(delays)}, late by {np.percentile(delays, [50, 99]).round()} ms"


def test_a_study_loses_nothing_over_a_bad_cable(tmp_path, unchecked):
    with Site(tmp_path) as site:
        main = site.wearable(unchecked)
        assert main.wait(100) == 0, main.output
    saved = [event for event in journal(tmp_path / "out/P01") if event["kind"] == "saved"]
    bags = [read_with_mcap(tmp_path / "out/P01" / event["bag"]) for event in saved]
    assert len(bags) == 4 and not any("REDO" in event["text"] for event in saved), saved
    for bag in bags:
        for topic in ("/gaze", "/scene/frame_info"):
            assert set(np.diff([message.sequence for _, message in bag[topic]])) == {1}
    print(delays_ms(bags, "/gaze"), delays_ms(bags, "/scene/image/compressed"), sep="\n")


def test_no_trial_starts_while_the_clocks_disagree(tmp_path, unchecked):
    (clock := ShiftedClock(tmp_path)).step(0.3)
    with Site(tmp_path) as site:
        main = site.wearable(unchecked, clock.environment)
        main.expect("ms ahead of the recorder's: synchronise")
        assert ": start" not in main.output
        clock.step(-0.3)
        main.expect("trial 1/8: saved")


def test_a_policy_drives_the_other_machines_arms(tmp_path):
    untrained = pytest.importorskip("support.untrained", reason="needs the learn extra")
    policy = untrained.write_policy(tmp_path / "policy.safetensors")
    out = EvaluationFolder(tmp_path / "out")
    with Site(tmp_path) as site:
        site.emulate("sim.aloha.xs_sdk", {})
        site.emulate("sim.aloha.realsense", {})
        site.run("devices", "policy")
        main = site.run("main", "policy", "--checkpoint", policy, "--layouts", 2, "--out", out.path)
        main.expect("Console")
        examiner = {"folder": out.path, "pedal": tmp_path / "pedal", "sides": ["left", "right"]}
        site.emulate("sim.aloha.examiner", examiner | {"operator": True})
        assert main.wait(150) == 0, main.output
    events = out.journal().events
    assert len(outcomes(events)) == 4
    bags = [read_with_mcap(out.path / event.bag) for event in events if event.kind == "saved"]
    for bag in bags:
        told = np.array([action.joints for _, action in bag["/arms/left/action"]])
        went = np.array([state.position[:6] for _, state in bag["/follower_left/joint_states"]])
        assert np.ptp(told, axis=0).max() > 0.05 and np.allclose(told[-1], went[-1], atol=0.1)
    print(delays_ms(bags, "/follower_left/joint_states"))
    print(delays_ms(bags, "/camera/cam_low/image/compressed"))
    print("repeated:", [event.text for event in events if event.kind == "interrupted"])
