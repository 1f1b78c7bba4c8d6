"""Publishes a Tobii Pro Glasses 2's gaze and scene video."""

from gaze_teach_ros.devices.glasses2.driver import Glasses2
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.nodes.base import run
from gaze_teach_ros.nodes.tracker import TrackerNode


class Glasses2Node(TrackerNode):
    def __init__(self) -> None:
        super().__init__("glasses2")
        settings = self.read_settings(GlassesSettings)
        glasses = self._glasses = Glasses2(settings, self.publish_gaze, self.publish_frame)
        self.offer_calibration(glasses.calibrate)
        self.report_health(glasses.health)
        self.create_timer(0.25, glasses.check)

    def close(self) -> None:
        self._glasses.close()


if __name__ == "__main__":
    run(Glasses2Node, "glasses")
