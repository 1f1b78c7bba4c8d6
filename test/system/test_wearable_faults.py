"""A Wearable run that is killed, stopped, starved or worked by hand."""

import os
import shutil
import signal
import socket
import subprocess
import time

import pytest
from sensor_msgs.msg import CompressedImage
from std_srvs.srv import Trigger

from gaze_teach_ros.msg import TrialEvent
from support.bags import journal, read_with_mcap, read_with_rosbags
from support.commands import GAZE_TEACH, Running, gaze_teach, one_line
from support.probe import Probe
from support.waiting import until
from support.wearable import bag_of, run_sim


@pytest.mark.realtime
def test_after_kill_9_the_bag_recovers_and_the_study_resumes_at_that_trial(tmp_path, unchecked):
    with run_sim(tmp_path, *unchecked) as run:
        run.expect("trial 1/8: start")
        with Probe(run.domain()) as probe:
            frames = probe.listen(CompressedImage, "/scene/image/compressed")
            run.expect("trial 2/8: start")
            seen = len(frames)
            until(lambda: len(frames) > seen + 20)
            killed_ns = time.time_ns()
            run.signal_all(signal.SIGKILL)
    assert "1 recovered, 1 already whole" in gaze_teach("recover", tmp_path).stdout
    assert read_with_rosbags(bag_of(tmp_path, 2))["/gaze"]
    last_ns, _ = read_with_mcap(bag_of(tmp_path, 2))["/gaze"][-1]
    assert killed_ns - last_ns < 0.25e9

    with run_sim(tmp_path, "--trials", 1) as run:
        assert run.wait() == 0, run.output
    assert "trial 2/8: interrupted: the previous run died" in run.output
    saved = [event["bag"] for event in journal(tmp_path / "SIM01") if event["kind"] == "saved"]
    assert saved == [bag_of(tmp_path, 1).name, bag_of(tmp_path, 2, attempt=2).name]


@pytest.mark.parametrize("blow", ["ctrl-c", "dead node", "dead launcher"])
def test_a_stop_mid_trial_closes_the_bag_and_leaves_no_process(tmp_path, blow, unchecked):
    with run_sim(tmp_path, *unchecked) as run:
        run.expect("trial 1/8: start")
        until(bag_of(tmp_path, 1).exists)
        glasses = run.node("nodes.glasses3")
        if blow == "ctrl-c":
            run.signal_all(signal.SIGINT)
        else:
            (glasses if blow == "dead node" else run.process).kill()
        assert run.wait() != 0
        until(lambda: not run.survivors())
    assert "Traceback" not in run.output
    assert ("the glasses node was killed by SIGKILL" in run.output) == (blow == "dead node")
    assert read_with_rosbags(bag_of(tmp_path, 1))["/gaze"]
    assert journal(tmp_path / "SIM01")[-1]["kind"] == "interrupted"


def test_a_full_disk_stops_the_trial_and_harms_no_earlier_one(tmp_path, unchecked):
    disk, rig = tmp_path / "disk", tmp_path / "rig.yaml"
    disk.mkdir()
    rig.write_text("recorder: {min_free_mb: 32}\nglasses: {backup: false}")
    mount = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        'mount -t tmpfs -o size=80m disk "$0" && exec "$@"',
        disk,
    ]
    if subprocess.run([*mount, "true"], capture_output=True).returncode:
        pytest.skip("this user may not mount a small disk")
    command = [*GAZE_TEACH, "run", "wearable", "--sim", "--out", disk, "--rig", rig]
    with Running([*mount, *command, *unchecked]) as run:
        run.expect("trial 2/8: start")
        inside = tmp_path / f"/proc/{run.process.pid}/root{disk}"
        before = (bag_of(inside, 1) / f"{bag_of(inside, 1).name}_0.mcap").read_bytes()
        with (inside / "filler").open("wb") as filler:
            os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(inside).free - 4 * 2**20)
        run.expect("trial 2/8: interrupted: the disk of")
        (inside / "filler").unlink()
        run.expect("trial 3/8: instruction")
        assert (bag_of(inside, 1) / f"{bag_of(inside, 1).name}_0.mcap").read_bytes() == before
        assert read_with_rosbags(bag_of(inside, 2, attempt=2))["/gaze"]


def test_an_operator_works_a_block_through_the_services(tmp_path):
    with run_sim(tmp_path, "--by-hand", "--trials", 1) as run:
        run.expect("block 1")
        with Probe(run.domain()) as probe:
            events = probe.listen(TrialEvent, "/trial/event", latched=True)
            assert "does nothing in the calibration state" in probe.act("end").message
            until(lambda: probe.call(Trigger, "/scene/snapshot").success)
            for action in ("next", "next", "next", "success"):
                assert probe.act(action).accepted
            until(lambda: events and events[-1].state == "review")
            assert probe.act("redo", text="=dropped [b]it").accepted
            until(lambda: (events[-1].kind, events[-1].attempt) == ("saved", 2))
            assert probe.act("note", text="fine now").accepted
            assert probe.act("next").accepted
            assert run.wait() == 0
    assert "redo: =dropped [b]it" in run.output
    assert bag_of(tmp_path, 1).exists()
    assert "redone" in gaze_teach("inspect", tmp_path).stdout

    (snapshot,) = tmp_path.glob("SIM01/snapshot*.jpg")
    result = gaze_teach("teach", "green cup", snapshot, "--point", "9999,1", "--out", tmp_path)
    assert "outside the 960x540 image" in one_line(result)


def test_unreachable_glasses_get_one_line(tmp_path, own_domain):
    os.mkfifo(tmp_path / "pedal")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        (tmp_path / "rig.yaml").write_text(f"glasses: {{api_port: {port}, start_timeout_s: 1}}")
        options = ["--address", "127.0.0.1", "--pedal", "pedal", "--rig", "rig.yaml"]
        result = gaze_teach("run", "wearable", "--participant", "P01", *options, cwd=tmp_path)
    assert f"glasses: cannot reach the glasses at 127.0.0.1, port {port}" in one_line(result)
    assert not list(tmp_path.rglob("P01"))
