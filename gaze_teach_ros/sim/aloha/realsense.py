"""The robot's cameras, published as `realsense2_camera` publishes them."""

import array
import math
import os
from typing import Any

from sensor_msgs.msg import Image
from std_msgs.msg import String

from gaze_teach_ros.gaze.clock import wall_offset_ns
from gaze_teach_ros.nodes.base import GraphNode, run
from gaze_teach_ros.sim.aloha import link
from gaze_teach_ros.sim.aloha.cameras import CAMERAS, RobotCameras
from gaze_teach_ros.sim.aloha.world import Snapshot
from gaze_teach_ros.yaml_files import Settings

_RATE_HZ = 25
_NICENESS = 5  # the arms come first


class CamerasParameters(Settings):
    distractors: bool = False


class RealsenseNode(GraphNode):
    """Each picture shows one physics step, and bears that step's time."""

    def __init__(self) -> None:
        super().__init__("simulated_cameras", parameter_services=False)
        self._cameras = RobotCameras(self.read_settings(CamerasParameters).distractors)
        self._images = {
            name: self.create_publisher(Image, f"/{name}/camera/color/image_rect_raw", 10)
            for name in CAMERAS
        }
        self._frame = 0
        link.subscribe_to_state(self, self._on_state)
        self.create_subscription(String, link.CUE, self._on_cue, link.CUE_QOS)
        os.nice(_NICENESS)

    def close(self) -> None:
        self._cameras.close()

    def _on_cue(self, message: Any) -> None:
        if (distractors := link.Cue.model_validate_json(message.data).distractors) is not None:
            self._cameras.scenery.distractors = distractors

    def _on_state(self, t_s: float, snapshot: Snapshot) -> None:
        if (frame := math.floor(t_s * _RATE_HZ)) == self._frame:
            return
        self._frame = frame
        stamp = divmod(round(t_s * 1e9) + wall_offset_ns(), 10**9)
        for name, publisher in self._images.items():
            rgb = self._cameras.render(snapshot, name)
            image = Image(height=rgb.shape[0], width=rgb.shape[1], encoding="rgb8")
            image.step, image.data = rgb[0].size, array.array("B", rgb.tobytes())
            image.header.stamp.sec, image.header.stamp.nanosec = stamp
            image.header.frame_id = "camera_color_optical_frame"
            publisher.publish(image)


if __name__ == "__main__":
    run(RealsenseNode, "simulated cameras")
