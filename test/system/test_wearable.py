"""The Wearable condition on the simulated rig: real processes, DDS and sockets."""

import json
import math
import shutil

import av
import numpy as np
import pytest

from gaze_teach_ros.bringup.simulation import simulated_seed
from gaze_teach_ros.sim.clock import UNIX_AT_ZERO_NS
from gaze_teach_ros.sim.wearer import Wearer
from support.bags import journal, read_with_mcap, read_with_rosbags, stamp
from support.commands import gaze_teach, one_line
from support.wearable import bag_of, run_sim

pytestmark = pytest.mark.realtime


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
