"""A lab's hardware, as validated from YAML. `config/rig.yaml` lists every setting."""

from pathlib import Path
from typing import Any, Literal

from gaze_teach_ros import yaml_files
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.devices.pedal import PedalSettings
from gaze_teach_ros.recording.recorder import RecorderSettings
from gaze_teach_ros.yaml_files import Settings


class Rig(Settings):
    glasses: GlassesSettings = GlassesSettings()
    pedal: PedalSettings = PedalSettings()
    recorder: RecorderSettings = RecorderSettings()
    discovery: Literal["localhost", "subnet"] = "localhost"

    def changed(self, section: str, **values: Any) -> "Rig":
        content = self.model_dump()
        content[section] |= values
        return yaml_files.validate(Rig, content, "")


def load_rig(path: Path | None) -> Rig:
    return yaml_files.validate(Rig, yaml_files.read_mapping(path), path) if path else Rig()
