"""The `glasses` section of a rig file."""

from typing import Literal

from pydantic import Field

from gaze_teach_ros.devices.address import Host
from gaze_teach_ros.yaml_files import Settings

_FOV_DEG = {"glasses3": 92.6, "glasses2": 82.0}


class GlassesSettings(Settings):
    model: Literal["glasses3", "glasses2"] = "glasses3"
    address: Host = ""
    api_port: int = Field(default=80, ge=1, le=65535)
    rtsp_port: int = Field(default=8554, ge=1, le=65535)
    data_port: int = Field(default=49152, ge=1, le=65535)  # a Glasses 2's UDP port
    fov_deg: float | None = Field(default=None, ge=10, le=150)  # the model's own if unset
    start_timeout_s: float = Field(default=5.0, gt=0, le=600)
    backup: bool = True
    audio: bool = False
    jpeg_quality: int = Field(default=85, ge=30, le=100)

    @property
    def scene_fov_deg(self) -> float:
        return self.fov_deg or _FOV_DEG[self.model]

    @property
    def api_url(self) -> str:
        return self.url("ws", self.api_port, "/websocket")

    @property
    def stream_url(self) -> str:
        return self.url("rtsp", self.rtsp_port, "/live/all?gaze-overlay=false")

    def url(self, scheme: str, port: int, path: str) -> str:
        host = f"[{self.address}]" if ":" in self.address else self.address
        return f"{scheme}://{host}:{port}{path}"
