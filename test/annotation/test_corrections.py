import contextlib
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from annotation.drawn import DISC, FRAMES, SIZE, grip, on_table, write_demonstration
from hypothesis import given, settings
from hypothesis import strategies as st

from gaze_teach_ros.annotation import correct
from gaze_teach_ros.annotation.agreement import cohens_kappa
from gaze_teach_ros.annotation.catalogue import catalogue, sample
from gaze_teach_ros.annotation.clip import Clip
from gaze_teach_ros.annotation.propose import propose
from gaze_teach_ros.annotation.retrack import Retracker
from gaze_teach_ros.annotation.store import (
    POINTS,
    annotation_path,
    load_annotation,
    save_annotation,
)
from gaze_teach_ros.annotation.workbench import Workbench
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.experiments.simulated_study import load_truth


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    bag = tmp_path_factory.mktemp("drawn") / "episode"
    return Retracker(Clip(write_demonstration(bag, grip((10, 25)), damaged=[30]), "top"))


@pytest.fixture(scope="module")
def blank(video):
    return propose(video.clip)


def test_one_click_holds_a_point_on_the_table_as_the_camera_pans(video, blank):
    true = on_table(40, 150)
    new = correct.click(blank, video, "destination", 8, true[8])
    assert np.abs(new.destination - true)[:20].max() < 1
    assert new.sources["destination"][7:10] == ["tracked", "clicked", "tracked"]
    assert set(new.sources["destination"][21:]) == {"hidden"}  # it has left the picture
    assert np.isnan(blank.destination).all()


def test_one_click_tracks_a_moving_point_both_ways_past_a_damaged_frame(video, blank):
    new = correct.click(blank, video, "effector", 15, DISC[15])
    assert np.nanmax(np.abs(new.effector - DISC)) < 3
    assert [n for n, s in enumerate(new.sources["effector"]) if s == "hidden"] == [30]
    np.testing.assert_array_equal(new.target[11:25], new.effector[11:25])  # it is being carried


def test_retracking_stops_where_the_old_path_was_right(video, blank):
    strayed = DISC + 0.5
    strayed[12:20] = (300, 20)
    new = correct.click(replace(blank, effector=strayed), video, "effector", 15, DISC[15])
    assert np.abs(new.effector - DISC).max() < 3
    np.testing.assert_array_equal(new.effector[20:], strayed[20:])


def test_a_later_grasp_leaves_the_target_lying_for_longer(video, blank):
    true = on_table(200, 150)
    new = correct.click(blank, video, "effector", 15, DISC[15])
    new = correct.move_mark(correct.click(new, video, "target", 3, true[3]), video, "grasp", 18)
    assert np.abs(new.target - true)[:19].max() < 1
    assert np.abs(new.target - DISC)[19:25].max() < 3


def test_one_click_brings_a_lost_end_effector_back_for_the_whole_trial(simulated):
    bag = catalogue(simulated).trials[0]
    own, truth = load_annotation(bag), load_truth(bag)
    grasp, release = (part.stop for part in truth.phases())
    wrong = replace(own, effector=np.full_like(own.effector, 5.0))
    new = correct.click(wrong, Retracker(Clip(bag)), "effector", grasp, truth.effector[grasp])
    assert np.linalg.norm(new.effector - truth.effector, axis=1)[:release].mean() < 0.02 * 480


_FRAME, _POINT = st.integers(0, FRAMES - 1), st.sampled_from(POINTS)
_PLACE = st.tuples(st.integers(0, SIZE[0] - 1), st.integers(0, SIZE[1] - 1))
_EDIT = st.one_of(
    st.tuples(_POINT, _FRAME, _PLACE | st.none()),
    st.tuples(st.sampled_from(["grasp", "release"]), _FRAME | st.none(), st.none()),
)


@settings(max_examples=25)
@given(st.lists(_EDIT, min_size=2, max_size=6))
def test_no_correction_undoes_another_and_all_survive_a_save(video, blank, edits):
    new, by_hand = blank, {}
    for name, frame, place in edits:
        if name not in POINTS:
            with contextlib.suppress(GazeTeachError):  # the marks would cross
                new = correct.move_mark(new, video, name, frame)
        elif place is None:
            new, by_hand[name, frame] = correct.hide(new, name, frame), (np.nan, np.nan)
        else:
            new = correct.click(new, video, name, frame, np.array(place, dtype=float))
            by_hand[name, frame] = place
        save_annotation(video.clip.bag, new, camera="top")
        new = load_annotation(video.clip.bag, camera="top")
    for (name, frame), place in by_hand.items():
        np.testing.assert_array_equal(new.points(name)[frame], place)
    for name in POINTS:
        for frame, (source, point) in enumerate(
            zip(new.sources[name], new.points(name), strict=True)
        ):
            own = "clicked" if (name, frame) in by_hand else "tracked"
            assert source == ("hidden" if np.isnan(point).any() else own)


@pytest.mark.parametrize(
    "damage",
    [
        {"stamps_ns": [2, 1]},
        {"target": [[1, 2]]},
        {"reviewed": "yes"},
        {"grasp_ns": 1.5},
        {"release_ns": 0},
        {"covered": {"target": ["3"]}},
        {"format_version": 99},
    ],
)
def test_a_damaged_annotation_is_refused_by_name(tmp_path, blank, damage):
    save_annotation(bag := tmp_path / "trial", blank)
    path = annotation_path(bag)
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    with pytest.raises(GazeTeachError, match=r"trial\.json"):
        load_annotation(bag)


def test_frames_too_many_to_hold_are_fetched_from_the_bag(video, monkeypatch):
    monkeypatch.setattr("gaze_teach_ros.annotation.clip._HELD_BYTES", 50_000)
    assert list(Clip(video.clip.bag, "top")) == list(video.clip)


def test_an_open_annotator_does_not_bring_back_someone_who_withdrew(study):
    bench = Workbench(study, catalogue(study))
    name = next(iter(bench.queue()))
    _, revision = bench.annotation(name)
    shutil.rmtree(study / "SIM01")
    with pytest.raises(GazeTeachError, match="has been removed"):
        bench.review(name, revision)
    assert not (study / "SIM01").exists()


def test_kappa_by_hand():
    pairs = [("a", "a")] * 20 + [("a", "b")] * 5 + [("b", "a")] * 10 + [("b", "b")] * 15
    assert cohens_kappa(pairs) == pytest.approx((0.7 - 0.5) / (1 - 0.5))
    assert cohens_kappa([("a", "a")] * 3) is None


def test_a_sample_is_even_repeatable_and_unmoved_by_later_participants(tmp_path):
    first, later = ([tmp_path / who / f"trial{n}" for n in range(20)] for who in ("P01", "P02"))
    drawn = sample(first, 0.15, seed=0)
    assert len(drawn) == 3 and drawn != sample(first, 0.15, seed=1)
    assert sample(later + first, 0.15, seed=0)[:3] == drawn
    assert {bag for seed in range(60) for bag in sample(first, 0.15, seed)} == set(first)
