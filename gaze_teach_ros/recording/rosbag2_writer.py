"""A bag writer on rosbag2_py, for its storage plugins. It needs a ROS installation."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import rosbag2_py

from gaze_teach_ros.recording.bag import Record, Topic


def storage_plugins() -> list[str]:
    return sorted(rosbag2_py.get_registered_writers())


@contextlib.contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise OSError(None, str(error)) from error


def _topic_metadata(topic: Topic) -> Any:
    fields = {"name": topic.name, "type": topic.type_name, "serialization_format": "cdr"}
    if not hasattr(rosbag2_py.TopicMetadata, "id"):  # Humble
        return rosbag2_py.TopicMetadata(**fields, offered_qos_profiles=topic.qos)
    profiles = rosbag2_py._storage.to_rclcpp_qos_vector(topic.qos, 8)
    return rosbag2_py.TopicMetadata(
        id=0, **fields, offered_qos_profiles=profiles, type_description_hash=topic.type_hash
    )


class Rosbag2Writer:
    def __init__(self, bag: Path, topics: Sequence[Topic], storage: str = "mcap") -> None:
        self._writer = rosbag2_py.SequentialWriter()
        with _as_os_error():
            options = rosbag2_py.StorageOptions(uri=str(bag), storage_id=storage)
            self._writer.open(options, rosbag2_py.ConverterOptions("cdr", "cdr"))
            for topic in topics:
                self._writer.create_topic(_topic_metadata(topic))

    def write(self, record: Record) -> None:
        with _as_os_error():
            self._writer.write(record.topic, record.data, record.received_ns)

    def flush(self) -> None:
        """rosbag2 has no flush: its MCAP plugin writes when a 768 KiB chunk fills."""

    def close(self) -> None:
        with _as_os_error():
            self._writer.close()

    def abandon(self) -> None:
        with contextlib.suppress(OSError):
            self.close()
