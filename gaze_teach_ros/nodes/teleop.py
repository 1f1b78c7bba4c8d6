"""Makes each follower follow its leader, one command for each reading."""

import contextlib
import functools
import gc
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_srvs.srv import Trigger

from gaze_teach_ros import topics
from gaze_teach_ros.control.arms import ArmState, Side, follower, leader
from gaze_teach_ros.control.guard import Command
from gaze_teach_ros.control.settings import ArmSettings
from gaze_teach_ros.control.teleop import Teleop
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.msg import ArmAction, ArmStatus
from gaze_teach_ros.nodes.base import GraphNode, run
from gaze_teach_ros.nodes.convert import header, stamp_ns, to_reading
from gaze_teach_ros.nodes.xs_sdk import XsSdk
from gaze_teach_ros.study.events import Kind

_CLOSING_S = 5.0
_START_S = 20.0


class TeleopParameters(ArmSettings):
    park_only: bool = False  # park at once, then end


class TeleopNode(GraphNode):
    def __init__(self) -> None:
        # Each thing that this node's executor waits on slows its answer to a reading, so the
        # services live on a second node and thread.
        super().__init__("teleop", parameter_services=False)
        settings = self._settings = self.read_settings(TeleopParameters)
        self._side_node = Node("teleop_services", enable_rosout=False, use_global_arguments=False)
        arms = [name(side) for side in settings.sides for name in (leader, follower)]
        teleop = self._teleop = Teleop(settings, XsSdk(self, self._side_node, arms))
        self._actions = {side: self.publisher(topics.arm_action(side)) for side in settings.sides}
        self._status = self.publisher(topics.ARM_STATUS)
        self._follower_drains = {}
        for side in settings.sides:
            self.subscribe(
                topics.joint_states(leader(side)), functools.partial(self._on_leader, side)
            )
            on_follower = functools.partial(self._on_state, follower(side))
            self._follower_drains[side] = self.collect(
                topics.joint_states(follower(side)), on_follower
            )
        self.subscribe(topics.EVENT, self._on_event)
        stop = functools.partial(teleop.stop, "the operator stopped the arms")
        for name, act in (("engage", teleop.engage), ("stop", stop), ("park", teleop.park)):
            serve = functools.partial(_serve, act)
            self._side_node.create_service(Trigger, topics.arm_service(name), serve)
        self._started_s = time.monotonic()
        self.create_timer(0.05, self._tick)
        self._closed = threading.Event()
        self._serving = threading.Thread(target=self._spin_services)
        self._serving.start()
        gc.freeze()  # a full collection over everything imported would stall the arms

    def close(self) -> None:
        self._teleop.stop("the run has ended")
        deadline_s = time.monotonic() + _CLOSING_S
        while self._teleop.is_busy and time.monotonic() < deadline_s:
            time.sleep(0.01)
        self._closed.set()
        self._serving.join()
        self._side_node.destroy_node()

    def _on_state(self, arm: str, message: Any) -> Command | None:
        reading, stale_ns = to_reading(message), self._settings.safety.stale_s * 1e9
        if reading and abs(time.time_ns() - reading.stamp_ns) <= stale_ns:
            return self._teleop.on_reading(arm, reading)
        return None

    def _on_leader(self, side: Side, message: Any) -> None:
        self._follower_drains[side]()
        if command := self._on_state(leader(side), message):
            action = ArmAction(
                header=header(),
                reading_ns=stamp_ns(message),
                joints=command.joints[:6],
                opening=self._settings.grippers.follower.opening(command.joints[6]),
                limited_by=", ".join(command.limited_by),
            )
            self._actions[side].publish(action)

    def _on_event(self, event: Any) -> None:
        if event.kind == Kind.SAVED:
            self._teleop.between_trials()

    def _tick(self) -> None:
        teleop = self._teleop
        for drain in self._follower_drains.values():
            drain()
        teleop.tick()
        self._status.publish(
            ArmStatus(header=header(), state=str(teleop.state), message=teleop.message)
        )
        if teleop.state == ArmState.STARTING and time.monotonic() - self._started_s > _START_S:
            raise GazeTeachError(teleop.message)
        if self._settings.park_only:
            if teleop.state == ArmState.STOPPED:
                raise GazeTeachError(teleop.message)
            if teleop.state == ArmState.HOLDING:
                teleop.park()
            self.finished = teleop.state == ArmState.PARKED

    def _spin_services(self) -> None:
        executor = SingleThreadedExecutor()
        executor.add_node(self._side_node)
        while not self._closed.is_set():
            executor.spin_once(timeout_sec=0.2)
        executor.shutdown()


def _serve(act: Callable[[], None], _: Any, response: Any) -> Any:
    try:
        act()
        response.success = True
    except GazeTeachError as refusal:
        response.message = str(refusal)
    return response


if __name__ == "__main__":
    # Before DDS starts its threads, which inherit it. It needs an rtprio limit: see docs/aloha.md.
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))
    run(TeleopNode, "arms")
