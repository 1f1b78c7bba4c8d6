"""One camera's frames in a bag, by number."""

import contextlib
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from mcap.exceptions import McapError
from mcap.reader import SeekingReader
from pydantic import ValidationError

from gaze_teach_ros import topics
from gaze_teach_ros.annotation.store import POINTS
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.reader import read_bag, storage_files, tally_file
from gaze_teach_ros.recording.trial_bag import read_trial
from gaze_teach_ros.study.events import Kind
from gaze_teach_ros.video import decode_jpeg
from gaze_teach_ros.vision.appearance import Appearance
from gaze_teach_ros.vision.shapes import Points

_HELD_BYTES = 200 * 2**20  # Frames beyond this are fetched through the bag's index.
_NO_INDEX = (McapError, MemoryError, OSError, OverflowError, ValueError, struct.error)


def topics_in(bag: Path) -> set[str]:
    """Those with any message: from the bag's index or, where it has none, by reading."""
    names = set()
    for path in storage_files(bag):
        summary = None
        if path.suffix == ".mcap":
            with path.open("rb") as file, contextlib.suppress(*_NO_INDEX):
                summary = SeekingReader(file).get_summary()
        if summary and summary.statistics:
            counts = summary.statistics.channel_message_counts
            names |= {channel.topic for n, channel in summary.channels.items() if counts.get(n)}
        else:
            names |= set(tally_file(path).counts)
    return names


def cameras_of(bag: Path) -> list[str]:
    """The robot's cameras that a bag holds."""
    return sorted(name.split("/")[2] for name in topics_in(bag) if name.startswith("/camera/"))


class Clip:
    """Frames in order of capture. Those in `span` lie between the trial's start and its end.

    With no `camera` it is the scene video. A bag that marks no trial is all one span.
    """

    def __init__(self, bag: Path, camera: str = "") -> None:
        self.bag, self.camera = bag, camera
        self.trial = read_trial(bag)
        try:
            self.setup = self.trial.setup
        except ValidationError:
            self.setup = None  # Written by another version. Its points can still be clicked.
        self.min_coverage = self.setup.study.min_coverage if self.setup else 0.5
        self._topic = topics.camera(camera) if camera else topics.SCENE
        self._held: dict[int, bytes] = {}
        self._received_ns: dict[int, int] = {}
        self._read()
        self.stamps_ns = np.array(sorted(self._received_ns), dtype=np.int64)
        start, end = self.trial.event(Kind.START), self.trial.event(Kind.END)
        self.span = range(
            int(np.searchsorted(self.stamps_ns, start.stamp_ns)) if start else 0,
            int(np.searchsorted(self.stamps_ns, end.stamp_ns, "right")) if end else len(self),
        )
        images = (decode_jpeg(jpeg) for _, jpeg in self)
        first = next((image for image in images if image is not None), None)
        self.size_px = (0, 0) if first is None else (first.shape[1], first.shape[0])

    def __len__(self) -> int:
        return len(self.stamps_ns)

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        return ((stamp_ns, self.jpeg(n)) for n, stamp_ns in enumerate(self.stamps_ns.tolist()))

    def jpeg(self, frame: int) -> bytes:
        stamp_ns = int(self.stamps_ns[frame])
        data = self._held.get(stamp_ns) or self._fetch(stamp_ns)
        return bytes(messages.decode(self._topic, data).data)

    def gaze(self) -> Points:
        """For each frame of the span. A robot's camera has none."""
        paired = {} if self.camera else self.trial.gaze_by_frame()
        rows = [paired.get(int(self.stamps_ns[n])) or (np.nan, np.nan) for n in self.span]
        return np.array(rows, dtype=np.float64).reshape(-1, 2)

    def appearances(self) -> dict[str, Appearance]:
        """Of the target, the destination and the end effector; none if the bag does not say."""
        if (start := self.trial.event(Kind.START)) is None or self.setup is None:
            return {}
        names = (start.target, start.destination, self.setup.effector)
        known = self.setup.study.appearance
        if not all(name in known for name in names):
            return {}
        return {point: known[name] for point, name in zip(POINTS, names, strict=True)}

    def _read(self) -> None:
        indexed = all(path.suffix == ".mcap" for path in storage_files(self.bag))
        held_bytes = 0
        for topic, received_ns, data in read_bag(self.bag):
            if topic == self._topic:
                stamp_ns = messages.stamp_ns(data)
                self._received_ns[stamp_ns] = received_ns
                held_bytes += len(data)
                if held_bytes <= _HELD_BYTES or not indexed:
                    self._held[stamp_ns] = data

    def _fetch(self, stamp_ns: int) -> bytes:
        received_ns = self._received_ns[stamp_ns]
        for path in storage_files(self.bag):
            with path.open("rb") as file:
                try:
                    found = SeekingReader(file).iter_messages(
                        [self._topic], starting_at=received_ns, ending_at=received_ns
                    )
                    for _, _, message in found:
                        if messages.stamp_ns(message.data) == stamp_ns:
                            return message.data
                except _NO_INDEX:
                    break
        raise GazeTeachError(f"{self.bag} has no usable index: run `gaze-teach recover {self.bag}`")
