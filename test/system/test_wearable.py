"""The Wearable condition on the simulated rig: real processes, DDS and sockets."""

import json
import math
import os
import shutil
import signal
import socket
import subprocess
import time

import av
import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage
from std_srvs.srv import Trigger

from gaze_teach_ros.bringup.simulation import simulated_seed
from gaze_teach_ros.msg import TrialEvent
from gaze_teach_ros.sim.clock import UNIX_AT_ZERO_NS
from gaze_teach_ros.sim.wearer import Wearer
from support.bags import journal, read_with_mcap, read_with_rosbags, stamp
from support.commands import GAZE_TEACH, Running, gaze_teach, one_line, start
from support.probe import Probe
from support.waiting import until

pytestmark = pytest.mark.realtime


def bag_of(out, trial, attempt=1):
    return out / f"SIM01/block1_wearable_without_trial{trial:02d}_attempt{attempt}"


def run_sim(out, *more):
    return start("run", "wearable", "--sim", "--out", out, *more)


@pytest.fixture
def unchecked(tmp_path_factory):
    """The options for a study with no gaze check, which gets to its trials sooner."""
    path = tmp_path_factory.mktemp("protocol") / "unchecked.yaml"
    path.write_text("{extends: embodiment, name: unchecked, gaze_check: {required: false}}")
    return "--study", path


@pytest.fixture(scope="module")
def block(tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    with run_sim(out) as run:
        run.expect("trial 2/8")
        second = gaze_teach("run", "wearable", "--sim", "--out", out)
        run.children()
        assert run.wait(200) == 0, run.output
        assert not run.survivors()
    return out, run.output, second


def test_a_block_loses_no_frame_and_no_sample(block):
    for trial in range(1, 9):
        bag = read_with_rosbags(bag_of(block[0], trial))
        marks = {event.kind: stamp(event) for event in bag["/trial/event"]}
        for topic, step_ns in (("/scene/frame_info", 40e6), ("/gaze", 20e6)):
            assert np.diff([m.device_time_ns for m in bag[topic]]) == pytest.approx(
                step_ns, abs=3e4
            )
            assert stamp(bag[topic][0]) < marks["start"] - 0.95e9
            assert stamp(bag[topic][-1]) > marks["end"]
        frames, images, distances = (
            [stamp(m) for m in bag[topic] if stamp(m) <= marks["end"]]
            for topic in ("/scene/frame_info", "/scene/image/compressed", "/gaze_distance")
        )
        assert frames == images == distances
    assert journal(block[0] / "SIM01")[-1]["kind"] == "finished"


def test_live_points_agree_with_the_simulators_truth(block):
    wearer, errors_px = Wearer(simulated_seed("SIM01", 1, 0)), []
    events = journal(block[0] / "SIM01")
    for trial in range(1, 9):
        bag = read_with_rosbags(bag_of(block[0], trial))
        first = bag["/gaze"][0]
        zero_ns = stamp(first) - (first.device_time_ns - UNIX_AT_ZERO_NS)
        shown, started = (
            next(e for e in events if (e["kind"], e["trial"]) == (kind, trial))
            for kind in ("instruction", "start")
        )
        wearer.prepare((shown["stamp_ns"] - zero_ns) / 1e9, shown["target"], shown["destination"])
        wearer.perform((started["stamp_ns"] - zero_ns) / 1e9)
        for live in bag["/gaze_distance"]:
            if live.phase == "pick":
                truth = wearer.truth((stamp(live) - zero_ns) / 1e9, 960, 540)
                for name in ("target", "destination"):
                    point = getattr(live, name)
                    errors_px.append(math.dist((point.x, point.y), getattr(truth, name)))
    assert np.mean(np.array(errors_px) < 0.02 * 960) > 0.95


def test_the_gaze_check_finds_the_simulated_trackers_own_error(block):
    wearer = Wearer(simulated_seed("SIM01", 1, 0))
    errors_px = [
        np.subtract((960 * reading.x, 540 * reading.y), wearer.truth(t_s, 960, 540).gaze)
        for t_s in np.arange(0, 20, 0.02)
        if (reading := wearer.gaze(t_s))
    ]
    bias_deg = math.degrees(math.hypot(*np.mean(errors_px, axis=0)) / (917 / 2))
    (check,) = (e["check"] for e in journal(block[0] / "SIM01") if e["kind"] == "gaze_checked")
    assert check["accuracy_deg"] == pytest.approx(bias_deg, abs=0.15)
    assert check["passed"]


def test_each_bag_says_what_it_ran_with(block):
    events = read_with_mcap(bag_of(block[0], 3))["/trial/event"]
    (started,) = (event for _, event in events if event.kind == "start")
    setup = json.loads(started.setup)
    assert (started.simulated, started.target) == (True, "pink_fork")
    assert setup["versions"]["av"] == av.__version__
    assert setup["study"]["trials"][2]["destination"] == started.destination == "right_rest"
    assert setup["rig"]["glasses"]["audio"] is False


def test_it_ends_with_verdicts_and_a_video(block):
    out, printed, _ = block
    assert "8.1    pink_fork > left_rest" in printed
    assert "SIMULATED" in printed
    frames = json.loads(gaze_teach("inspect", out, "--json").stdout)["topics"]
    with av.open(str(out / "SIM01/overlay_block1.mp4")) as video:
        assert video.streams.video[0].frames == frames["/scene/image/compressed"]


def test_a_second_run_on_the_participant_is_refused(block):
    assert "SIM01 is already being recorded" in one_line(block[2])


def test_the_sd_card_backup_is_cut_into_the_same_trials(block, tmp_path):
    result = gaze_teach("import", "glasses3", block[0] / "SIM01/sd_card", "--out", tmp_path)
    assert len(result.stdout.splitlines()) == 8, result.stderr
    live, backup = (read_with_rosbags(bag_of(out, 5)) for out in (block[0], tmp_path))
    live_ns = {(s.x, s.y, s.pupil_left_mm): stamp(s) for s in live["/gaze"] if s.pupil_left_mm > 0}
    offsets_ns = [
        stamp(s) - live_ns[key]
        for s in backup["/gaze"]
        if (key := (s.x, s.y, s.pupil_left_mm)) in live_ns
    ]
    assert len(offsets_ns) > 0.6 * len(live["/gaze"])
    assert abs(np.median(offsets_ns)) < 20e6
    assert abs(len(backup["/scene/image/compressed"]) - len(live["/scene/image/compressed"])) < 8


def test_a_truncated_video_gets_one_line(block, tmp_path):
    card = shutil.copytree(block[0] / "SIM01/sd_card", tmp_path / "card")
    video = next(card.rglob("*.mp4"))
    video.write_bytes(video.read_bytes()[:500_000])
    result = gaze_teach("import", "glasses3", card, "--out", tmp_path / "out")
    assert "scenevideo.mp4 is cut short" in one_line(result)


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
