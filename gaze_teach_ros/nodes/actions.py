"""The services behind every operator action, for the terminal and the console alike."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from std_srvs.srv import Trigger

from gaze_teach_ros import topics
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.srv import OperatorAction
from gaze_teach_ros.study.machine import ACTIONS


class Actions:
    def __init__(self, node: Node) -> None:
        triggers = {action: topics.arm_service(action) for action in ("engage", "park", "stop")}
        triggers["snapshot"] = topics.SNAPSHOT_SERVICE
        self._triggers = {key: node.create_client(Trigger, name) for key, name in triggers.items()}
        self._trial = {
            action: node.create_client(OperatorAction, topics.action_service(action))
            for action in (*ACTIONS, "calibrate")
        }

    def call(
        self, action: str, text: str, trial: int, on_answer: Callable[[bool, str], None]
    ) -> None:
        """`on_answer` gets whether it was done, and the service's message."""
        is_trigger = action in self._triggers
        client = (self._triggers | self._trial).get(action)
        if client is None or not client.service_is_ready():
            raise GazeTeachError(f"nothing answers to {action} yet")

        def answered(future: Any) -> None:
            answer = future.result()
            on_answer(answer.success if is_trigger else answer.accepted, answer.message)

        request = (
            Trigger.Request() if is_trigger else OperatorAction.Request(text=text, trial=trial)
        )
        client.call_async(request).add_done_callback(answered)
