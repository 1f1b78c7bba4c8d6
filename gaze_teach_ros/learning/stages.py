"""An entrant's networks, loaded."""

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.checkpoint_header import read_header
from gaze_teach_ros.learning.entrants import descriptions
from gaze_teach_ros.learning.glc.live import LiveGaze
from gaze_teach_ros.learning.glc.predictor import GazePredictor
from gaze_teach_ros.learning.planner import Stage
from gaze_teach_ros.learning.policy_settings import PolicyDescription
from gaze_teach_ros.learning.runtime import load_runtime
from gaze_teach_ros.learning.senses import Senses
from gaze_teach_ros.learning.team import choose_device
from gaze_teach_ros.study.evaluation import Entrant, Model

GazeModels = list[tuple[GazePredictor, PolicyDescription]]


def load_stages(entrant: Entrant, on: str = "cpu", threads: int = 1) -> list[Stage]:
    for stage in entrant.stages:
        _require_unchanged(stage.policy, "policy")
    return [Stage(*load_runtime(stage.policy.path, on, threads)) for stage in entrant.stages]


def load_gaze_models(entrant: Entrant, on: str = "cpu") -> GazeModels:
    """Each with the policy that it serves."""
    models = []
    for stage, about in zip(entrant.stages, descriptions(entrant), strict=True):
        if stage.gaze:
            _require_unchanged(stage.gaze, "gaze")
            predictor = GazePredictor.load(stage.gaze.path)
            predictor.model.to(choose_device(on))
            models.append((predictor.quickened(), about))
    return models


def live_gazes(models: GazeModels, senses: Senses) -> dict[str, LiveGaze]:
    """By phase."""
    return {about.phase: LiveGaze(predictor, about, senses) for predictor, about in models}


def _require_unchanged(model: Model, kind: str) -> None:
    if read_header(model.path, kind)["crc32"] != model.crc32:
        raise GazeTeachError(f"{model.path} has changed: let its training finish, and start again")
