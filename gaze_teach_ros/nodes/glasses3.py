"""Publishes a Tobii Pro Glasses 3's gaze and scene video."""

from gaze_teach_ros import topics
from gaze_teach_ros.devices.glasses3.driver import Glasses3
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.nodes.base import run
from gaze_teach_ros.nodes.convert import to_event
from gaze_teach_ros.nodes.tracker import TrackerNode


class Glasses3Node(TrackerNode):
    def __init__(self) -> None:
        super().__init__("glasses3")
        settings = self.read_settings(GlassesSettings)
        glasses = self._glasses = Glasses3(settings, self.publish_gaze, self.publish_frame)
        self.subscribe(topics.EVENT, lambda message: glasses.follow(to_event(message)))
        self.offer_calibration(glasses.calibrate)
        self.report_health(glasses.health)
        self.create_timer(0.25, glasses.check)

    def close(self) -> None:
        self._glasses.close()


if __name__ == "__main__":
    run(Glasses3Node, "glasses")
