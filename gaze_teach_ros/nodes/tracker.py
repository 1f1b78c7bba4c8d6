"""The topics and the service that every eye tracker's node offers."""

from collections.abc import Callable
from typing import Any

from std_srvs.srv import Trigger

from gaze_teach_ros import topics
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.samples import SCENE_FRAME_ID, GazeSample, SceneFrame
from gaze_teach_ros.msg import FrameInfo, Gaze
from gaze_teach_ros.nodes.base import GraphNode
from gaze_teach_ros.nodes.convert import header, jpeg_message


class TrackerNode(GraphNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._gaze = self.publisher(topics.GAZE)
        self._scene = self.publisher(topics.SCENE)
        self._scene_info = self.publisher(topics.SCENE_INFO)

    def publish_gaze(self, sample: GazeSample) -> None:
        stamp = header(sample.stamp_ns, SCENE_FRAME_ID)
        self._gaze.publish(Gaze(header=stamp, **sample.message_fields()))

    def publish_frame(self, frame: SceneFrame) -> None:
        image = jpeg_message(frame.stamp_ns, SCENE_FRAME_ID, frame.jpeg)
        self._scene_info.publish(FrameInfo(header=image.header, **frame.info_fields()))
        self._scene.publish(image)

    def offer_calibration(self, calibrate: Callable[[], None]) -> None:
        def serve(_: Any, response: Any) -> Any:
            try:
                calibrate()
                response.success = True
            except GazeTeachError as error:
                response.message = str(error)
            return response

        self.create_service(Trigger, topics.CALIBRATE_SERVICE, serve)
