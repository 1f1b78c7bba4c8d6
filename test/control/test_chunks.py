"""The schedule that turns chunks of actions into a target for every tick."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_teach_ros.control.chunks import ActionSchedule, Chunk
from gaze_teach_ros.errors import GazeTeachError

MS = 10**6
ZERO = 1_767_258_000_000 * MS


def ramp(start_ms, first=0.0, steps=15):
    """It rises by one a second."""
    return Chunk(
        ZERO + start_ms * MS, 100 * MS, first + np.arange(steps)[:, None] / 10 * np.ones(7)
    )


def schedule():
    return ActionSchedule(np.zeros(7), ZERO, 1000 * MS)


def test_an_action_is_played_at_its_own_time_however_late_its_chunk_came():
    for late_ms in (0, 130, 470):
        played = schedule()
        assert played.add(ramp(0), ZERO + late_ms * MS)
        assert played.at(ZERO + 750 * MS) == pytest.approx(np.full(7, 0.75))


def test_the_arms_stand_until_the_first_chunk_and_are_left_alone_after_the_last():
    played = schedule()
    assert not played.at(ZERO + 999 * MS).any()
    assert played.at(ZERO + 1001 * MS) is None
    played.add(ramp(900), ZERO + 950 * MS)
    assert played.at(ZERO + 2300 * MS) is not None
    assert played.at(ZERO + 2301 * MS) is None
    assert played.at(ZERO + 500 * MS) is None  # the clock was set back


def test_stale_overtaken_and_postdated_chunks_are_dropped():
    played = schedule()
    assert not played.add(ramp(-2000, 5), ZERO)
    assert not played.add(ramp(5000, 5), ZERO)
    assert played.add(ramp(100), ZERO + 200 * MS)
    assert not played.add(ramp(50, 5), ZERO + 210 * MS)
    assert played.at(ZERO + 600 * MS) == pytest.approx(np.full(7, 0.5))


@pytest.mark.parametrize(
    "actions", [np.full((9, 7), np.nan), np.full((9, 7), np.inf), np.ones((9, 14)), np.ones((1, 7))]
)
def test_what_is_no_run_of_actions_is_refused_and_changes_nothing(actions):
    played = schedule()
    with pytest.raises(GazeTeachError, match="policy's actions"):
        played.add(Chunk(ZERO, 100 * MS, actions), ZERO)
    assert not played.at(ZERO + 500 * MS).any()


@given(st.lists(st.tuples(st.integers(1, 40), st.floats(-1, 1)), min_size=1, max_size=8))
def test_targets_never_jump_nor_leave_what_the_chunks_span(arrivals):
    played, now_ms, targets = schedule(), 0, [0.0]
    for ticks, level in arrivals:
        flat = Chunk(ZERO + (now_ms - 50) * MS, 100 * MS, np.full((15, 7), level))
        assert played.add(flat, ZERO + now_ms * MS)
        for _ in range(ticks):
            targets.append(played.at(ZERO + now_ms * MS)[0])
            now_ms += 20
    levels = [0, *(level for _, level in arrivals)]
    assert min(levels) - 1e-9 <= min(targets) <= max(targets) <= max(levels) + 1e-9
    # With no blending a step could be the whole spread.
    assert np.abs(np.diff(targets)).max() <= 0.3 * np.ptp(levels) + 1e-9
