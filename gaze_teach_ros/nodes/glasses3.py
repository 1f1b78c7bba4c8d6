"""Publishes a Tobii Pro Glasses 3's gaze and scene video."""

from gaze_teach_ros import topics
from gaze_teach_ros.devices.glasses3.driver import Glasses3
from gaze_teach_ros.nodes.base import run
from gaze_teach_ros.nodes.convert import to_event
from gaze_teach_ros.nodes.glasses import GlassesNode


class Glasses3Node(GlassesNode[Glasses3]):
    def __init__(self) -> None:
        super().__init__("glasses3", Glasses3)
        self.subscribe(topics.EVENT, lambda message: self.glasses.follow(to_event(message)))


if __name__ == "__main__":
    run(Glasses3Node, "glasses")
