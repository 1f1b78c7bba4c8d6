"""What every eye tracker delivers, named as in `msg/Gaze.msg` and `msg/FrameInfo.msg`."""

from dataclasses import dataclass
from typing import Any

SCENE_FRAME_ID = "scene"


@dataclass(frozen=True)
class GazeSample:
    stamp_ns: int
    x: float
    y: float
    valid: bool
    in_image: bool
    sequence: int
    device_time_ns: int
    pupil_left_mm: float
    pupil_right_mm: float

    def message_fields(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "stamp_ns"}


@dataclass(frozen=True)
class SceneFrame:
    stamp_ns: int
    jpeg: bytes
    sequence: int
    device_time_ns: int
    width: int
    height: int

    def info_fields(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name not in ("stamp_ns", "jpeg")
        }
