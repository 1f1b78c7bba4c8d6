"""Prints, as JSON, what is wrong with each of some drivers' topics. It publishes nothing."""

import functools
import json
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from rclpy.qos import QoSProfile
from rclpy.serialization import serialize_message

from gaze_teach_ros.nodes.base import GraphNode, message_type, run
from gaze_teach_ros.nodes.convert import to_reading
from gaze_teach_ros.recording.bag import Record, Topic
from gaze_teach_ros.recording.mcap_writer import write_bag
from gaze_teach_ros.yaml_files import Settings

_PATIENCE_S = 4.0


class ListenerParameters(Settings):
    topics: dict[str, str]
    capture: Path | None = None  # a folder for what each sends, as ROS serialises it


class ListenerNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("doctor")
        settings = self.read_settings(ListenerParameters)
        self._awaited, self._capture = dict(settings.topics), settings.capture
        self._heard: defaultdict[Topic, list[Record]] = defaultdict(list)
        self._problems = {
            name: f"nothing publishes {topic}: start "
            + ("its xs_sdk node" if topic.endswith("joint_states") else "its driver")
            + ", in this ROS_DOMAIN_ID"
            for name, topic in self._awaited.items()
        }
        self._deadline_s = time.monotonic() + _PATIENCE_S
        self.every(0.05, self._tick)

    def close(self) -> None:
        if self._capture and self._heard:
            records = (record for heard in self._heard.values() for record in heard)
            write_bag(
                self._capture, list(self._heard), sorted(records, key=lambda r: r.received_ns)
            )
        print(json.dumps(self._problems), flush=True)

    def _tick(self) -> None:
        for name, topic in list(self._awaited.items()):
            for found in self.get_publishers_info_by_topic(topic)[:1]:
                del self._awaited[name]
                self._problems[name] = f"{topic} is silent: check the device's power and cable"
                heard = functools.partial(self._on_message, name, Topic(topic, found.topic_type))
                qos = QoSProfile(depth=10, reliability=found.qos_profile.reliability)
                self.create_subscription(message_type(found.topic_type), topic, heard, qos)
        answered = not (self._capture or any(self._problems.values()))
        self.finished = answered or time.monotonic() > self._deadline_s

    def _on_message(self, name: str, topic: Topic, message: Any) -> None:
        if self._capture:
            self._heard[topic].append(
                Record(topic.name, time.time_ns(), serialize_message(message))
            )
        if not hasattr(message, "position") or to_reading(message):
            self._problems[name] = ""
        elif self._problems[name]:
            self._problems[name] = "its motors do not answer: check their power and cables"


if __name__ == "__main__":
    run(ListenerNode, "doctor")
