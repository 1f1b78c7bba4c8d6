"""The default bag writer. Whatever it has flushed survives kill -9."""

import contextlib
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from mcap.writer import CompressionType, Writer

from gaze_teach_ros.recording.bag import Record, Topic
from gaze_teach_ros.recording.metadata import FileTally, write_metadata


class McapFile:
    """One MCAP file as rosbag2 writes them. Uncompressed, since nearly all of it is JPEG."""

    def __init__(self, path: Path) -> None:
        self.tally = FileTally(path)
        self._file = path.open("xb")
        self._writer = Writer(self._file, compression=CompressionType.NONE)
        self._writer.start(profile="ros2", library="gaze_teach_ros")
        self._channels: dict[str, int] = {}

    def add_topic(self, topic: Topic) -> None:
        if topic.name in self._channels:
            return
        schema = self._writer.register_schema(
            topic.type_name, topic.definition_encoding, topic.definition.encode()
        )
        extras = {"offered_qos_profiles": topic.qos, "topic_type_hash": topic.type_hash}
        self._channels[topic.name] = self._writer.register_channel(
            topic.name, "cdr", schema, extras
        )
        self.tally.topics[topic.name] = topic

    def write(self, record: Record) -> None:
        channel = self._channels[record.topic]
        self._writer.add_message(channel, record.received_ns, record.data, record.received_ns)
        self.tally.add(record)

    def flush(self) -> None:
        self._writer.flush()  # type: ignore[no-untyped-call]

    def close(self) -> None:
        self._writer.finish()  # type: ignore[no-untyped-call]
        self._file.flush()
        os.fsync(self._file.fileno())
        self._file.close()

    def abandon(self) -> None:
        with contextlib.suppress(OSError):
            self._file.close()


class McapBagWriter(McapFile):
    def __init__(self, bag: Path, topics: Sequence[Topic]) -> None:
        bag.mkdir()
        super().__init__(bag / f"{bag.name}_0.mcap")
        for topic in topics:
            self.add_topic(topic)

    def close(self) -> None:
        super().close()
        write_metadata([self.tally])


def write_bag(bag: Path, topics: Sequence[Topic], records: Iterable[Record]) -> FileTally:
    """Write a new bag that appears whole or not at all."""
    bag.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial", dir=bag.parent) as scratch:
        writer = McapBagWriter(Path(scratch, bag.name), topics)
        try:
            for record in records:
                writer.write(record)
            writer.close()
        finally:
            writer.abandon()
        Path(scratch, bag.name).rename(bag)
    return writer.tally
