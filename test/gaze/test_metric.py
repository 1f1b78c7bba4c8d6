import doctest
import math
import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_teach_ros.gaze import metric
from gaze_teach_ros.gaze.metric import score_phase

LOST = (math.nan, math.nan)
points = st.tuples(st.integers(-200, 2000), st.integers(-200, 1200))
maybe_points = st.one_of(points, points, points, st.just(LOST))
phases = st.lists(st.tuples(maybe_points, maybe_points, maybe_points), min_size=1, max_size=20)


def test_the_documented_example():
    assert doctest.testmod(metric) == (0, 1)


@given(phases)
def test_the_means_are_over_the_frames_where_all_three_points_are_known(frames):
    score = score_phase(*zip(*frames, strict=True))
    whole = [frame for frame in frames if LOST not in frame]
    assert (score.frames, score.coverage) == (len(whole), len(whole) / len(frames))
    assert (score.verdict == "undetermined") == (2 * len(whole) < len(frames))
    if whole:
        to_cue = statistics.fmean(math.dist(gaze, cue) for gaze, cue, _ in whole)
        to_effector = statistics.fmean(math.dist(gaze, effector) for gaze, _, effector in whole)
        assert score.cue_mean_px == pytest.approx(to_cue)
        assert score.effector_mean_px == pytest.approx(to_effector)
        assert score.margin_px == pytest.approx(to_effector - to_cue, abs=1e-9)


@given(phases, points)
def test_the_verdict_depends_on_neither_origin_nor_resolution(frames, origin):
    paths = np.array(frames, dtype=float).transpose(1, 0, 2)
    assert score_phase(*(2 * (paths - origin))).verdict == score_phase(*paths).verdict


def test_a_tie_does_not_count_for_the_cue():
    assert score_phase([[0, 0]], [[3, 4]], [[5, 0]]).verdict == "effector"


def test_means_decide_and_not_a_majority_of_frames():
    score = score_phase([[0, 0]] * 3, [[1, 0], [1, 0], [90, 0]], [[2, 0]] * 3)
    assert score.verdict == "effector"


def test_the_least_coverage_is_a_setting():
    paths = ([[0, 0], LOST, LOST], [[1, 0]] * 3, [[2, 0]] * 3)
    assert score_phase(*paths).verdict == "undetermined"
    assert score_phase(*paths, min_coverage=0.3).verdict == "cue"


@pytest.mark.parametrize("path", [[], [LOST]])
def test_a_phase_with_nothing_known_is_undetermined(path):
    score = score_phase(path, path, path, min_coverage=0)
    assert (score.verdict, score.frames) == ("undetermined", 0)
    assert math.isnan(score.margin_px)
