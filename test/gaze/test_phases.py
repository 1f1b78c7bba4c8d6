import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_teach_ros.gaze.phases import find_grasp, find_release, phase_at

T_S = np.arange(0, 2, 0.04)
STAMPS_NS = np.rint(T_S * 1e9).astype(np.int64)
STAYING = np.zeros((len(T_S), 2))


def visit(arrive_s=0.8, leave_s=1.0, angle_rad=0.0, miss=0.0):
    """A hand that comes in a straight line, waits and goes on; and a thing that it takes along."""
    direction = np.array([np.cos(angle_rad), np.sin(angle_rad)])
    coming, going = np.minimum(T_S - arrive_s, 0), np.maximum(T_S - leave_s, 0)
    taken = 0.4 * going[:, None] * direction
    return 0.4 * coming[:, None] * direction + taken + miss, taken


@given(st.floats(0.4, 0.9), st.floats(0.2, 0.5), st.floats(0, 6.28), st.integers(0, 1000))
def test_both_marks_fall_in_the_pause_despite_jitter(arrive_s, pause_s, angle_rad, seed):
    hand, taken = visit(arrive_s, arrive_s + pause_s, angle_rad)
    hand += np.random.default_rng(seed).normal(0, 0.001, hand.shape)
    for mark in (find_grasp(STAMPS_NS, hand, taken), find_release(STAMPS_NS, hand, STAYING)):
        assert arrive_s <= mark.stamp_ns / 1e9 <= arrive_s + pause_s
        assert mark.certain


def test_a_touch_that_leaves_the_target_is_no_grasp():
    assert find_grasp(STAMPS_NS, visit()[0], STAYING) is None


def test_a_pause_that_keeps_the_target_is_no_release():
    assert find_release(STAMPS_NS, *visit()) is None


def test_passing_over_the_destination_is_no_release():
    assert find_release(STAMPS_NS, visit(leave_s=0.8)[0], STAYING) is None


def test_hovering_before_setting_down_is_not_the_release():
    x = np.interp(T_S, [0, 0.4, 0.8, 0.95, 1.3, 2], [-0.2, -0.05, -0.05, 0, 0.005, 0.3])
    release = find_release(STAMPS_NS, np.column_stack([x, 0 * x]), STAYING)
    assert 0.95 <= release.stamp_ns / 1e9 <= 1.3


def test_a_pause_elsewhere_is_no_grasp():
    assert find_grasp(STAMPS_NS, *visit(miss=0.1)) is None


def test_a_target_that_vanishes_into_the_destination_is_released():
    assert find_release(STAMPS_NS, visit()[0], STAYING * np.nan) is not None


def test_a_grasp_shows_only_once_the_hand_leaves_and_is_certain_later():
    hand, taken = visit()

    def by(t_s):
        return find_grasp(*(path[t_s >= T_S] for path in (STAMPS_NS, hand, taken)))

    assert by(1.0) is None
    assert not by(1.15).certain
    assert by(1.4).certain


@pytest.mark.parametrize(
    ("stamp_ns", "grasp_ns", "release_ns", "phase"),
    [(9, None, None, "pick"), (4, 5, 8, "pick"), (5, 5, 8, "place"), (8, 5, 8, "done")],
)
def test_a_mark_begins_its_phase(stamp_ns, grasp_ns, release_ns, phase):
    assert phase_at(stamp_ns, grasp_ns, release_ns) == phase
