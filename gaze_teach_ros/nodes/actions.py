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
    """`services` name each action's OperatorAction, and `triggers` its Trigger."""

    def __init__(
        self, node: Node, services: dict[str, str], triggers: dict[str, str] | None = None
    ) -> None:
        self._trial = {key: node.create_client(OperatorAction, n) for key, n in services.items()}
        self._triggers = {k: node.create_client(Trigger, n) for k, n in (triggers or {}).items()}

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


def trial_actions(node: Node) -> Actions:
    services = {action: topics.action_service(action) for action in (*ACTIONS, "calibrate")}
    triggers = {action: topics.arm_service(action) for action in ("engage", "park", "stop")}
    return Actions(node, services, triggers | {"snapshot": topics.SNAPSHOT_SERVICE})
