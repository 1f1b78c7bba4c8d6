"""The camera above the desk, published as `realsense2_camera` publishes one."""

import array
import math

import numpy as np
from sensor_msgs import msg

from gaze_teach_ros.nodes.base import GraphNode
from gaze_teach_ros.nodes.convert import header
from gaze_teach_ros.sim.clock import DeviceClock
from gaze_teach_ros.sim.wearer.geometry import FOCAL_WIDTHS, Pose, rotation
from gaze_teach_ros.vision.jpeg import Image

POSE = Pose(np.array([0.0, 0.3, 0.47]), rotation(0.0, math.pi / 2))
_STREAM = "/cam_high/camera/color"


class TopDownCamera:
    def __init__(self, node: GraphNode, clock: DeviceClock) -> None:
        self._clock = clock
        self._images = node.create_publisher(msg.Image, f"{_STREAM}/image_rect_raw", 10)
        self._infos = node.create_publisher(msg.CameraInfo, f"{_STREAM}/camera_info", 10)

    def publish(self, t_s: float, rgb: Image) -> None:
        height, width = rgb.shape[:2]
        common = {"header": header(self._clock.host_ns(t_s)), "width": width, "height": height}
        focal_px = FOCAL_WIDTHS * width
        matrix = [focal_px, 0.0, width / 2, 0.0, focal_px, height / 2, 0.0, 0.0, 1.0]
        self._infos.publish(msg.CameraInfo(**common, k=matrix))
        data = array.array("B", rgb.tobytes())
        self._images.publish(msg.Image(**common, encoding="rgb8", step=3 * width, data=data))
