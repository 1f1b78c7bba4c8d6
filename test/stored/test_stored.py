"""What each format version wrote must open whole. The archives are never made again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from gaze_teach_ros.cli.main import app
from gaze_teach_ros.learning.episodes import find_demonstrations, resample
from gaze_teach_ros.learning.gaze_labels import load_labels
from gaze_teach_ros.recording.trial_bag import TrialBag
from support import demonstrations as demo

pytestmark = pytest.mark.filterwarnings("ignore:Python 3.14 will:DeprecationWarning")


@pytest.fixture(
    scope="module",
    params=sorted(Path(__file__).parent.glob("*.tar.xz")),
    ids=lambda path: path.name,
)
def stored(request, tmp_path_factory):
    shutil.unpack_archive(request.param, folder := tmp_path_factory.mktemp("stored"))
    return folder


def test_a_study_and_an_evaluation_give_their_report(stored):
    words = ["report", stored / "study", "--evaluation", stored / "evaluation"]
    assert CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).exit_code == 0
    report = stored / "study/report"
    page = (report / "report.html").read_text()
    assert "dropped it" in page and "Success by policy" in page
    for name, column, wanted in (
        ("gaze_phases", "verdict", ["cue", "cue", "effector", "cue"]),
        ("trials", "attempt", [2, 1]),
        ("gaze_checks", "accuracy_deg", [0.8]),
        ("workload_cells", "mean", [35]),
        ("success", "trials", [2, 2]),
    ):
        assert list(pd.read_csv(report / f"{name}.csv")[column]) == wanted


def test_demonstrations_and_their_labels_read_back(stored):
    found, request = find_demonstrations(stored / "demonstrations", demo.request("pick"))
    attempt = found.attempts[1]
    pictures = TrialBag(attempt.bag).pictures("/camera/cam_low/image/compressed")
    episode = resample(attempt, request, [np.sort([ns for ns, _ in pictures])], 10, 0)
    times_s = (episode.stamps_ns - demo.ZERO_NS) / 1e9
    assert len(times_s) >= 8
    assert np.allclose(episode.states, list(map(demo.left_arm, times_s)), atol=1e-4)
    assert load_labels(attempt.bag, "cam_low", "pick").points.tolist() == [[15.5, 35.5]]


def test_checkpoints_give_the_same_answers(stored):
    pytest.importorskip("torch", reason="needs the learn extra")
    from gaze_teach_ros.learning.glc.predictor import GazePredictor
    from gaze_teach_ros.learning.runtime import load_runtime

    expected = json.loads((stored / "expected.json").read_text())
    picture = (np.arange(32 * 32 * 3) * 7 % 256).astype("u1").reshape(32, 32, 3)
    runtime, _ = load_runtime(stored / "policy.safetensors")
    seen, noise = runtime.see(picture[None, :24]), np.linspace(-1, 1, 56).reshape(8, 7)
    actions = runtime.plan(seen[None], np.full((1, 7), 0.2), noise)
    assert np.allclose(actions, expected["actions"], atol=1e-4)
    clip = np.array([[picture, picture[::-1]]])
    found = GazePredictor.load(stored / "gaze.safetensors").predict(clip, (32, 32))
    assert np.allclose(found.heat_maps, expected["heat_maps"], rtol=1e-4)
