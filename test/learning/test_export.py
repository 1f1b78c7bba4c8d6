import json
import subprocess

import av
import cv2
import h5py
import numpy as np
import pandas as pd
import pytest
from baselines import lerobot_policy

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.export import export_demonstrations
from gaze_teach_ros.recording.import_aloha import import_episode
from support import demonstrations as demo
from support.commands import GAZE_TEACH, one_line

LOW = "observation.images.cam_low"


def without_torch(*arguments):
    program = "import sys; sys.modules['torch'] = None; " + GAZE_TEACH[-1]
    command = [*GAZE_TEACH[:-1], program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    home = tmp_path_factory.mktemp("study") / "P01"
    demo.record_attempt(home, 1)
    demo.record_attempt(home, 2, ending=("saved", "failure"))
    demo.record_attempt(home, 3, about={"target": "blue_spoon"})
    return home.parent


@pytest.fixture(scope="module")
def dataset(study, tmp_path_factory):
    out = tmp_path_factory.mktemp("dataset")
    result = without_torch("export", study, "--out", out)
    assert "2 episodes (left out: 1 failed)" in result.stdout, result.stderr
    return out


def test_aloha_files_read_as_alohas_and_import_again(study, tmp_path):
    export_demonstrations(study, tmp_path / "first", "aloha", demo.request())
    import_episode(tmp_path / "first/episode_1.hdf5", tmp_path / "bags/again", demo.GRIPPER)
    export_demonstrations(tmp_path / "bags", tmp_path / "second", "aloha", demo.request())
    for path in (tmp_path / "first/episode_1.hdf5", tmp_path / "second/episode_0.hdf5"):
        with h5py.File(path) as file:
            assert file.attrs["compress"] and file["action"].shape == (101, 14)
            assert file["observations/qvel"][50].tolist() == [*range(7)] * 2
            for step in (0, 33, 100):
                told = demo.left_arm(step / 50 + demo.LEAD_S)
                assert file["action"][step, :7] == pytest.approx(told, abs=1e-5)
                state = file["observations/qpos"][step, :7]
                assert state == pytest.approx(demo.left_arm(step / 50), abs=1e-5)
                jpeg = file["observations/images/cam_low"][
                    step, : int(file["compress_len"][1, step])
                ]
                rgb = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
                assert demo.time_shown_s(rgb) == pytest.approx(step / 50, abs=0.04)


def test_a_lerobot_datasets_parts_agree(dataset):
    information = json.loads((dataset / "meta/info.json").read_text())
    rows = pd.read_parquet(dataset / "data/chunk-000")
    assert (information["fps"], information["total_frames"]) == (25, 102)
    assert rows["index"].tolist() == list(range(102))
    told = [demo.left_arm(t_s + demo.LEAD_S) for t_s in rows.timestamp]
    np.testing.assert_allclose(np.stack(rows.action)[:, :7], told, atol=1e-5)
    statistics = json.loads((dataset / "meta/stats.json").read_text())
    assert statistics["action"]["mean"][:7] == pytest.approx(np.mean(told, axis=0), abs=1e-5)
    assert 255 * np.ravel(statistics[LOW]["mean"]) == pytest.approx([120, 90, demo.BLUE], abs=3)
    video = information["video_path"].format(video_key=LOW, chunk_index=0, file_index=1)
    with av.open(dataset / video) as container:
        frames = [(f.time, f.to_ndarray(format="rgb24")) for f in container.decode(video=0)]
    assert [t_s for t_s, _ in frames] == pytest.approx(rows.timestamp[51:].tolist())
    assert max(abs(demo.time_shown_s(rgb) - t_s) for t_s, rgb in frames) < 0.06


@pytest.mark.skipif(not lerobot_policy.find_lerobot(), reason=lerobot_policy.MISSING)
def test_lerobot_itself_opens_the_dataset(dataset):
    from lerobot.datasets.lerobot_dataset import LeRobotDataset

    moments = {"action": [0, 0.04], LOW: [-0.4, 0]}
    opened = LeRobotDataset("local/test", dataset, delta_timestamps=moments, video_backend="pyav")
    assert (opened.num_episodes, len(opened), opened.fps) == (2, 102, 25)
    item = opened[51 + 30]
    assert item["task"] == "Move the blue spoon to the green cup."
    assert item["action"][1, :7].tolist() == pytest.approx(demo.left_arm(1.29), abs=1e-5)
    shown_s = [demo.time_shown_s(255 * image.permute(1, 2, 0)) for image in item[LOW]]
    assert shown_s == pytest.approx([0.8, 1.2], abs=0.06)
    assert opened[101]["action_is_pad"].tolist() == [False, True]


def test_training_says_how_to_get_torch(study):
    assert "[learn]" in one_line(without_torch("train-policy", study, "--out", "p.safetensors"))


def test_an_export_overwrites_nothing_and_leaves_no_half(study, dataset, tmp_path):
    assert "is kept" in one_line(without_torch("export", study, "--out", dataset))
    demo.record_attempt(tmp_path / "P01", 1, hole_s=(1, 1.5))
    with pytest.raises(GazeTeachError, match="gap"):
        export_demonstrations(tmp_path, tmp_path / "out", "lerobot", demo.request())
    assert [path.name for path in tmp_path.iterdir()] == ["P01"]
