"""A bag's metadata.yaml, at version 8: the newest that both Humble and Jazzy open."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from gaze_teach_ros import resources
from gaze_teach_ros.files import write_atomically
from gaze_teach_ros.recording.bag import Record, Topic

METADATA_FILE = "metadata.yaml"
ROOT_KEY = "rosbag2_bagfile_information"


@dataclass
class FileTally:
    """What one storage file holds."""

    path: Path
    topics: dict[str, Topic] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    first_ns: int = 0
    last_ns: int = 0

    def add(self, record: Record) -> None:
        self.first_ns = (
            min(self.first_ns, record.received_ns) if self.counts else record.received_ns
        )
        self.last_ns = max(self.last_ns, record.received_ns)
        self.counts[record.topic] += 1


def topic_counts(files: list[FileTally]) -> dict[str, int]:
    names = sorted({name for file in files for name in file.topics})
    return {name: sum(file.counts[name] for file in files) for name in names}


def _extent(files: list[FileTally]) -> dict[str, Any]:
    first_ns = min((file.first_ns for file in files if file.counts), default=0)
    return {
        "starting_time": {"nanoseconds_since_epoch": first_ns},
        "duration": {"nanoseconds": max(file.last_ns for file in files) - first_ns},
        "message_count": sum(file.counts.total() for file in files),
    }


def write_metadata(files: list[FileTally]) -> None:
    topics = {name: topic for file in files for name, topic in file.topics.items()}
    information = {
        "version": 8,
        "storage_identifier": "mcap" if files[0].path.suffix == ".mcap" else "sqlite3",
        **_extent(files),
        "topics_with_message_count": [
            {
                "topic_metadata": {
                    "name": name,
                    "type": topics[name].type_name,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": topics[name].qos,
                    "type_description_hash": topics[name].type_hash,
                },
                "message_count": count,
            }
            for name, count in topic_counts(files).items()
        ],
        "compression_format": "",
        "compression_mode": "",
        "relative_file_paths": [file.path.name for file in files],
        "files": [{"path": file.path.name, **_extent([file])} for file in files],
        "custom_data": {},
        "ros_distro": resources.ros_distro(),
    }
    text = yaml.safe_dump({ROOT_KEY: information}, sort_keys=False)
    write_atomically(files[0].path.with_name(METADATA_FILE), text)
