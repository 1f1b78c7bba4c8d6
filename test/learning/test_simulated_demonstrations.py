import numpy as np

from gaze_teach_ros import topics
from gaze_teach_ros.annotation.gripper import gripper_marks
from gaze_teach_ros.experiments.simulated_demonstrations import (
    Script,
    load_camera_truth,
    simulate_demonstrations,
)
from gaze_teach_ros.learning.policy_data import load_policy_data
from gaze_teach_ros.learning.policy_settings import load_policy_preset
from gaze_teach_ros.recording.trial_bag import read_trial
from gaze_teach_ros.sim.aloha.cameras import CAMERAS
from gaze_teach_ros.video import decode_jpeg
from support.bags import read_with_rosbags
from support.demonstrations import request


def test_a_simulated_demonstration_is_a_bag_to_train_on_with_a_truth_to_score_by(tmp_path):
    script = Script(hand="right", pick_s=2.6, place_s=3.2)
    assert list(simulate_demonstrations(tmp_path, 1, script)) == [True]
    data = load_policy_data(tmp_path, request("pick"), load_policy_preset("small"), "baseline")
    assert data.description.simulated and data.description.cameras == tuple(CAMERAS)
    episode = data.training.demonstrations[0].episode
    attempt, moved_rad = episode.attempt, np.ptp(episode.states, axis=0)
    assert moved_rad[:7].max() < 0.01 and moved_rad[7:].max() > 0.5
    assert np.median(np.abs(episode.states - episode.actions)) < 0.02
    kinds = [event.kind for event in read_with_rosbags(attempt.bag)[topics.EVENT]]
    assert kinds == ["start", "grasp", "release", "end"]

    marks_ns = gripper_marks(attempt.bag, attempt.start_ns, attempt.end_ns)
    for camera in CAMERAS:
        truth = load_camera_truth(attempt.bag, camera)
        for found_ns in (marks_ns, (attempt.grasp_ns, attempt.release_ns)):
            assert np.abs(np.subtract(found_ns, (truth.grasp_ns, truth.release_ns))).max() < 3e8
        jpegs = dict(read_trial(attempt.bag).pictures(topics.camera(camera)))
        bgr = decode_jpeg(jpegs[truth.stamps_ns[0]]).astype(int)
        fork, cup = (bgr[int(y), int(x)] for x, y in (truth.target[0], truth.destination[0]))
        assert fork[2] > fork[1] + 40 and cup[1] > cup[2] + 20
