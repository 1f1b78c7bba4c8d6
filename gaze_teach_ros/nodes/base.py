"""What every node shares: settings from parameters, QoS, health reports and an orderly exit."""

import ctypes
import importlib
import json
import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

from gaze_teach_ros import topics, yaml_files
from gaze_teach_ros.errors import EXPLAINED_EXIT_CODE, GazeTeachError
from gaze_teach_ros.health import Health
from gaze_teach_ros.nodes.convert import header
from gaze_teach_ros.yaml_files import Settings

SettingsT = TypeVar("SettingsT", bound=Settings)

_PR_SET_PDEATHSIG = 1
_QUEUE_DEPTH = 500  # seconds of any stream, so that a busy moment loses nothing
_HEALTH_PERIOD_S = 0.5
_REPEAT_S = 0.35


def message_type(type_name: str) -> Any:
    module, _, name = type_name.rpartition("/")
    return getattr(importlib.import_module(module.replace("/", ".")), name)


def qos(topic: str, depth: int = _QUEUE_DEPTH) -> QoSProfile:
    """Reliable throughout: with best effort, large messages vanish unnoticed."""
    latched = topic in topics.LATCHED
    durability = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
    return QoSProfile(depth=depth, durability=durability)


class NeverWoken(ReentrantCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


class Status:
    """Publishes a change at once, and repeats itself seldom: each message wakes every listener."""

    def __init__(self, publisher: Any) -> None:
        self._publisher, self._due_s = publisher, 0.0
        self._said: dict[str, object] = {}

    def say(self, **fields: object) -> None:
        if fields != self._said or time.monotonic() > self._due_s:
            self._said, self._due_s = fields, time.monotonic() + _REPEAT_S
            self._publisher.publish(self._publisher.msg_type(header=header(), **fields))


class GraphNode(Node):
    def __init__(self, name: str, parameter_services: bool = True) -> None:
        super().__init__(name, enable_rosout=False, start_parameter_services=parameter_services)
        self.finished = False

    def every(self, period_s: float, *callbacks: Callable[[], object]) -> Any:
        """On the steady clock: a node's own timers stop for as long as the date is set back."""

        def call() -> None:
            for callback in callbacks:
                callback()

        return self.create_timer(period_s, call, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def read_settings(self, model: type[SettingsT]) -> SettingsT:
        """One read-only parameter a field. ROS has no nested values, so those come as JSON."""
        values = {}
        for name, field in model.model_fields.items():
            descriptor = ParameterDescriptor(
                description=field.description or "", read_only=True, dynamic_typing=True
            )
            value = self.declare_parameter(name, None, descriptor).value
            nested = field.annotation not in (str, Path) and str(value).startswith(("{", "["))
            if value is not None:
                values[name] = json.loads(value) if nested else value
        return yaml_files.validate(model, values, "parameters")

    def publisher(self, topic: str) -> Any:
        return self.create_publisher(message_type(topics.type_of(topic)), topic, qos(topic))

    def subscribe(
        self, topic: str, callback: Callable[[Any], None], depth: int = _QUEUE_DEPTH
    ) -> Any:
        kind = message_type(topics.type_of(topic))
        return self.create_subscription(kind, topic, callback, qos(topic, depth))

    def collect(
        self, topic: str, callback: Callable[[Any], object], raw: bool = False
    ) -> Callable[[], None]:
        """A subscription whose messages wait until the returned function is called.

        Waking rclpy's executor costs several times more than taking a message does.
        """
        kind = message_type(topics.type_of(topic))
        subscription = self.create_subscription(
            kind, topic, callback, qos(topic), callback_group=NeverWoken(), raw=raw
        )

        def drain() -> None:
            while taken := subscription.handle.take_message(kind, raw):
                callback(taken[0])

        return drain

    def report_health(self, health: Callable[[], list[Health]]) -> None:
        """Once for a node, as each report replaces its last."""
        publisher = self.publisher(topics.DIAGNOSTICS)

        def publish() -> None:
            statuses = [
                DiagnosticStatus(
                    level=bytes([each.level]),
                    name=each.name,
                    message=each.message,
                    hardware_id=self.get_name(),
                    values=[KeyValue(key=k, value=str(v)) for k, v in each.values.items()],
                )
                for each in health()
            ]
            publisher.publish(DiagnosticArray(header=header(), status=statuses))

        self.every(_HEALTH_PERIOD_S, publish)

    def close(self) -> None:
        """Called once, however the node ends, while it can still publish."""


def run(make_node: Callable[[], GraphNode], part: str) -> None:
    """Spin until the node has finished, or a signal comes, or the launcher dies."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: signals.append(number))
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() != int(os.environ.get("GAZE_TEACH_LAUNCHER", os.getppid())):
        return
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make_node()
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        try:
            while not (signals or node.finished):
                executor.spin_once(timeout_sec=0.5)
        finally:
            node.close()
            executor.shutdown()
            node.destroy_node()
    except GazeTeachError as error:
        print(f"gaze-teach: {part}: {error}", file=sys.stderr, flush=True)
        sys.exit(EXPLAINED_EXIT_CODE)
    finally:
        rclpy.shutdown()
