import math
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.experiments.accuracy import PAPER_TRIALS
from gaze_teach_ros.sim.wearer import SceneRenderer, Wearer

SIZE = (960, 540)
DEGREE_PX = 8.0  # At the centre of the Glasses 3 image, at this size.


def performed(seed, trial=PAPER_TRIALS[0], **options):
    wearer = Wearer(seed, **options)
    start_s = wearer.prepare(0.0, *trial)
    return wearer, start_s, wearer.perform(start_s)


def test_a_seed_fixes_everything_in_whatever_order_it_is_read():
    times_s = np.arange(0, 4, 0.1).tolist()

    def story(seed, order):
        wearer = performed(seed)[0]
        return {t: (wearer.gaze(t), wearer.truth(t, *SIZE)) for t in order}

    assert story(1, times_s) == story(1, times_s[::-1]) != story(2, times_s)


def test_a_new_instruction_does_not_change_the_past():
    wearer, _, timeline = performed(1)
    before = wearer.truth(timeline.grasp_s, *SIZE), wearer.gaze(timeline.grasp_s)
    wearer.perform(wearer.prepare(timeline.end_s, *PAPER_TRIALS[1]))
    assert (wearer.truth(timeline.grasp_s, *SIZE), wearer.gaze(timeline.grasp_s)) == before


@settings(max_examples=20)
@given(st.integers(0, 99), st.sampled_from(PAPER_TRIALS))
def test_the_hand_carries_the_target_smoothly_to_the_destination(seed, trial):
    wearer, start_s, timeline = performed(seed, trial)
    assert start_s < timeline.grasp_s < timeline.release_s < timeline.end_s
    motion = wearer.motion(start_s)
    for t in np.linspace(timeline.grasp_s, timeline.release_s, 5):
        assert motion.effector(t) == pytest.approx(motion.grasped_point(t), abs=1e-6)
    left_at = motion.grasped_point(timeline.end_s)
    assert math.dist(left_at[:2], motion.layout[trial[1]].position[:2]) < 0.07
    assert math.dist(left_at, motion.effector(timeline.end_s)) > 0.05
    path = [motion.effector(t) for t in np.arange(start_s, timeline.end_s, 0.02)]
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() / 0.02 < 2.5  # m/s


@pytest.mark.parametrize(
    ("device", "table_9_s"), [("wearable", (0.9, 1.3)), ("leader_follower", (5.2, 6.3))]
)
def test_phases_last_as_long_as_in_the_paper(device, table_9_s):
    trials = [performed(seed, device=device) for seed in range(12)]
    lengths_s = [(t.grasp_s - start_s, t.release_s - t.grasp_s) for _, start_s, t in trials]
    assert np.mean(lengths_s, axis=0) == pytest.approx(table_9_s, rel=0.1)


def test_harder_devices_draw_the_eyes_to_the_hand_and_instructions_draw_them_away():
    def share_on_hand(**options):
        nearer = []
        for seed in range(20):
            wearer, _, timeline = performed(seed, **options)
            for t in np.linspace(timeline.grasp_s, timeline.release_s, 12)[2:8]:
                truth = wearer.truth(t, *SIZE)
                to_hand_px = math.dist(truth.gaze, truth.effector)
                nearer.append(to_hand_px < math.dist(truth.gaze, truth.destination))
        return np.mean(nearer)

    hard = share_on_hand(device="leader_follower")
    assert hard > share_on_hand() + 0.15
    assert hard > share_on_hand(device="leader_follower", instructed=True) + 0.15


def test_the_tracker_blinks_loses_an_eye_and_errs_like_a_real_one():
    wearer, times_s = Wearer(3), np.arange(0, 40, 0.02).tolist()
    seen = {t: reading for t in times_s if (reading := wearer.gaze(t))}
    assert 0.01 < 1 - len(seen) / len(times_s) < 0.12
    assert any(None in (r.pupil_left_mm, r.pupil_right_mm) for r in seen.values())
    gaze_px = np.array([(r.x, r.y) for r in seen.values()]) * SIZE
    errors_px = np.linalg.norm(gaze_px - [wearer.truth(t, *SIZE).gaze for t in seen], axis=1)
    assert 0.2 < np.median(errors_px) / DEGREE_PX < 1.5
    speeds_deg_s = np.linalg.norm(np.diff(gaze_px, axis=0), axis=1) / DEGREE_PX / 0.02
    assert np.median(speeds_deg_s) < 40  # Fixations,
    assert speeds_deg_s.max() > 300  # and saccades.


@pytest.mark.parametrize("size", [SIZE, (640, 480)])
def test_the_truth_is_where_mujoco_draws_things(size):
    wearer, start_s, timeline = performed(4, ("blue_spoon", "green_cup"))
    with closing(SceneRenderer(wearer, *size)) as renderer:
        image, visible = renderer.render(start_s), renderer.visible(start_s)
        assert (renderer.render(timeline.grasp_s) != image).any()
        assert (renderer.render(start_s) == image).all()
    assert image.shape == (size[1], size[0], 3)
    assert visible.target and visible.destination and visible.effector
    truth = wearer.truth(start_s, *size)
    for (x, y), channel in ((truth.target, 2), (truth.destination, 1)):
        pixel = image[int(y), int(x)].astype(int)
        assert pixel[channel] > 1.3 * np.delete(pixel, channel).max()


def test_what_the_wearer_cannot_do_is_refused():
    with pytest.raises(GazeTeachError, match="no device 'joystick'"):
        Wearer(0, device="joystick")
    with pytest.raises(GazeTeachError, match="cannot move 'green_cup'"):
        Wearer(0).prepare(0.0, "green_cup", "left_rest")
    with pytest.raises(GazeTeachError, match="has done this trial"):
        performed(0)[0].perform(9.0)
