"""What the nodes that command ALOHA's arms share."""

import contextlib
import functools
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from gaze_teach_ros import topics
from gaze_teach_ros.control.arms import ArmState, Side, follower, leader
from gaze_teach_ros.control.guard import Command
from gaze_teach_ros.control.settings import ArmSettings
from gaze_teach_ros.control.teleop import Teleop
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.msg import ArmAction
from gaze_teach_ros.nodes.base import GraphNode, Status, run
from gaze_teach_ros.nodes.convert import header, stamp_ns, to_reading
from gaze_teach_ros.nodes.xs_sdk import XsSdk

_CLOSING_S = 5.0
_START_S = 20.0


class ArmWiring:
    """Feeds `arms` its readings, and publishes what it does. Call `serve` once, then `tick` often.

    Each thing that the node's executor waits on slows its answer to a reading, so services live
    on `side_node`, which has a thread of its own.
    """

    def __init__(self, node: GraphNode, settings: ArmSettings, leaders: bool = True) -> None:
        self._node, self._settings, self._leaders = node, settings, leaders
        name = f"{node.get_name()}_services"
        self.side_node = Node(name, enable_rosout=False, use_global_arguments=False)
        roles = (leader, follower) if leaders else (follower,)
        self.port = XsSdk(node, self.side_node, [r(s) for s in settings.sides for r in roles])
        self._actions = {follower(s): node.publisher(topics.arm_action(s)) for s in settings.sides}
        self._status = Status(node.publisher(topics.ARM_STATUS))
        self._follower_drains: dict[Side, Callable[[], None]] = {}
        self._started_s = time.monotonic()
        self._closed = threading.Event()
        self._serving = threading.Thread(target=self._spin_services)

    def serve(self, arms: Teleop) -> None:
        self._arms = arms
        for side in self._settings.sides:
            if self._leaders:
                on_leader = functools.partial(self._on_leader, side)
                self._node.subscribe(topics.joint_states(leader(side)), on_leader)
            self._follower_drains[side] = self._node.collect(
                topics.joint_states(follower(side)),
                functools.partial(self._on_state, follower(side)),
            )
        self._serving.start()

    def read_followers(self) -> None:
        for drain in self._follower_drains.values():
            drain()

    def tick(self) -> None:
        arms = self._arms
        self.read_followers()
        arms.tick()
        self._status.say(state=str(arms.state), message=arms.message)
        if arms.state == ArmState.STARTING and time.monotonic() - self._started_s > _START_S:
            raise GazeTeachError(arms.message)

    def publish(self, command: Command, reading_ns: int) -> None:
        action = ArmAction(
            header=header(),
            reading_ns=reading_ns,
            joints=command.joints[:6],
            opening=self._settings.grippers.follower.opening(command.joints[6]),
            limited_by=", ".join(command.limited_by),
        )
        self._actions[command.arm].publish(action)

    def close(self) -> None:
        self._arms.stop("the run has ended")
        deadline_s = time.monotonic() + _CLOSING_S
        while self._arms.is_busy and time.monotonic() < deadline_s:
            time.sleep(0.01)
        self._closed.set()
        self._serving.join()
        self.side_node.destroy_node()

    def _on_state(self, arm: str, message: Any) -> Command | None:
        reading, stale_ns = to_reading(message), self._settings.safety.stale_s * 1e9
        if reading and abs(time.time_ns() - reading.stamp_ns) <= stale_ns:
            return self._arms.on_reading(arm, reading)
        return None

    def _on_leader(self, side: Side, message: Any) -> None:
        self._follower_drains[side]()
        if command := self._on_state(leader(side), message):
            self.publish(command, stamp_ns(message))

    def _spin_services(self) -> None:
        executor = SingleThreadedExecutor()
        executor.add_node(self.side_node)
        while not self._closed.is_set():
            executor.spin_once(timeout_sec=0.5)
        executor.shutdown()


def serve_trigger(act: Callable[[], None], _: Any, response: Any) -> Any:
    try:
        act()
        response.success = True
    except GazeTeachError as refusal:
        response.message = str(refusal)
    return response


def run_arms(make_node: Callable[[], GraphNode]) -> None:
    # Before DDS starts its threads, which inherit it. It needs an rtprio limit: see docs/aloha.md.
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))
    run(make_node, "arms")
