"""A trial's bag, played back through the distance node."""

import contextlib
from pathlib import Path

from gaze_teach_ros import topics
from gaze_teach_ros.bringup import domain
from gaze_teach_ros.bringup.graph import Graph, Process
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.recording.trial_bag import read_trial
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.protocol import PRESETS, load_study


def replay_graph(bag: Path, held: contextlib.ExitStack) -> Graph:
    """With the colours that the trial ran with, and any that its study has been taught since."""
    if not (bag / "metadata.yaml").exists():
        raise GazeTeachError(f"{bag} is no whole bag: give bag:=FOLDER, after `gaze-teach recover`")
    setup = read_trial(bag).setup
    study = setup.study if setup else load_study(PRESETS[0])
    taught = StudyFolder(bag.resolve().parent.parent).taught_appearances()
    parameters = {
        "appearance": study.appearance | taught,
        "effector": setup.effector if setup else "hand",
        "min_coverage": study.min_coverage,
        "replay": True,
    }
    environment = domain.environment(domain.claim(held, domain.ambient_domain()))
    return Graph([Process("distance", "nodes.distance", parameters)], environment)


def player_command(bag: Path, rate: str) -> list[str]:
    """The node's inputs alone: a bag may also hold commands to arms. The node unpauses it."""
    options = ["--rate", rate, "--start-paused", "--disable-keyboard-controls"]
    options += ["--wait-for-all-acked", "2000"]
    inputs = [topics.SCENE, topics.GAZE, topics.EVENT]
    return ["ros2", "bag", "play", str(bag.resolve()), *options, "--topics", *inputs]
