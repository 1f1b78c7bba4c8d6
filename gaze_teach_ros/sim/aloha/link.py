"""The topics between the simulator's own processes. No product node reads them."""

import array
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Float64MultiArray

from gaze_teach_ros.nodes.base import NeverWoken
from gaze_teach_ros.sim.aloha.world import Snapshot
from gaze_teach_ros.yaml_files import Settings

FAULT = "/sim/fault"
CUE = "/sim/cue"
STATE = "/sim/state"
CUE_QOS = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Cue(Settings):
    """What the people in the room do: lay the table, or move a leader along a path.

    A path of one pose is reached from wherever the leader is, in one period from now. With
    no pose, the hand lets go.
    """

    layout_seed: int | None = None
    distractors: bool | None = None
    arm: str = ""
    start_s: float = 0.0  # on the monotonic clock, which the processes share
    period_s: float = 1.0
    poses_rad: list[list[float]] = []  # noqa: RUF012 (pydantic copies it)


def state_message(t_s: float, snapshot: Snapshot) -> Any:
    return Float64MultiArray(data=array.array("d", [t_s, snapshot.layout_seed, *snapshot.qpos]))


def subscribe_to_state(node: Node, callback: Callable[[float, Snapshot], None]) -> None:
    node.create_subscription(Float64MultiArray, STATE, lambda said: callback(*_state(said)), 1)


def poll_state(node: Node) -> Callable[[], Snapshot | None]:
    """For a node that looks only now and then. The function gives the newest state, once."""
    subscription = node.create_subscription(
        Float64MultiArray, STATE, lambda _: None, 1, callback_group=NeverWoken()
    )

    def poll() -> Snapshot | None:
        taken = subscription.handle.take_message(Float64MultiArray, False)
        return _state(taken[0])[1] if taken else None

    return poll


def _state(message: Any) -> tuple[float, Snapshot]:
    return message.data[0], Snapshot(int(message.data[1]), np.array(message.data[2:]))
