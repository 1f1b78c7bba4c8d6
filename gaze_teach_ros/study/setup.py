"""What a trial ran with. It travels in the trial's own events, and so is in its bag."""

from typing import Any

from gaze_teach_ros.study.protocol import Study
from gaze_teach_ros.yaml_files import Settings


class Setup(Settings):
    study: Study  # with the appearances in use at the time
    order: str
    effector: str
    rig: dict[str, Any]
    versions: dict[str, str]
