"""What the nodes of both models of glasses share."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.gaze.samples import GazeSample, SceneFrame
from gaze_teach_ros.health import Health
from gaze_teach_ros.nodes.tracker import TrackerNode


class Driver(Protocol):
    def calibrate(self) -> None: ...

    def health(self) -> list[Health]: ...

    def check(self) -> None: ...

    def close(self) -> None: ...


DriverT = TypeVar("DriverT", bound=Driver)
OnGaze = Callable[[GazeSample], None]
OnFrame = Callable[[SceneFrame], None]


class GlassesNode(TrackerNode, Generic[DriverT]):
    def __init__(
        self, name: str, connect: Callable[[GlassesSettings, OnGaze, OnFrame], DriverT]
    ) -> None:
        super().__init__(name)
        settings = self.read_settings(GlassesSettings)
        self.glasses = connect(settings, self.publish_gaze, self.publish_frame)
        self.offer_calibration(self.glasses.calibrate)
        self.report_health(self.glasses.health)
        self.every(0.25, self.glasses.check)

    def close(self) -> None:
        self.glasses.close()
