"""What the bridge needs of a headset. SteamVR and SRanipal provide it, as does the simulator."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from gaze_teach_ros.headset.geometry import Placement
from gaze_teach_ros.vision.jpeg import Image


@dataclass(frozen=True)
class CameraFrame:
    bgr: Image
    sequence: int
    age_ns: int  # since its exposure; 0 if the camera does not say
    fov_deg: float | None


class Display(Protocol):
    """Used from one thread."""

    def show(self, bgr: Image, placement: Placement) -> None: ...

    def hide(self) -> None: ...

    def is_quitting(self) -> bool: ...


class FrontCamera(Protocol):
    def read(self) -> CameraFrame | None:
        """The next frame, if one has come. Starts the camera; raises GazeTeachError."""

    def stop(self) -> None: ...


class EyeTracker(Protocol):
    """Each call may take seconds, and may raise GazeTeachError."""

    def start(self, on_record: Callable[[bytes], None]) -> None: ...

    def stop(self) -> None: ...

    def calibrate(self) -> None: ...
