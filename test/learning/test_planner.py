"""What a policy is given on the robot, and when."""

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the learn extra")

from gaze_teach_ros import topics
from gaze_teach_ros.control.chunks import values_of
from gaze_teach_ros.control.readings import parse_reading
from gaze_teach_ros.learning.gaze_labels import GazeLabels, save_labels
from gaze_teach_ros.learning.planner import Planner, Stage
from gaze_teach_ros.learning.policy_data import load_policy_data
from gaze_teach_ros.learning.policy_settings import load_policy_preset
from gaze_teach_ros.learning.recipes import View
from gaze_teach_ros.learning.senses import Senses
from gaze_teach_ros.learning.windows import PolicyWindows
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.reader import read_bag
from gaze_teach_ros.video import encode_jpeg
from support import demonstrations as demo
from support.untrained import describe

JPEG = encode_jpeg(np.zeros((240, 320, 3), np.uint8))
MS = 10**6


class Spy:
    """A runtime that notes what it is given, and closes the gripper from its `closes`-th plan."""

    def __init__(self, closes=99):
        self.images, self.states, self._closes = [], [], closes

    def see(self, images):
        self.images.append(images)
        return np.zeros(3, np.float32)

    def plan(self, seen, states, noise):
        self.states.append(states)
        return np.full_like(noise, 0.8 * (len(self.states) < self._closes))


@pytest.mark.parametrize("recipe", ["baseline", "focus"])
def test_observations_are_the_very_ones_of_training(tmp_path, recipe):
    bag = demo.record_attempt(tmp_path / "P01", 1)
    records = [(t, messages.stamp_ns(d), messages.decode(t, d)) for t, _, d in read_bag(bag)]
    for camera in demo.CAMERAS:
        stamps_ns = np.sort([ns for topic, ns, _ in records if topic == topics.camera(camera)])
        points = np.tile([15.5, 35.5], (len(stamps_ns), 1))
        save_labels(bag, camera, "whole", GazeLabels(stamps_ns, points, (64, 48)))
    preset = load_policy_preset("paper")
    data = load_policy_data(tmp_path, demo.request(), preset, recipe)
    windows = PolicyWindows(data.training.demonstrations, View(recipe, preset), None)
    wanted = windows.sample(5, np.random.default_rng(0))
    newest_ns = int(data.training.demonstrations[0].episode.stamps_ns[5])

    senses, spy = Senses(), Spy()
    for topic, stamp_ns, message in records:  # late and out of order, as they arrived
        side = "left" if "left" in topic else "right"
        if topic.endswith("joint_states"):
            if reading := parse_reading(stamp_ns, message.name, message.position):
                senses.arms[side].add(stamp_ns, values_of(reading.joints, demo.GRIPPER))
        elif topic.startswith("/camera") and ("low" in topic or stamp_ns <= newest_ns + 20 * MS):
            senses.add_jpeg(topic.split("/")[2], stamp_ns, message.data.tobytes())
    gaze_at = lambda *_: np.array([0.25, 0.75])  # noqa: E731
    planner = Planner([Stage(spy, data.description)], senses, gaze_at, 1.0, 0)
    planner._due_ns = newest_ns  # as after an earlier chunk
    assert planner.step().start_ns == newest_ns
    assert np.array_equal(spy.images, wanted["images"])
    assert np.allclose(spy.states[0], wanted["states"], atol=1e-6)
    assert demo.time_shown_s(spy.images[1][0][-40:, 60:80]) > demo.time_shown_s(
        spy.images[0][0][-40:, 60:80]
    )


def run(stages, ticks_ms):
    """For each tick, the chunk and how many pictures had been encoded by then."""
    senses = Senses()
    planner = Planner(stages, senses, None, 0.25, 0)
    for now_ms in ticks_ms:
        senses.add_jpeg("cam_low", now_ms * MS, JPEG)
        senses.arms["left"].add(now_ms * MS, np.zeros(7))
        yield now_ms, planner.step(), len(stages[0].runtime.images)


def test_chunks_keep_their_pace_encode_ahead_and_skip_what_was_missed():
    ticks_ms = [*range(1000, 2000, 20), *range(5000, 5100, 20)]
    steps = list(run([Stage(Spy(), describe("paper"))], ticks_ms))
    chunks = [chunk for _, chunk, _ in steps if chunk]
    assert [chunk.start_ns // MS for chunk in chunks] == [1000, 1800, 5000]
    assert chunks[0].end_ns // MS == 2100  # the patience past the next, in whole steps
    assert {now_ms: seen for now_ms, _, seen in steps if now_ms in (1680, 1700)} == {
        1680: 2,
        1700: 3,
    }


def test_a_pick_hands_over_once_it_has_opened_and_closed():
    for closes, picks in ((3, 3), (1, 5)):  # a gripper that starts closed has grasped nothing
        stages = [
            Stage(Spy(closes), describe("paper")),
            Stage(Spy(), describe("paper", phase="place")),
        ]
        list(run(stages, range(1000, 4300, 20)))
        assert [len(stage.runtime.states) for stage in stages] == [picks, 5 - picks]


def test_a_camera_of_another_shape_is_named():
    senses = Senses()
    senses.add_jpeg("cam_low", 1, JPEG)
    assert senses.misfit(["cam_low"], [(640, 480)]) == ""
    assert "gives 320x240, and the policy learnt from 848x480" in senses.misfit(
        ["cam_low"], [(848, 480)]
    )
