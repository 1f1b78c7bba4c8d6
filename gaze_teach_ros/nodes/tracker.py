"""The topics and the service that every eye tracker's node offers."""

import threading
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.task import Future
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
        """It runs on a thread, for the node must go on relaying and reporting meanwhile."""

        def work(outcome: Any) -> None:
            try:
                calibrate()
                outcome.set_result("")
            except GazeTeachError as error:
                outcome.set_result(str(error))

        async def serve(_: Any, response: Any) -> Any:
            outcome = Future(executor=self.executor)
            threading.Thread(target=work, args=(outcome,), daemon=True).start()
            response.message = await outcome
            response.success = not response.message
            return response

        alone = MutuallyExclusiveCallbackGroup()
        self.create_service(Trigger, topics.CALIBRATE_SERVICE, serve, callback_group=alone)
