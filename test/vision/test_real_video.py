"""A real robot puts a blue block on a plate (Ctrl-World's example episode)."""

import json

import av
import numpy as np
import pytest
from vision.drawing import jpeg

from gaze_teach_ros.vision.appearance import Appearance, Marker
from gaze_teach_ros.vision.scene import SceneTracker
from gaze_teach_ros.vision.teach import teach_colour

CLICKS = {0: (208, 140), 1: (135, 94), 2: (226, 30)}  # Camera 2 is on the wrist.
TOLERANCE_PX = 0.02 * 320


@pytest.fixture
def episode(data_dir):
    return data_dir / "video/franka_blocks/0001"


def follow_block(episode, camera):
    with av.open(str(episode / f"{camera}.mp4")) as video:
        images = [frame.to_ndarray(format="bgr24") for frame in video.decode(video=0)]
    block = teach_colour(images[0], *CLICKS[camera])
    tracker = SceneTracker({"block": block, "gripper": Appearance(marker=Marker(id=0))}, "gripper")
    seen = [tracker.update(i * 250_000_000, jpeg(image)) for i, image in enumerate(images)]
    return images, np.array([sighting.points["block"] for sighting in seen])


@pytest.mark.parametrize("camera", CLICKS)
def test_one_click_follows_the_block_through_every_frame(episode, camera):
    images, points = follow_block(episode, camera)
    for image, point in zip(images, points, strict=True):
        blue, green, red = image.astype(int).transpose(2, 0, 1)
        bluish = (blue > red + 45) & (blue > green + 25)
        bluish[:, :70] = False  # A blue lamp, which only this reference is spared.
        rows, columns = np.nonzero(bluish)
        assert np.linalg.norm(point - (columns.mean(), rows.mean())) < TOLERANCE_PX


@pytest.mark.parametrize("camera", [0, 1])
def test_the_block_moves_only_while_the_robot_reports_a_grip(episode, camera):
    states = json.loads((episode / "annotation.json").read_text())["states"]
    closure = np.array(states)[:, -1]
    closing = np.argmax(closure > 0)
    opened = closing + np.argmax(closure[closing:] == 0)
    _, points = follow_block(episode, camera)
    assert np.ptp(points[:closing], axis=0).max() < TOLERANCE_PX
    assert np.ptp(points[opened:], axis=0).max() < TOLERANCE_PX
    assert np.linalg.norm(points[opened] - points[closing]) > 3 * TOLERANCE_PX
