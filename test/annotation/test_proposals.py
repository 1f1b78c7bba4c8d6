"""A few simulated trials guard the accuracy; `benchmarks/proposals.py` measures it."""

import json
from dataclasses import replace

import numpy as np
import pytest
from annotation.drawn import FRAMES, grip, write_demonstration

from gaze_teach_ros.annotation.catalogue import catalogue
from gaze_teach_ros.annotation.clip import Clip
from gaze_teach_ros.annotation.doubts import Evidence, doubted, note
from gaze_teach_ros.annotation.marks import handover
from gaze_teach_ros.annotation.places import Place
from gaze_teach_ros.annotation.propose import ensure_proposals, propose
from gaze_teach_ros.annotation.store import (
    Annotation,
    annotation_path,
    load_annotation,
    save_annotation,
)
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.experiments.simulated_study import load_truth
from gaze_teach_ros.study.events import Kind
from gaze_teach_ros.study.folder import StudyFolder
from support.bags import journal, read_with_rosbags
from support.commands import gaze_teach, one_line


def test_a_simulated_study_is_whole_and_says_that_it_is_simulated(simulated):
    folder = StudyFolder(simulated)
    assert folder.frozen().simulated
    assert not folder.unfinished_blocks(folder.frozen().study, "SIM01")
    assert len(json.loads((simulated / "SIM01/workload.json").read_text())) == 8
    entries = journal(simulated / "SIM01")
    assert sum("check" in entry for entry in entries) == 8
    saved = next(entry for entry in entries if entry["kind"] == "saved")
    bag = read_with_rosbags(simulated / "SIM01" / saved["bag"])
    assert all(event.simulated for event in bag["/trial/event"])
    assert len(bag["/gaze"]) == pytest.approx(2 * len(bag["/scene/image/compressed"]), abs=2)


def test_simulating_never_overwrites(simulated):
    assert "not empty" in one_line(gaze_teach("simulate", "--out", simulated))


def test_points_and_marks_are_near_the_truth_and_no_wrong_verdict_is_unflagged(simulated):
    bags = catalogue(simulated).trials
    assert len(bags) == 8
    for bag in bags:
        own, truth = load_annotation(bag), load_truth(bag)
        for found, true in zip(own.phases(), truth.phases(), strict=True):
            assert abs(found.stop - true.stop) <= 3, bag.name
        pick, place = truth.phases()
        for name, part in (
            ("target", pick),
            ("destination", place),
            ("effector", slice(place.stop)),
        ):
            errors_px = np.linalg.norm(own.points(name) - truth.points(name), axis=1)[part]
            assert np.nanmean(errors_px) < 0.02 * 480, (bag.name, name)
        for score, true, flagged in zip(own.scores(), truth.scores(), doubted(own), strict=True):
            assert score.verdict == true.verdict or flagged, bag.name
        assert not own.reviewed and all("clicked" not in each for each in own.sources.values())


def test_the_operators_last_mark_beats_the_grippers(simulated):
    clip = Clip(min(simulated.glob("*/block*_leader_without*")))
    start = clip.trial.event(Kind.START)
    marks_ns = clip.stamps_ns[clip.span][[3, 40]].tolist()
    clip.trial.events += [replace(start, kind=Kind.GRASP, text="", stamp_ns=ns) for ns in marks_ns]
    assert propose(clip).grasp_ns == marks_ns[-1]


def test_gaze_has_no_say_in_a_proposal(simulated):
    clip = Clip(bag := catalogue(simulated).trials[0])
    clip.trial.gaze.clear()
    blind, sighted = propose(clip), load_annotation(bag)
    assert (blind.grasp_ns, blind.release_ns) == (sighted.grasp_ns, sighted.release_ns)
    np.testing.assert_allclose(blind.target, sighted.target, atol=0.01)
    assert doubted(blind) == [True, True]


@pytest.mark.parametrize(("lost", "doubt"), [([], False), ([1, 2, 3, 4], True), ([7], False)])
def test_a_blink_is_doubted_only_if_it_hides_the_frames_that_decide(lost, doubt):
    target, hand = np.zeros((10, 2)), np.full((10, 2), (100.0, 0.0))
    gaze = np.where(np.arange(10)[:, None] < 6, target, hand)
    gaze[lost] = np.nan
    own = Annotation(np.arange(10), gaze, target, target, hand, {}, 10, 10, (480, 270))
    note(own, Evidence(np.ones(10, bool), Place(target, 0, 9)), min_coverage=0.5, scored=True)
    assert doubted(own)[0] == doubt


def test_a_reviewed_annotation_is_kept_and_a_damaged_bag_is_named(study):
    kept, broken, *_ = bags = catalogue(study).trials
    save_annotation(kept, replace(load_annotation(kept), reviewed=True))
    annotation_path(broken).unlink()
    file = next(broken.glob("*.mcap"))
    file.write_bytes(file.read_bytes()[:100_000])
    done, problems = [], []
    ensure_proposals(bags, done.append, on_problem=problems.append)
    assert sorted(done) == bags and load_annotation(kept).reviewed
    assert problems == catalogue(study).problems and "gaze-teach recover" in problems[0]
    with pytest.raises(GazeTeachError, match="recover"):
        ensure_proposals(bags, done.append)


@pytest.mark.parametrize(
    ("closed", "marks"),
    [
        ([(10, 25)], (10, 25)),
        ([(0, 5), (10, 25)], (10, 25)),  # it began shut
        ([(4, 6), (10, 25)], (10, 25)),  # a first try missed
        ([(10, FRAMES)], (10, None)),
        ([], (None, None)),
    ],
)
def test_the_gripper_marks_the_closing_that_carries_something(tmp_path, closed, marks):
    own = propose(Clip(write_demonstration(tmp_path / "episode", grip(*closed)), "top"))
    assert (own.frame_at(own.grasp_ns), own.frame_at(own.release_ns)) == marks
    assert "Pick: the target was not found" in own.doubts


@pytest.mark.parametrize("lasts_s", [0.6, 1.0, 1.8])
def test_a_handover_is_dated_to_when_a_movement_began_however_slow(lasts_s):
    times_s = np.arange(0, 5, 0.04)
    come, go = (np.clip((times_s - from_s) / lasts_s, 0, 1) for from_s in (0.0, 2.46))
    x, y = (0.3 * t**3 * (10 - 15 * t + 6 * t**2) for t in (come, go))
    path = np.column_stack([x, y])
    assert times_s[handover(times_s, path, np.array([0.3, 0]), taking=False)] == pytest.approx(
        2.4, abs=0.13
    )
    assert handover(times_s, path, np.array([0.8, 0]), taking=False) is None
