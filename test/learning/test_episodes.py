import os
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_teach_ros import topics
from gaze_teach_ros.annotation.store import POINTS, Annotation, save_annotation, sources_of
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.attempts import Attempt, Selection, find_attempts, split
from gaze_teach_ros.learning.cache import cached_frames, nearest
from gaze_teach_ros.learning.gaze_labels import GazeLabels, labels_path, save_labels
from gaze_teach_ros.learning.policy_data import load_policy_data
from gaze_teach_ros.learning.policy_settings import Architecture, Windows, load_policy_preset
from support import demonstrations as demo
from support.demonstrations import record_attempt, request, write_demonstration

PRESET = load_policy_preset("paper").model_copy(
    update={
        "model": Architecture(image_px=(96, 72), crop_px=(92, 68), rate_hz=5),
        "data": Windows(run_on_s=0.2, starts_per_step=5),
    }
)
HIGH = topics.camera("cam_high")


def annotate(bag, camera="", grasp_s=demo.GRASP_S):
    stamps_ns = cached_frames(bag, HIGH, (16, 12)).stamps_ns
    paths = [np.tile(point, (len(stamps_ns), 1)) for point in ([0.0, 0], [9.5, 19.5], [49.5, 9.5])]
    sources = dict.fromkeys(POINTS, sources_of(paths[0]))
    marks = demo.ns(grasp_s), demo.ns(demo.RELEASE_S)
    annotation = Annotation(stamps_ns, *paths, paths[0], sources, *marks, (64, 48))
    save_annotation(bag, annotation, camera=camera)


def test_only_kept_and_matching_attempts_count(tmp_path):
    home = tmp_path / "P01"
    record_attempt(home, 1, ending=("saved", "redo"))
    kept = [record_attempt(home, 1, 2), record_attempt(home, 2, ending=("saved", "success"))]
    record_attempt(home, 3, ending=("saved", "failure"))
    record_attempt(home, 4, ending=("interrupted",))
    record_attempt(home, 5, about={"target": "blue_spoon"})
    record_attempt(home, 6, about={"device": "umi"})
    record_attempt(home, 7, cameras=["cam_low"])
    kept.append(write_demonstration(tmp_path / "imported/episode_0"))
    found = find_attempts(tmp_path, Selection("leader_follower", target="pink_fork"), [HIGH])
    assert [attempt.bag for attempt in found.attempts] == kept
    assert set(found.left_out) == {
        *("redone", "failed", "interrupted", "without the camera cam_high"),
        *("with the target blue_spoon", "with the device umi"),
    }


def test_an_annotated_mark_comes_before_a_recorded_one(tmp_path):
    annotate(record_attempt(tmp_path / "P01", 1), grasp_s=0.5)
    record_attempt(tmp_path / "P01", 2)
    record_attempt(tmp_path / "P01", 3, marks=False)
    found = find_attempts(tmp_path, Selection(phase="place"))
    assert [each.span_ns("place")[0] for each in found.attempts] == [demo.ns(0.5), demo.ns(0.8)]
    assert found.summary == "2 episodes (left out: 1 with no place marked)"


@given(st.integers(1, 60), st.floats(0, 0.99), st.integers(0, 9))
def test_a_split_shares_out_whole_episodes_wherever_they_are(count, share, seed):
    here, there = ([Attempt(Path(root, "P01", str(n))) for n in range(count)] for root in "ab")
    training, held_out = split(here, share, seed)
    assert training and sorted(training + held_out, key=here.index) == here
    assert abs(len(held_out) - share * count) <= 1
    assert [a.bag.name for a in held_out] == [a.bag.name for a in split(there, share, seed)[1]]


@given(st.sets(st.integers(0, 999), min_size=1, max_size=20), st.integers(-50, 1050))
def test_nearest_is_as_near_as_any(offsets, wanted):
    stamps_ns = demo.ZERO_NS + np.array(sorted(offsets))
    away = np.abs(stamps_ns - demo.ZERO_NS - wanted)
    assert away[nearest(stamps_ns, demo.ZERO_NS + wanted)] == away.min()


def test_the_cache_is_in_the_participants_folder_and_mends_itself(tmp_path):
    bag = record_attempt(tmp_path / "P01", 1)
    before = {path: path.read_bytes() for path in bag.iterdir()}
    frames = cached_frames(bag, HIGH, (32, 24))
    images = frames.read(range(len(frames)))
    assert frames.path.is_relative_to(tmp_path / "P01") and frames.source_size_px == (64, 48)
    assert list(map(demo.time_shown_s, images)) == pytest.approx(
        np.arange(-0.08, 2.1, 0.04), abs=0.02
    )
    assert {path: path.read_bytes() for path in bag.iterdir()} == before

    os.truncate(frames.path, 5000)
    assert (cached_frames(bag, HIGH, (32, 24)).read(range(len(frames))) == images).all()
    shutil.rmtree(bag)
    write_demonstration(bag, hole_s=(0.01, 0.41))
    assert len(cached_frames(bag, HIGH, (32, 24))) == len(frames) - 10


@pytest.mark.parametrize(("phase", "span_s"), [("pick", (0, 1)), ("place", (0.8, 1.8))])
def test_pictures_states_and_actions_are_paired_by_their_stamps(tmp_path, phase, span_s):
    record_attempt(tmp_path / "P01", 1)
    shape = PRESET.model.model_copy(update={"rate_hz": 12.5, "actions": 2})
    preset = PRESET.model_copy(update={"model": shape})
    windows = load_policy_data(tmp_path, request(phase), preset, "baseline").training
    step_s = 1 / (12.5 * preset.data.starts_per_step)
    last_s = span_s[0] + (span_s[1] - span_s[0]) // step_s * step_s
    assert len(windows) == round((last_s - span_s[0] - 1 / 12.5) / step_s) + 1
    for index in range(len(windows)):
        sample = windows.sample(index, np.random.default_rng(index))
        times_s = (span_s[0] + index * step_s + np.arange(-1, 15) / 12.5).clip(span_s[0], last_s)
        told = [demo.left_arm(t_s + demo.LEAD_S) for t_s in times_s]
        np.testing.assert_allclose(sample["actions"][:, :7], told, atol=1e-5)
        np.testing.assert_allclose(
            sample["states"][:, :7], [*map(demo.left_arm, times_s[:2])], atol=1e-5
        )
        for t_s, images in zip(times_s, sample["images"], strict=False):
            assert list(map(demo.time_shown_s, images)) == pytest.approx([t_s] * 2, abs=0.035)
            assert images[:, 0, 0, 1:].tolist() == [
                pytest.approx([green, demo.BLUE], abs=3) for green in (0, 90)
            ]


def test_an_episode_with_a_hole_is_left_out_and_counted(tmp_path):
    record_attempt(tmp_path / "P01", 1, hole_s=(1.2, 1.6))
    with pytest.raises(GazeTeachError, match="1 with a gap in cam_high"):
        load_policy_data(tmp_path, request("place"), PRESET, "baseline")
    assert "1 episodes," in load_policy_data(tmp_path, request("pick"), PRESET, "baseline").summary


def test_each_camera_has_its_own_labels_and_their_people_are_named(tmp_path):
    bag = record_attempt(tmp_path / "P01", 1)
    with pytest.raises(GazeTeachError, match="label-gaze"):
        load_policy_data(tmp_path, request("pick"), PRESET, "gaze")
    for camera, point in zip(demo.CAMERAS, ([9.5, 19.5], [49.5, 9.5]), strict=True):
        stamps_ns = cached_frames(bag, topics.camera(camera), (16, 12)).stamps_ns[:15]
        labels = GazeLabels(stamps_ns, np.tile(point, (15, 1)), (64, 48), "glc", ("P09",))
        save_labels(bag, camera, "pick", labels)
    data = load_policy_data(tmp_path, request("pick"), PRESET, "gaze")
    high, low = data.training.demonstrations[0].sights
    assert [high.gaze[0].tolist(), low.gaze[0].tolist()] == [[14.5, 29.5], [74.5, 14.5]]
    assert data.participants == ["P01", "P09"]
    assert "50.0% of frames have no gaze" in data.summary
    labels_path(bag, "cam_low", "pick").write_text("{")
    with pytest.raises(GazeTeachError, match="damaged"):
        load_policy_data(tmp_path, request("pick"), PRESET, "gaze")


def test_the_oracle_looks_at_the_target_and_then_at_the_destination(tmp_path):
    bag, high = record_attempt(tmp_path / "P01", 1), {"cameras": ("cam_high",)}
    with pytest.raises(GazeTeachError, match="annotate --camera cam_high"):
        load_policy_data(tmp_path, request(**high), PRESET, "oracle")
    annotate(bag, "cam_high")
    ends = {}
    for phase in ("pick", "place", "whole"):
        windows = load_policy_data(tmp_path, request(phase, **high), PRESET, "oracle").training
        ends[phase] = windows.demonstrations[0].sights[0].gaze[[0, -1], 0].tolist()
    assert ends == {"pick": [14.5, 14.5], "place": [74.5, 74.5], "whole": [14.5, 74.5]}


def test_a_policy_learns_one_task(tmp_path):
    record_attempt(tmp_path / "P01", 1)
    record_attempt(tmp_path / "P01", 2, about={"target": "blue_spoon"})
    with pytest.raises(GazeTeachError, match=r"--task .* blue_spoon,green_cup or pink_fork"):
        load_policy_data(tmp_path, request(), PRESET, "baseline")


def test_frames_are_not_held_in_memory(tmp_path):
    for trial in range(1, 5):
        record_attempt(tmp_path / "P01", trial)
    preset = load_policy_preset("paper")
    load_policy_data(tmp_path, request(), preset, "baseline")
    tracemalloc.start()
    windows = load_policy_data(tmp_path, request(), preset, "baseline").training
    for index in range(len(windows)):
        windows.sample(index, np.random.default_rng(0))
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 0.05 * sum(path.stat().st_size for path in tmp_path.rglob("*.frames"))


@pytest.mark.parametrize(
    ("asked", "content", "words"),
    [
        (request(cameras=("wrist",)), {}, "without the camera wrist.*one of cam_high, cam_low"),
        (request(), {"ending": ("saved", "failure")}, "0 episodes .left out: 1 failed"),
        (request("pick"), {"marks": False}, "no pick marked.*annotate"),
        (request(), {"sides": ()}, "no bag .* has a robot's camera and actions"),
        (request(sides=("right",)), {"sides": ("left",)}, "without the right arm.*--arm"),
    ],
)
def test_unusable_data_is_named_with_its_cure(tmp_path, asked, content, words):
    record_attempt(tmp_path / "P01", 1, **content)
    with pytest.raises(GazeTeachError, match=words):
        load_policy_data(tmp_path, asked, PRESET, "baseline")
