"""From bags to a gaze model to labels, on video of a red dot that the gaze follows."""

import json
import subprocess
import sys
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from gaze_teach_ros import topics
from gaze_teach_ros.annotation.store import POINTS, Annotation, save_annotation, sources_of
from gaze_teach_ros.cli.main import app
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.samples import GazeSample
from gaze_teach_ros.learning.attempts import Selection
from gaze_teach_ros.learning.gaze_labels import load_labels
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.mcap_writer import write_bag
from gaze_teach_ros.study.events import Event
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.video import encode_jpeg
from support.commands import one_line

pytest.importorskip("torch", reason="learning needs the `learn` extra")

from gaze_teach_ros.learning.checkpoint import load_checkpoint
from gaze_teach_ros.learning.glc import view
from gaze_teach_ros.learning.glc.fit import gaze_job
from gaze_teach_ros.learning.glc.predictor import tiling
from gaze_teach_ros.learning.glc.preset import Jitter, Network, load_preset

FRAME_NS, GRASP, FRAMES = 40_000_000, 20, 30
SCENE_PX, CAMERA_PX = (160, 90), (96, 72)
PRESET = """extends: small
network: {size_px: 32, width: 4}
jitter: {zoom: [1, 1.3], shift: 0.05, erasures: 0}
schedule: {steps: 80, batch: 8, learning_rate: 0.01, validations: 1}
"""


def stamp_ns(frame):
    return 10**18 + frame * FRAME_NS


def dot_path(seed, size_px):
    ends = np.random.default_rng(seed).uniform(0.15, 0.85, 2) + np.array([[0, 0], [0.05, -0.05]])
    return np.linspace(*ends * size_px, FRAMES)


def picture(point_px, size_px, radius_px=6):
    rgb = np.full((size_px[1], size_px[0], 3), 100, np.uint8)
    centre = np.round(16 * point_px).astype(int).tolist()
    return cv2.circle(rgb, centre, 16 * radius_px, (255, 100, 100), -1, cv2.LINE_AA, 4)


def dot_in(rgb):
    redness = np.maximum(rgb[..., 0].astype(float) - rgb[..., 1] - 8, 0)
    return np.array([np.average(axis, weights=redness) for axis in np.indices(redness.shape)[::-1]])


def record(home, trial, topic=topics.SCENE, gaze=True, valid=True, **about):
    size_px = SCENE_PX if topic == topics.SCENE else CAMERA_PX
    records, path = [], dot_path([trial, size_px[0]], size_px)
    for frame, point_px in enumerate(path):
        jpeg = np.frombuffer(encode_jpeg(picture(point_px, size_px)[..., ::-1], 95), np.uint8)
        records.append(messages.record(topic, stamp_ns(frame), format="jpeg", data=jpeg))
        sample = GazeSample(stamp_ns(frame), *point_px, valid and frame != 7, True, frame, 0, 3, 3)
        records += [messages.record(topics.GAZE, sample.stamp_ns, **sample.message_fields())] * gaze
    bag = home / f"trial{trial}"
    write_bag(bag, [messages.describe(name) for name in {r.topic for r in records}], records)
    journal = StudyFolder.journal_in(home)
    if not journal.order:
        journal.enrol("fixed")
    task = {"device": "wearable", "instruction": "without", "target": "pink_fork"} | about
    event = Event(0, "", participant=home.name, block=1, trial=trial, attempt=1, bag=bag.name)
    for kind, frame in (("start", 0), ("grasp", GRASP), ("end", FRAMES), ("saved", FRAMES)):
        at = {"kind": kind, "stamp_ns": stamp_ns(frame), "destination": "green_cup"}
        journal.append(replace(event, **at, **task))
    return bag, path


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("gaze")
    for trial in range(1, 13):
        record(root / f"P0{1 + trial % 2}", trial)
    record(root / "P03", 13, device="umi")
    record(root / "P03", 14, instruction="with")
    record(root / "P03", 15, target="blue_spoon")
    record(root / "P03", 16, valid=False)
    (root / "tiny.yaml").write_text(PRESET)
    return root


@pytest.fixture(scope="module")
def trained(study):
    out, preset = study / "pick.safetensors", study / "tiny.yaml"
    options = ["--preset", preset, "--held-out", 0.25, "--on", "cpu", "--json"]
    return out, json.loads(run("train-gaze", study, "--out", out, *options))


def test_it_learns_the_papers_choice_of_trials(trained):
    out, result = trained
    assert (result["episodes"], result["length_s"], result["sampling_rate"]) == (12, 0.8, 2)
    errors = result["accuracy"]["errors"]
    assert errors["frames"] == 3 * (GRASP - 1)
    assert errors["error_px"] < errors["centre_error_px"] / 2
    assert load_checkpoint(out, "gaze").participants == ["P01", "P02"]


def test_it_labels_another_camera_and_checks_the_cue(trained, tmp_path):
    demos = [record(tmp_path / "D1", n, topics.camera("top"), gaze=False) for n in range(1, 5)]

    def label(*options, cue=lambda path: path):
        for bag, path in demos:
            sources = dict.fromkeys(POINTS, sources_of(path))
            marks = stamp_ns(GRASP), None, CAMERA_PX
            points = 0 * path, cue(path), 0 * path, 0 * path
            found = Annotation(stamp_ns(np.arange(FRAMES)), *points, sources, *marks)
            save_annotation(bag, found, camera="top")
        return run("label-gaze", tmp_path, "--checkpoint", trained[0], "--on", "cpu", *options)

    result = json.loads(label("--json", "--previews", 1))["top"]
    labels = [load_labels(bag, "top", "pick") for bag, _ in demos]
    assert labels[0].participants == ("P01", "P02")
    offsets = np.array([each.points - path for each, (_, path) in zip(labels, demos, strict=True)])
    errors_px = np.linalg.norm(offsets, axis=-1) * 320 / CAMERA_PX[0]
    assert errors_px.shape == (4, FRAMES) and errors_px.mean() < 30
    assert result["on_cue"]["error_px"] == pytest.approx(errors_px[:, :GRASP].mean(), abs=0.05)
    assert result["on_cue"]["within"] == pytest.approx((errors_px[:, :GRASP] < 30).mean(), abs=0.02)
    with av.open(*result["previews"]) as video:
        times_s = [frame.time for frame in video.decode(video=0)]
    assert times_s == pytest.approx(0.04 * np.arange(GRASP))
    assert "These labels are poor" in label("--int8", "--previews", 0, cue=lambda path: path + 30)


def test_a_clip_pairs_each_frame_with_its_own_gaze(study):
    preset = load_preset("paper").model_copy(update={"network": Network(size_px=64, width=4)})
    plan = gaze_job(study, Selection("wearable", phase="pick"), preset, "random")
    assert plan.pace.sampling_rate == 2 and plan.found.left_out["with gaze lost throughout"] == 1
    learnt = {episode.attempt for episode in plan.job.samples.episodes}
    assert len(learnt) == 13 and not learnt & {episode.attempt for episode in plan.held_out}
    checked = 0
    for samples in (plan.job.samples, plan.job.held_out):
        for index in range(0, len(samples), 5):
            sample = samples.sample(index, np.random.default_rng(index))
            for rgb, gaze in zip(sample["clip"], sample["gaze"], strict=True):
                if np.abs(gaze - 0.5).max() < 0.38:
                    assert dot_in(rgb) == pytest.approx(64 * gaze - 0.5, abs=0.35)
                    checked += 1
    assert checked > 100


@settings(max_examples=30)
@given(st.integers(0, 999), st.booleans(), st.sampled_from([(160, 90), (91, 130)]))
def test_points_move_with_the_picture(seed, whole_frame, size_px):
    network, rng = Network(size_px=96, whole_frame=whole_frame), np.random.default_rng(seed)
    point_px = rng.uniform(0.4, 0.6, 2) * size_px
    rgb = picture(point_px, size_px, 4)
    jitter = Jitter(zoom=(0.8, 1.3), stretch=1.3, shift=0.05, turn_deg=30)
    shares = (point_px[None] + 0.5) / size_px
    (moved,), (gaze,) = view.jittered_view(rgb[None], shares, network, jitter, rng)
    if np.abs(gaze - 0.5).max() < 0.4:
        assert dot_in(moved) == pytest.approx(96 * gaze - 0.5, abs=0.3)
    plain = view.plain_view(cv2.resize(rgb, view.frame_size_px(network, size_px)), network)
    found_px = view.to_source((dot_in(plain) + 0.5) / 96, network, size_px)
    assert found_px == pytest.approx(point_px, abs=0.3)


@given(st.integers(0, 9), st.integers(0, 200), st.sampled_from([2, 4, 8]), st.integers(1, 20))
def test_labelling_covers_every_frame_with_little_waste(start, length, frames, stride):
    clips = tiling(range(start, start + length), frames, stride)
    assert set(clips.flat) == set(range(start, start + length))
    assert clips.size < length + frames * stride and (np.diff(clips) >= 0).all()


def test_bad_input_gets_one_line(study, trained, tmp_path):
    record(tmp_path / "blind/P01", 1, gaze=False)
    record(tmp_path / "lost/P01", 1, valid=False)
    record(tmp_path / "demos/P01", 1, topics.camera("top"), gaze=False)
    (tmp_path / "empty").mkdir()
    (damaged := tmp_path / "damaged.safetensors").write_bytes(trained[0].read_bytes()[:-1])
    train = ["train-gaze", "--out", tmp_path / "new.safetensors"]
    label = ["label-gaze", "--checkpoint", trained[0]]
    for arguments, message in [
        ([*train, tmp_path / "empty"], "no rosbag2 bag"),
        ([*train, tmp_path / "blind"], "1 without gaze.*recorded with an eye tracker"),
        ([*train, tmp_path / "lost"], "gaze lost throughout.*calibrate"),
        ([*train, study, "--device", "leader"], "with the device wearable.*choose another"),
        ([*train, study, "--preset", "paper"], "--init kinetics.*--init random"),
        ([*train, study, "--init", "kinetics"], "use --preset paper"),
        ([*train, study, "--test", study], "--test needs other episodes"),
        ([*label, study], "no bag in .* has a robot's camera"),
        ([*label, tmp_path / "demos", "--camera", "wrist"], "--camera with one of top"),
        (["label-gaze", tmp_path / "demos", "--checkpoint", damaged], "is damaged"),
    ]:
        with pytest.raises(GazeTeachError, match=f"^.*{message}.*$"):
            run(*arguments)
    assert not (tmp_path / "new.safetensors").exists()


def test_without_torch_it_says_how_to_install():
    code = "import sys; sys.modules['torch'] = None; from gaze_teach_ros.cli.main import *; main()"
    command = [sys.executable, "-c", code, "train-gaze", ".", "--out", "x.safetensors"]
    assert "[learn]" in one_line(subprocess.run(command, capture_output=True, text=True))
