"""Publishes each of the rig's cameras as JPEG, from a device or from another driver's topic."""

import functools
import os
import threading
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from rclpy.qos import QoSProfile

from gaze_teach_ros import topics
from gaze_teach_ros.devices.camera import Camera, CameraSettings, source_variable
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.health import Health, StreamMeter
from gaze_teach_ros.nodes.base import GraphNode, message_type, run
from gaze_teach_ros.nodes.convert import jpeg_message, stamp_ns
from gaze_teach_ros.video import decode_jpeg, encode_jpeg
from gaze_teach_ros.yaml_files import Settings

_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
# Bytes a pixel, and the conversion to BGR.
_ENCODINGS = {
    "rgb8": (3, cv2.COLOR_RGB2BGR),
    "bgr8": (3, None),
    "rgba8": (4, cv2.COLOR_RGBA2BGR),
    "bgra8": (4, cv2.COLOR_BGRA2BGR),
    "mono8": (1, cv2.COLOR_GRAY2BGR),
    "yuv422": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2BGR_YUY2),
}


class CameraParameters(Settings):
    cameras: dict[str, CameraSettings]


class CameraFeeds:
    """Gives `on_frame` each camera's name, capture time and JPEG. `depth` frames may wait."""

    def __init__(
        self,
        node: GraphNode,
        cameras: dict[str, CameraSettings],
        on_frame: Callable[[str, int, bytes], None],
        depth: int,
    ) -> None:
        self._node, self._settings, self._on_frame, self._depth = node, cameras, on_frame, depth
        self._meters = {name: StreamMeter(name) for name in self._settings}
        self._devices = {name: _open(name, each) for name, each in cameras.items() if each.source}
        self._awaited = {name: each.topic for name, each in self._settings.items() if each.topic}
        self._stop = threading.Event()
        self._readers = [
            threading.Thread(
                target=camera.run,
                args=(functools.partial(self._publish, name), self._stop),
                daemon=True,
            )
            for name, camera in self._devices.items()
        ]
        for reader in self._readers:
            reader.start()
        node.every(0.25, self._subscribe_to_what_has_appeared)

    def close(self) -> None:
        self._stop.set()
        for reader in self._readers:
            reader.join(3.0)

    def _subscribe_to_what_has_appeared(self) -> None:
        """As reliably as its publisher allows: best effort loses raw images even on one machine."""
        for name, topic in list(self._awaited.items()):
            for found in self._node.get_publishers_info_by_topic(topic)[:1]:
                if found.topic_type not in _IMAGE_TYPES:
                    raise GazeTeachError(f"{topic} carries {found.topic_type}, not images")
                qos = QoSProfile(depth=self._depth, reliability=found.qos_profile.reliability)
                receive = functools.partial(self._on_image, name)
                self._node.create_subscription(message_type(found.topic_type), topic, receive, qos)
                del self._awaited[name]

    def _on_image(self, name: str, image: Any) -> None:
        quality = self._settings[name].jpeg_quality
        if hasattr(image, "encoding"):
            self._publish(name, stamp_ns(image), encode_jpeg(_to_bgr(image), quality))
        elif (data := image.data.tobytes()).startswith(b"\xff\xd8"):
            self._publish(name, stamp_ns(image), data)
        elif (bgr := decode_jpeg(data)) is not None:
            self._publish(name, stamp_ns(image), encode_jpeg(bgr, quality))

    def _publish(self, name: str, capture_ns: int, jpeg: bytes) -> None:
        self._on_frame(name, capture_ns, jpeg)
        self._meters[name].add(capture_ns)

    def health(self) -> list[Health]:
        return [
            meter.health(
                self._devices[name].problem
                if name in self._devices
                else f"nothing is arriving on {self._settings[name].topic}"
            )
            for name, meter in self._meters.items()
        ]


class CamerasNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("cameras")
        cameras = self.read_settings(CameraParameters).cameras
        self._outputs = {name: self.publisher(topics.camera(name)) for name in cameras}
        self._feeds = CameraFeeds(self, cameras, self._publish, depth=10)
        self.report_health(self._feeds.health)

    def close(self) -> None:
        self._feeds.close()

    def _publish(self, name: str, capture_ns: int, jpeg: bytes) -> None:
        self._outputs[name].publish(jpeg_message(capture_ns, name, jpeg))


def _open(name: str, settings: CameraSettings) -> Camera:
    source = os.environ.get(source_variable(name), settings.source)
    return Camera(settings.model_copy(update={"source": source}))


def _to_bgr(image: Any) -> Any:
    if image.encoding not in _ENCODINGS:
        raise GazeTeachError(f"cannot read {image.encoding} images: use {', '.join(_ENCODINGS)}")
    depth, conversion = _ENCODINGS[image.encoding]
    rows = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step)
    pixels = rows[:, : image.width * depth].reshape(image.height, image.width, depth)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


if __name__ == "__main__":
    run(CamerasNode, "cameras")
