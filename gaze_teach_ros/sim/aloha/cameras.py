"""The robot's two cameras."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.sim.aloha.scenery import Scenery, in_room
from gaze_teach_ros.sim.aloha.world import Snapshot
from gaze_teach_ros.sim.wearer.geometry import Array, Pose, rotation
from gaze_teach_ros.sim.wearer.stage import Stage


@dataclass(frozen=True)
class Camera:
    pose: Pose  # in the world's frame, facing its own +y
    fovy_deg: float

    def project(self, point: Array, width: int, height: int) -> tuple[float, float]:
        right, ahead, up = ((point - self.pose.position) @ self.pose.axes).tolist()
        scale = height / (2 * math.tan(math.radians(self.fovy_deg) / 2) * ahead)
        return width / 2 + right * scale, height / 2 - up * scale


CAMERAS = {
    "cam_high": Camera(Pose(np.array([0.0, 0.0, 0.9]), rotation(0.0, math.pi / 2)), 36.0),
    "cam_low": Camera(Pose(np.array([0.0, -0.5, 0.38]), rotation(0.0, 0.62)), 44.0),
}


class RobotCameras:
    """Create, use and close it on one thread. The room and its light are the same in every run."""

    def __init__(self, distractors: bool = False, width: int = 320, height: int = 240) -> None:
        self.scenery = Scenery(distractors)
        self._stage = Stage(0, width, height, self.scenery.mjcf)

    def render(self, snapshot: Snapshot, name: str) -> NDArray[np.uint8]:
        """RGB, of shape (height, width, 3)."""
        self.scenery.show(self._stage, snapshot)
        self._stage.aim(in_room(CAMERAS[name].pose), CAMERAS[name].fovy_deg)
        return self._stage.picture()

    def close(self) -> None:
        self._stage.close()
