"""Publishes a Tobii Pro Glasses 2's gaze and scene video."""

from gaze_teach_ros.devices.glasses2.driver import Glasses2
from gaze_teach_ros.nodes.base import run
from gaze_teach_ros.nodes.glasses import GlassesNode

if __name__ == "__main__":
    run(lambda: GlassesNode("glasses2", Glasses2), "glasses")
