"""The `glasses` section of a rig file."""

from pydantic import Field

from gaze_teach_ros.devices.address import Host
from gaze_teach_ros.yaml_files import Settings


class GlassesSettings(Settings):
    address: Host = ""
    api_port: int = Field(default=80, ge=1, le=65535)
    rtsp_port: int = Field(default=8554, ge=1, le=65535)
    start_timeout_s: float = Field(default=5.0, gt=0, le=600)
    backup: bool = True
    audio: bool = False
    jpeg_quality: int = Field(default=85, ge=30, le=100)

    def url(self, scheme: str, port: int, path: str) -> str:
        host = f"[{self.address}]" if ":" in self.address else self.address
        return f"{scheme}://{host}:{port}{path}"
