"""The `headset` section of a rig file."""

from pathlib import Path

from pydantic import Field

from gaze_teach_ros.devices.address import Host
from gaze_teach_ros.headset.link import PORT
from gaze_teach_ros.yaml_files import Settings

FRONT_CAMERA = "front"


class ViewSettings(Settings):
    camera: str  # one of the rig's cameras, or the headset's own
    fov_deg: float | None = Field(default=None, ge=10, le=150)  # the camera's own if unset


class HeadsetSettings(Settings):
    address: Host = ""
    port: int = Field(default=PORT, ge=1, le=65535)
    secret_file: Path | None = None
    start_timeout_s: float = Field(default=5.0, gt=0, le=600)
    distance_m: float = Field(default=2.0, ge=0.3, le=20)
    stall_s: float = Field(default=0.5, ge=0.1, le=5)
    jpeg_quality: int = Field(default=85, ge=30, le=100)
    ego: ViewSettings = ViewSettings(camera=FRONT_CAMERA)
    top_down: ViewSettings = ViewSettings(camera="cam_high")

    def view(self, name: str) -> ViewSettings:
        return self.top_down if name == "top_down" else self.ego
