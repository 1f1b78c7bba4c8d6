import shutil

import pytest

from gaze_teach_ros.annotation.propose import ensure_proposals
from support.commands import gaze_teach


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """One disturbed trial in each of a participant's eight blocks, with proposals. Read only."""
    out = tmp_path_factory.mktemp("simulated") / "study"
    size = ("--participants", 1, "--trials", 1, "--width", 480)
    result = gaze_teach("simulate", "--out", out, *size, "--seed", 7, "--disturbed")
    assert "8 SIMULATED trials" in result.stdout, result.stderr
    # Out of reach while the proposals are made.
    (truth := out / "SIM01/simulator_truth").rename(aside := out.parent / "aside")
    ensure_proposals(sorted(out.glob("SIM01/block*")), lambda _: None)
    aside.rename(truth)
    return out


@pytest.fixture
def study(simulated, tmp_path):
    return shutil.copytree(simulated, tmp_path / "study")
