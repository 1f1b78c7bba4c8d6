"""One drawn trial, with two hands and two look-alike rests, whose every point is known."""

import functools
import math

import numpy as np
import pytest
from vision import drawing
from vision.drawing import BLUE_DEG, GREEN_DEG, SKIN_DEG, YELLOW_DEG, coloured

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.live import LiveDistance
from gaze_teach_ros.vision.appearance import Appearance, Marker

MS = 1_000_000
START_MS, GRASP_MS, RELEASE_MS, END_MS = 200, 900, 1800, 2400
FRAMES_MS = range(0, 2600, 40)
BLOCK, LEFT_REST, RIGHT_REST, IDLE_HAND = (520, 330), (250, 130), (620, 120), (400, 400)
TOLERANCE_PX = 0.02 * drawing.WIDTH

COLOURS = {
    "block": coloured(BLUE_DEG),
    "left_rest": coloured(YELLOW_DEG, side="left"),
    "right_rest": coloured(YELLOW_DEG, side="right"),
    "hand": coloured(SKIN_DEG),
}
MARKERS = {
    name: Appearance(marker=Marker(id=number), side=COLOURS[name].side)
    for name, number in zip(COLOURS, (1, 2, 2, 3), strict=True)
}


def along(t_ms, times_ms, places):
    return np.array([np.interp(t_ms, times_ms, axis) for axis in zip(*places, strict=True)])


def hand_at(t_ms):
    """The right hand does the trial, although the left one starts nearer to the block."""
    home, above = (780, 400), (620, 160)
    return along(t_ms, [300, 800, 1000, 1700, 1900, 2400], [home, BLOCK, BLOCK, above, above, home])


def block_at(t_ms):
    return hand_at(np.clip(t_ms, GRASP_MS, RELEASE_MS))


def gaze_at(t_ms):
    """On the cue while picking, and on the hand while placing."""
    return BLOCK if t_ms < GRASP_MS else tuple(hand_at(t_ms))


@functools.cache
def colour_frame(t_ms):
    image = drawing.table()
    for rest in (LEFT_REST, RIGHT_REST):
        drawing.disc(image, rest, YELLOW_DEG)
    drawing.disc(image, block_at(t_ms), BLUE_DEG)
    drawing.hand(image, np.array(IDLE_HAND), "left")
    return drawing.jpeg(drawing.hand(image, hand_at(t_ms), "right"))


def marker_frame(t_ms):
    """The hand's marker covers the block's for as long as it holds it."""
    image = drawing.table()
    places = (LEFT_REST, RIGHT_REST, IDLE_HAND, block_at(t_ms), hand_at(t_ms))
    for place, number in zip(places, (2, 2, 3, 1, 3), strict=True):
        drawing.marker(image, place, number, side_px=24)
    return drawing.jpeg(image)


def begin(live):
    live.begin_trial(START_MS * MS, "block", "right_rest")


def end(live):
    live.end_trial(END_MS * MS)


ON_TIME = ((START_MS, begin), (END_MS, end))


def run(events=ON_TIME, video_delay_ms=0, frame=colour_frame, gaze=gaze_at, live=None):
    """Deliver frames, gaze and (arrival time, action) events in the order they arrive."""
    live = live or LiveDistance(COLOURS, "hand")
    arrivals = list(events)
    for t in range(0, 2700, 20):
        point = gaze(t)
        sample = (t * MS, *(point or (0, 0)), point is not None)
        arrivals.append((t, lambda live, sample=sample: live.add_gaze(*sample)))
    for t in FRAMES_MS:
        arrivals.append((t + video_delay_ms, lambda live, t=t: live.add_frame(t * MS, frame(t))))
    arrivals.sort(key=lambda arrival: arrival[0])
    return [result for _, action in arrivals for result in action(live) or []] + live.flush()


def outcome(results):
    last = results[-1]
    return last.grasp_ns, last.release_ns, last.pick, last.place


@pytest.fixture(scope="module")
def on_time():
    return run()


def check_against_the_drawing(results):
    assert [result.stamp_ns for result in results] == [t * MS for t in FRAMES_MS]
    for t, result in zip(FRAMES_MS, results, strict=True):
        assert (result.phase == "idle") == (not START_MS <= t <= END_MS)
        if 400 <= t <= END_MS:  # Until a hand sets off, which one is a guess.
            assert math.dist(result.effector, hand_at(t)) < TOLERANCE_PX
            assert math.dist(result.destination, RIGHT_REST) < TOLERANCE_PX
    grasp_ns, release_ns, pick, place = outcome(results)
    assert grasp_ns / MS == pytest.approx(GRASP_MS, abs=100)
    assert release_ns / MS == pytest.approx(RELEASE_MS, abs=100)
    assert (pick.verdict, place.verdict) == ("cue", "effector")
    # The frames from before the right hand set off count with that hand too.
    picking = [t for t in FRAMES_MS if START_MS <= t < grasp_ns / MS]
    to_hand_px = np.mean([math.dist(gaze_at(t), hand_at(t)) for t in picking])
    assert pick.effector_mean_px == pytest.approx(to_hand_px, abs=TOLERANCE_PX)
    assert pick.cue_mean_px < 3


def test_a_trial_found_by_colours(on_time):
    check_against_the_drawing(on_time)
    assert list(dict.fromkeys(r.phase for r in on_time)) == ["idle", "pick", "place", "done"]


def test_a_trial_found_by_markers():
    check_against_the_drawing(run(frame=marker_frame, live=LiveDistance(MARKERS, "hand")))


def test_each_frame_holds_the_distances_between_its_own_points(on_time):
    for result in on_time:
        assert result.gaze == gaze_at(result.stamp_ns // MS)
        if result.phase != "idle":
            cue = result.target if result.phase == "pick" else result.destination
            distances_px = [math.dist(result.gaze, point) for point in (cue, result.effector)]
            assert [result.cue_distance_px, result.effector_distance_px] == pytest.approx(
                distances_px
            )


@pytest.mark.parametrize("video_delay_ms", [500, -300])
def test_video_behind_or_ahead_of_gaze_changes_nothing(on_time, video_delay_ms):
    assert repr(run(video_delay_ms=video_delay_ms)) == repr(on_time)


def test_events_that_come_early_change_nothing(on_time):
    assert repr(run([(-2, begin), (-1, end)])) == repr(on_time)


def test_events_that_come_late_give_the_same_scores(on_time):
    assert outcome(run([(START_MS + 1000, begin), (END_MS + 150, end)])) == outcome(on_time)


def test_a_late_end_takes_back_the_frames_after_it():
    results = run([(START_MS, begin), (1600, lambda live: live.end_trial(400 * MS))])
    assert (results[-1].pick.frames, results[-1].place.frames) == (6, 0)


@pytest.mark.parametrize("arrival_ms", [START_MS, 2500])
def test_the_operators_marks_win_whenever_they_come(arrival_ms):
    def mark(live):
        live.mark_grasp(600 * MS)
        live.mark_release(1000 * MS)
        live.mark_grasp(100 * MS)  # Before the trial.

    grasp_ns, release_ns, pick, place = outcome(run([*ON_TIME, (arrival_ms, mark)]))
    assert (grasp_ns, release_ns, pick.frames, place.frames) == (600 * MS, 1000 * MS, 10, 10)


def test_a_new_trial_ends_one_left_open():
    def second(live):
        live.begin_trial(2400 * MS, "block", "left_rest")

    before, after = run([(START_MS, begin), (300, second)])[59:61]
    assert (before.phase, after.phase, after.pick.frames) == ("done", "pick", 1)
    assert math.dist(after.destination, LEFT_REST) < TOLERANCE_PX


def test_a_bag_played_twice_is_not_counted_twice(on_time):
    live = LiveDistance(COLOURS, "hand")
    run(live=live)
    again = run(live=live)[-1]
    assert (again.pick.frames, again.place.frames) == pytest.approx(
        (on_time[-1].pick.frames, on_time[-1].place.frames), abs=1
    )


def test_damaged_frames_cost_only_themselves(on_time):
    damaged = {480: b"", 520: b"junk", 1400: colour_frame(1400)[:5000]}
    results = run(frame=lambda t: damaged.get(t, colour_frame(t)))
    for t in damaged:
        result = results[FRAMES_MS.index(t)]
        assert (result.target, result.destination, result.effector) == (None, None, None)
        assert math.isnan(result.cue_distance_px)
    assert results[-1].pick.frames == on_time[-1].pick.frames - 2
    assert results[-1].place.frames == on_time[-1].place.frames - 1


def test_a_phase_mostly_without_gaze_is_undetermined():
    last = run(gaze=lambda t: None if 300 < t < 850 else gaze_at(t))[-1]
    assert (last.pick.verdict, last.place.verdict) == ("undetermined", "effector")


def test_new_appearances_wait_for_the_late_frames_of_the_trial_before(on_time):
    def reteach(live):
        live.set_appearances(COLOURS | {"hand": coloured(GREEN_DEG)})
        live.begin_trial(2500 * MS, "block", "left_rest")

    results = run([*ON_TIME, (END_MS + 1, reteach)], video_delay_ms=500)
    assert repr(results[:61]) == repr(on_time[:61])
    assert (results[-1].phase, results[-1].effector) == ("pick", None)


def test_an_object_without_an_appearance_is_named():
    with pytest.raises(GazeTeachError, match=r"'mug' has no appearance.*block, left_rest"):
        LiveDistance(COLOURS, "hand").begin_trial(0, "block", "mug")
