"""The three ALOHA conditions and demonstrations, on the simulated rig."""

import json
import signal
import subprocess
import sys

import numpy as np
import pytest
from interbotix_xs_msgs import msg, srv
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from gaze_teach_ros.video import decode_jpeg
from support.bags import journal, read_with_rosbags, stamp
from support.commands import gaze_teach, in_ros, one_line, start
from support.probe import Probe
from support.waiting import until


def only_bag(out):
    (bag,) = out.glob("SIM01/block*")
    return read_with_rosbags(bag)


@pytest.mark.realtime
def test_leader_follower_records_a_trial_and_sends_a_live_graph_nothing(
    tmp_path, own_domain, unchecked
):
    options = ("--sim", *unchecked, "--trials", 1, "--out", tmp_path)
    with Probe(own_domain) as live:
        commands = live.listen(msg.JointGroupCommand, "/follower_left/commands/joint_group")
        with start("run", "leader_follower", *options) as run:
            run.expect("trial 1/8: start")
            assert run.domain() != own_domain
            assert live.node.get_node_names() == ["probe"]
            assert run.wait(200) == 0, run.output
        assert not commands
    bag, events = only_bag(tmp_path), {e["kind"]: e for e in journal(tmp_path / "SIM01")}
    assert "success" in events
    assert not [topic for topic in bag if "commands" in topic]  # so that playing it moves nothing
    for camera in ("cam_high", "cam_low"):
        assert decode_jpeg(bag[f"/camera/{camera}/image/compressed"][0].data).shape == (240, 320, 3)

    side = events["grasp"]["text"].removeprefix("leader_")
    readings = {stamp(state): state.position for state in bag[f"/leader_{side}/joint_states"]}
    free = [a for a in bag[f"/arms/{side}/action"] if not a.limited_by and a.reading_ns in readings]
    assert len(free) > len(readings) / 2
    assert all(list(action.joints) == list(readings[action.reading_ns][:6]) for action in free)
    for mark in ("grasp", "release"):
        assert readings[events[mark]["stamp_ns"]][6] == pytest.approx(0.3873, abs=0.15)
        assert getattr(bag["/gaze_distance"][-1], f"{mark}_ns") == events[mark]["stamp_ns"]
    assert bag["/gaze_distance"][-1].place.verdict != "undetermined"


@pytest.mark.realtime
@pytest.mark.parametrize("condition", ["umi", "leader"])
def test_the_hand_held_conditions_command_no_arm(tmp_path, condition, unchecked):
    with start("run", condition, "--sim", *unchecked, "--trials", 1, "--out", tmp_path) as run:
        run.expect("trial 1/8: start")
        with Probe(run.domain()) as probe:
            until(lambda: probe.node.count_publishers("/trial/event"))
            names = [
                name for name, _ in probe.node.get_topic_names_and_types() if "commands" in name
            ]
            assert not any(map(probe.node.count_publishers, names))
        assert run.wait(200) == 0, run.output
    bag = only_bag(tmp_path)
    assert ("/leader_left/joint_states" in bag) == (condition == "leader")
    final = bag["/gaze_distance"][-1]
    assert 0 < final.grasp_ns < final.release_ns
    assert "undetermined" not in (final.pick.verdict, final.place.verdict)


def test_demonstrations_go_on_to_any_number(tmp_path):
    command = ("run", "wearable", "--sim", "--participant", "D1", "--out", tmp_path, "--episodes")
    study = tmp_path / "quick.yaml"
    study.write_text("{extends: demonstrations, name: quick, gaze_check: {required: false}}")
    first = gaze_teach(*command, 1, "--study", study, "--task", "Blue spoon,left_rest")
    assert first.returncode == 0
    assert "already has 1 episodes" in one_line(gaze_teach(*command, 1))
    assert gaze_teach(*command, 2).returncode == 0
    saved = [event for event in journal(tmp_path / "D1") if event["kind"] == "saved"]
    assert [(event["trial"], event["target"]) for event in saved] == [
        (1, "blue_spoon"),
        (2, "blue_spoon"),
    ]


def test_a_stop_spoils_the_episode_and_a_dead_recorder_leaves_the_followers_holding(tmp_path):
    options = ("--sim", "--episodes", 2, "--no-glasses", "--out", tmp_path)
    with start("run", "leader_follower", *options) as run:
        run.expect("trial 1/2: start")
        with Probe(run.domain()) as probe:
            assert probe.call(Trigger, "/arms/stop").success
            run.expect("trial 1/2: interrupted: the arms are stopped")
            until(
                lambda: probe.call(Trigger, "/arms/engage").success or "following" in run.lines[-1]
            )
            until(lambda: run.output.count("trial 1/2: start") == 2, lambda: run.output)
            states = [
                probe.listen(JointState, f"/follower_{s}/joint_states") for s in ("left", "right")
            ]
            until(
                lambda: any(np.abs(state[-1].velocity[:6]).max() > 0.2 for state in states if state)
            )
            # The launcher would switch the simulated arms off too; real ones outlive it.
            run.process.send_signal(signal.SIGSTOP)
            teleop = run.node("nodes.teleop")
            run.node("nodes.recorder").kill()
            teleop.terminate()
            until(lambda: teleop.status() == "zombie")
            seen = len(states[0])
            until(lambda: len(states[0]) > seen + 150)
            run.process.send_signal(signal.SIGCONT)
            for state in states:
                assert np.ptp([each.position[:6] for each in state[-100:]], axis=0).max() < 0.01
    assert "/gaze" not in read_with_rosbags(min(tmp_path.glob("SIM01/block*")))


def test_our_type_hashes_are_interbotixs():
    names = [
        f"{m.__name__.split('.')[1]}/{n}"
        for m in (msg, srv)
        for n in dir(m)
        if n[0].isupper() and "_" not in n
    ]
    script = (
        "import importlib.util, json, pathlib, sys\n"
        "package = pathlib.Path(importlib.util.find_spec('interbotix_xs_msgs').origin)\n"
        "share = package.parents[4] / 'share/interbotix_xs_msgs'\n"
        f"files = [json.loads((share / f'{{n}}.json').read_text()) for n in {names}]\n"
        "print(json.dumps([str(share), [file['type_hashes'] for file in files]]))"
    )
    upstream = in_ros("python3 -", "GAZE_TEACH_INTERBOTIX_SETUP")
    (our_share, ours), (their_share, theirs) = (
        json.loads(subprocess.check_output(command, input=script, text=True))
        for command in ([sys.executable, "-"], upstream)
    )
    assert our_share != their_share
    assert len(ours) == 9
    assert ours == theirs
