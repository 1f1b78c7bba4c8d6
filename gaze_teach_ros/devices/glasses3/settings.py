"""The `glasses` section of a rig file."""

import re

from pydantic import Field, field_validator

from gaze_teach_ros.yaml_files import Settings


class GlassesSettings(Settings):
    address: str = ""
    api_port: int = Field(default=80, ge=1, le=65535)
    rtsp_port: int = Field(default=8554, ge=1, le=65535)
    start_timeout_s: float = Field(default=5.0, gt=0, le=600)
    backup: bool = True
    audio: bool = False
    jpeg_quality: int = Field(default=85, ge=30, le=100)

    @field_validator("address")
    @classmethod
    def _bare_host(cls, typed: str) -> str:
        address = typed.strip().removeprefix("http://").rstrip("/").strip("[]")
        if not re.fullmatch(r"[\w.-]*|[0-9a-fA-F]*(:[0-9a-fA-F]*){2,}", address, re.ASCII):
            raise ValueError(f"{typed!r} must be an IP address or a host name, with no port")
        return address

    def url(self, scheme: str, port: int, path: str) -> str:
        host = f"[{self.address}]" if ":" in self.address else self.address
        return f"{scheme}://{host}:{port}{path}"
