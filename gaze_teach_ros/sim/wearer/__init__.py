"""A scripted participant at a table, and what the glasses on their head would see."""

from gaze_teach_ros.sim.wearer.eyes import GazeReading
from gaze_teach_ros.sim.wearer.motion import Timeline
from gaze_teach_ros.sim.wearer.participant import Truth, Wearer
from gaze_teach_ros.sim.wearer.renderer import SceneRenderer, Visible

__all__ = ["GazeReading", "SceneRenderer", "Timeline", "Truth", "Visible", "Wearer"]
