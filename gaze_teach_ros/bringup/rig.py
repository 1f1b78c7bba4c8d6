"""A lab's hardware, as validated from YAML. `config/rig.yaml` lists every setting."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from gaze_teach_ros import yaml_files
from gaze_teach_ros.control.settings import ArmSettings
from gaze_teach_ros.devices.camera import CameraSettings, source_variable
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.devices.pedal import PedalSettings
from gaze_teach_ros.headset.settings import HeadsetSettings
from gaze_teach_ros.recording.recorder import RecorderSettings
from gaze_teach_ros.yaml_files import Settings

CameraName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")]
ALOHA_CAMERAS = {
    name: CameraSettings(topic=f"/{name}/camera/color/image_rect_raw")
    for name in ("cam_high", "cam_low")
}


class Rig(Settings):
    glasses: GlassesSettings = GlassesSettings()
    headset: HeadsetSettings = HeadsetSettings()
    pedal: PedalSettings = PedalSettings()
    arms: ArmSettings = ArmSettings()
    cameras: dict[CameraName, CameraSettings] = Field(default=ALOHA_CAMERAS, max_length=8)
    recorder: RecorderSettings = RecorderSettings()
    discovery: Literal["localhost", "subnet"] = "localhost"

    def public(self) -> dict[str, Any]:
        """What may be stored with every trial."""
        content = self.model_dump(mode="json")
        for name, camera in self.cameras.items():
            content["cameras"][name]["source"] = camera.public_source
        return content

    def without_secrets(self) -> "Rig":
        return Rig.model_validate(self.public())

    def secrets(self) -> dict[str, str]:
        """For the environment, since a command line would show them to every user."""
        return {source_variable(name): each.source for name, each in self.cameras.items()}

    def changed(self, section: str, **values: Any) -> "Rig":
        content = self.model_dump()
        content[section] |= values
        return yaml_files.validate(Rig, content, "")


def load_rig(path: Path | None) -> Rig:
    return yaml_files.validate(Rig, yaml_files.read_mapping(path), path) if path else Rig()
