"""The second study on the simulated rig: real processes, DDS and sockets."""

import contextlib
import math

import numpy as np
import pytest

from gaze_teach_ros.bringup.conditions import block_graph
from gaze_teach_ros.bringup.request import Request
from gaze_teach_ros.bringup.simulation import simulated_seed
from gaze_teach_ros.bringup.sitting import open_sitting
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.sim import top_down
from gaze_teach_ros.sim.wearer import Wearer
from gaze_teach_ros.sim.wearer.papers import DESK_MARKER
from support.bags import journal, read_with_rosbags, stamp
from support.commands import start


def run_trial(out, *options):
    """The journal's last record of each kind, and the trial's bag."""
    with start("run", *options, "--sim", "--trials", 1, "--out", out) as run:
        assert run.wait(200) == 0, run.output
    records = {record["kind"]: record for record in journal(out / "SIM01")}
    return records, read_with_rosbags(out / "SIM01" / records["saved"]["bag"])


@pytest.mark.realtime
@pytest.mark.parametrize(("condition", "block"), [("hmd_ego", 2), ("hmd_top_down", 3)])
def test_a_headset_trial_starts_on_the_marker_and_records_what_was_seen(tmp_path, condition, block):
    records, bag = run_trial(tmp_path, condition)
    start_ns, end_ns = (records[kind]["stamp_ns"] for kind in ("start", "end"))
    assert set(records["gaze_checked"]["check"]) == {
        "accuracy_deg",
        "precision_deg",
        "loss",
        "passed",
    }
    assert records["gaze_checked"]["check"]["passed"]
    assert records["start"]["text"] == "marker"

    def during(topic):
        return [message for message in bag[topic] if start_ns <= stamp(message) <= end_ns]

    shown, rays = during("/headset/frame_shown"), during("/headset/gaze")
    for topic in ("/scene/image/compressed", "/gaze_distance"):
        assert list(map(stamp, during(topic))) == list(map(stamp, shown))
    assert list(map(stamp, during("/gaze"))) == list(map(stamp, rays))
    assert set(np.diff([ray.frame_sequence for ray in rays])) == {1}
    delays_ms = [(stamp(frame) - frame.capture_ns) / 1e6 for frame in shown]
    expected = dict(zip(("median", "p99"), np.percentile(delays_ms, [50, 99]), strict=True))
    assert records["saved"]["relay_latency_ms"] == pytest.approx(expected, abs=0.1)
    # The camera's focal length is 917 pixels in 1920.
    assert shown[0].overlay_distance_m / shown[0].overlay_width_m == pytest.approx(917 / 1920)

    if condition == "hmd_top_down":  # its camera is still, so the truth needs no clock
        reports = [m.status for m in during("/diagnostics") if m.status[0].hardware_id == "vive"]
        assert reports and all({"gaze", "cam_high"} <= {s.name for s in each} for each in reports)
        marker_px = np.add((480, 270), 960 * np.array(top_down.POSE.project(DESK_MARKER)))
        dwell = [g for g in bag["/gaze"] if g.valid and start_ns - 0.4e9 < stamp(g) <= start_ns]
        assert math.dist(np.median([(g.x, g.y) for g in dwell], axis=0), marker_px) < 15
        wearer = Wearer(simulated_seed("SIM01", block, 0))
        wearer.fixed_camera = top_down.POSE
        wearer.prepare(0, "pink_fork", "green_cup")
        cups = [(d.destination.x, d.destination.y) for d in during("/gaze_distance")]
        assert math.dist(np.nanmedian(cups, axis=0), wearer.truth(1, 960, 540).destination) < 20


def test_glasses_2_give_the_same_topics(tmp_path):
    pytest.importorskip("tobiiglassesctrl", reason="docs/glasses2.md gives its install line")
    rig, study = tmp_path / "rig.yaml", tmp_path / "quick.yaml"
    rig.write_text("glasses: {model: glasses2}")
    study.write_text("{extends: visual, name: quick, gaze_check: {required: false}}")
    records, bag = run_trial(tmp_path / "out", "wearable", "--rig", rig, "--study", study)
    assert {"calibrated"} == {"calibrated", "gaze_checked"} & set(records)
    assert records["start"]["text"] == "marker"
    assert "relay_latency_ms" not in records["saved"]
    assert np.diff([gaze.device_time_ns for gaze in bag["/gaze"]]) == pytest.approx(20e6, abs=3e4)
    assert any(distance.pick.frames for distance in bag["/gaze_distance"])


def graph_for(tmp_path, rig):
    (tmp_path / "rig.yaml").write_text(rig)
    places = {"rig": tmp_path / "rig.yaml", "out": tmp_path / "out"}
    with contextlib.ExitStack() as held:
        sitting = open_sitting(Request(condition="hmd_top_down", participant="P01", **places), held)
        return block_graph(sitting, sitting.next_block(), held)


def test_no_secret_is_on_a_command_line_or_in_the_study(tmp_path, own_domain):
    (tmp_path / "key").write_text("hunter2 hunter2 hunter2")
    headset = f"headset: {{address: 127.0.0.1, secret_file: {tmp_path / 'key'}}}"
    camera = "cameras: {cam_high: {source: 'rtsp://lab:hunter2@127.0.0.1:9/desk'}}"
    graph = graph_for(tmp_path, f"{headset}\n{camera}")
    # The trial node's parameters are also all that a bag learns of the rig.
    commands = " ".join(word for process in graph.processes for word in process.command())
    assert "rtsp://127.0.0.1:9/desk" in commands
    assert "hunter2" not in commands + (tmp_path / "out/study.yaml").read_text()
    assert "lab:hunter2@" in graph.environment["GAZE_TEACH_CAMERA_cam_high"]


@pytest.mark.parametrize(
    ("rig", "words"),
    [
        ("{}", "give the bridge's address"),
        ("headset: {address: 127.0.0.1, top_down: {camera: roof}}", "no camera 'roof': add it"),
    ],
)
def test_a_rig_that_lacks_something_gets_one_line(tmp_path, own_domain, rig, words):
    with pytest.raises(GazeTeachError, match=words):
        graph_for(tmp_path, rig)
