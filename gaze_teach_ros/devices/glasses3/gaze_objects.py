"""The JSON gaze object, which is the same in the stream, the API and the SD card's files."""

import math
from typing import Any

from gaze_teach_ros.gaze.samples import GazeSample

SCENE_SIZE_PX = (1920, 1080)

GazeObject = dict[str, Any]


def to_sample(
    gaze: GazeObject, size_px: tuple[int, int], stamp_ns: int, sequence: int, device_time_ns: int
) -> GazeSample:
    """Tracking is lost when the object is empty: there is no validity flag."""
    match gaze.get("gaze2d"):
        case [int() | float() as x, int() | float() as y] if abs(x) < 1e6 and abs(y) < 1e6:
            pass
        case _:
            x = y = math.nan
    return GazeSample(
        stamp_ns,
        x=float(x * size_px[0]),
        y=float(y * size_px[1]),
        valid=not math.isnan(x),
        in_image=0 <= x <= 1 and 0 <= y <= 1,
        sequence=sequence,
        device_time_ns=device_time_ns,
        pupil_left_mm=_pupil_mm(gaze.get("eyeleft")),
        pupil_right_mm=_pupil_mm(gaze.get("eyeright")),
    )


def _pupil_mm(eye: object) -> float:
    match eye:
        case {"pupildiameter": int() | float() as diameter_mm} if 0 < diameter_mm < 100:
            return float(diameter_mm)
    return math.nan
