import io

import cv2
import h5py
import numpy as np
import pytest
from PIL import Image

from support.bags import read_with_rosbags, stamp
from support.commands import gaze_teach, one_line

STEPS = 5
RED_ON_THE_LEFT = np.zeros((48, 64, 3), np.uint8)
RED_ON_THE_LEFT[:, :32] = (220, 30, 10)
QPOS = np.linspace(0, 1, STEPS * 14, dtype=np.float32).reshape(STEPS, 14)


def write_episode(path, compress):
    """As ALOHA's recorder does."""
    with h5py.File(path, "w") as file:
        file.attrs.update(sim=False, compress=compress)
        file["action"] = QPOS + 0.1
        for name in ("qpos", "qvel", "effort"):
            file[f"observations/{name}"] = QPOS
        frame = RED_ON_THE_LEFT
        if compress:
            jpeg = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 50])[1].ravel()
            file["compress_len"] = np.full((1, STEPS), len(jpeg), np.float32)
            frame = np.pad(jpeg, (0, 300))
        file["observations/images/cam_high"] = np.stack([frame] * STEPS)


@pytest.mark.parametrize("compress", [False, True])
def test_an_episode_keeps_its_colours_and_its_numbers(tmp_path, compress):
    write_episode(tmp_path / "episode_0.hdf5", compress)
    result = gaze_teach("import", "aloha", tmp_path, "--out", tmp_path / "out")
    assert "5 steps" in result.stdout, result.stderr
    bag = read_with_rosbags(tmp_path / "out/episode_0")
    frames = bag["/camera/cam_high/image/compressed"]
    picture = Image.open(io.BytesIO(frames[-1].data.tobytes()))
    assert picture.getpixel((10, 20)) == pytest.approx((220, 30, 10), abs=8)
    assert set(np.diff(list(map(stamp, frames)))) == {20_000_000}
    state, action = bag["/follower_right/joint_states"][-1], bag["/arms/right/action"][-1]
    assert state.position == pytest.approx([*QPOS[-1, 7:13], 1.6214])
    assert [*action.joints, action.opening] == pytest.approx([*QPOS[-1, 7:13] + 0.1, 1.0])


@pytest.mark.parametrize("damage", ["cut", "no action", "bad frame"])
def test_a_damaged_episode_gets_one_line_and_no_bag(tmp_path, damage):
    path = tmp_path / "episode_0.hdf5"
    write_episode(path, compress=True)
    with h5py.File(path, "a") as file:
        if damage == "no action":
            del file["action"]
        file["observations/images/cam_high"][3] = 0
    if damage == "cut":
        path.write_bytes(path.read_bytes()[:3000])
    assert "episode_0.hdf5" in one_line(
        gaze_teach("import", "aloha", path, "--out", tmp_path / "o")
    )
    assert not list(tmp_path.glob("o/*"))
