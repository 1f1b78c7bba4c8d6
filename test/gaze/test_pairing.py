import math

from hypothesis import given
from hypothesis import strategies as st

from gaze_teach_ros.gaze.pairing import GazePairer

MS = 1_000_000


@given(
    st.dictionaries(st.integers(0, 800), st.booleans(), max_size=80),
    st.integers(-400, 2000),
    st.sampled_from([20, 40]),
)
def test_pairs_match_a_plain_search_whichever_stream_is_late(validity, video_delay_ms, frame_ms):
    frames_ms = range(0, 800, frame_ms)
    arrivals = [(t + video_delay_ms, "frame", t) for t in frames_ms]
    arrivals += [(t, "gaze", t) for t in validity]
    pairer, pairs = GazePairer(), []
    for _, kind, t in sorted(arrivals):
        if kind == "frame":
            pairs += pairer.add_frame(t * MS, t)
        else:
            pairs += pairer.add_gaze(t * MS, t, 0.0, validity[t])
    pairs += pairer.flush()

    expected = []
    for frame in frames_ms:
        near = [t for t in sorted(validity) if validity[t] and abs(t - frame) <= frame_ms / 2]
        best = min(near, key=lambda t, frame=frame: abs(t - frame), default=None)
        expected.append((frame, None if best is None else (best, 0.0)))
    assert pairs == expected


def test_a_frame_waits_only_until_no_later_sample_could_be_nearer():
    pairer = GazePairer()
    pairer.add_frame(0, "first")
    pairer.add_frame(40 * MS, "second")
    assert pairer.add_gaze(35 * MS, 1, 1, True) == [("first", None)]
    assert pairer.add_gaze(42 * MS, 2, 2, True) == [("second", (2, 2))]


def test_frames_go_on_without_gaze_after_half_a_second():
    pairer = GazePairer()
    pairs = [pair for t in range(0, 601, 40) for pair in pairer.add_frame(t * MS, t)]
    assert pairs == [(0, None), (40, None), (80, None)]


def test_a_sample_that_is_no_number_is_lost_whatever_its_flag():
    pairer = GazePairer()
    pairer.add_gaze(0, math.nan, 5, True)
    pairer.add_gaze(40 * MS, -30, 5, True)
    pairs = pairer.add_frame(0, 0) + pairer.add_frame(40 * MS, 1)
    assert pairs == [(0, None), (1, (-30, 5))]


def test_frames_do_not_pile_up_when_stamps_stand_still():
    pairer = GazePairer()
    assert sum(len(pairer.add_frame(0, i)) for i in range(1000)) > 400
