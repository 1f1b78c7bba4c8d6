"""One bag an attempt: opened by a trial's start event, closed when the streams pass its end."""

import shutil
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import Field

from gaze_teach_ros import topics
from gaze_teach_ros.control.arms import ArmState
from gaze_teach_ros.control.readings import parse_reading
from gaze_teach_ros.files import FolderLock
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.bag import BagWriter, OpenWriter, Record
from gaze_teach_ros.recording.clocks import ClockWatch
from gaze_teach_ros.recording.streams import StreamReport, report_stream
from gaze_teach_ros.study.events import Kind
from gaze_teach_ros.yaml_files import Settings

TICK_PERIOD_S = 0.1  # how often to call tick(); also what a crash can lose
# Generous, because Glasses 3 video slows sharply when nothing in view moves.
_STALE_NS = 2 * 10**9
_EVENT_DELAY_NS = 2 * 10**9  # how late a start event may come and still find its lead-in
_EARLY_NS = 150_000_000
_JOINT_STATE = "sensor_msgs/msg/JointState"
_RESERVE_MB = 16  # a trial stops while the bag's index and the journal still fit


class RecorderSettings(Settings):
    writer: Literal["mcap", "rosbag2"] = "mcap"
    storage: str = "mcap"
    lead_in_s: float = Field(default=1.0, ge=0, le=30)
    close_timeout_s: float = Field(default=3.0, gt=0, le=60)
    min_free_mb: int = Field(default=500, ge=2 * _RESERVE_MB)


@dataclass(frozen=True)
class ClosedBag:
    name: str = ""
    error: str = ""
    streams: tuple[StreamReport, ...] = ()


@dataclass
class _OpenBag:
    name: str
    writer: BagWriter
    lock: FolderLock
    start_ns: int
    end_ns: int | None = None
    deadline_ns: int = 0
    stamps_ns: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    invalid_ns: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))


def disk_obstacle(folder: Path, needed_mb: int) -> str:
    free_mb = shutil.disk_usage(folder).free // 2**20
    if free_mb >= needed_mb:
        return ""
    return f"the disk of {folder} is full ({free_mb} MB left, {needed_mb} needed): free some space"


def _is_pose(record: Record) -> bool:
    state = messages.decode(record.topic, record.data)
    return parse_reading(0, state.name, state.position.tolist()) is not None


class TrialRecorder:
    """`streams` flow without pause, and a trial cannot do without them; `extras` come and go."""

    def __init__(
        self,
        folder: Path,
        streams: Sequence[str],
        settings: RecorderSettings,
        open_writer: OpenWriter,
        extras: Sequence[str] = (),
    ) -> None:
        self.closed = ClosedBag()
        self._folder, self._streams, self._settings = folder, streams, settings
        self._open_writer = open_writer
        self.topics = [messages.describe(name) for name in (*streams, *extras, topics.EVENT)]
        self._arm_obstacle = "the arms have not started" * (topics.ARM_STATUS in extras)
        self._lead_in_ns = round(settings.lead_in_s * 1e9)
        self._recent: deque[Record] = deque()
        self._heard_ns: dict[str, int] = {}
        self._flowing_since_ns: dict[str, int] = {}
        self._bag: _OpenBag | None = None
        self._clocks = ClockWatch()

    def obstacle(self, now_ns: int) -> str:
        """Why no trial can start now, or "" if one can."""
        if self._arm_obstacle:
            return self._arm_obstacle
        silent = [name for name in self._streams if self._is_stale(name, now_ns)]
        if topics.EVENT not in self._heard_ns:
            silent.append(topics.EVENT)
        if silent:
            return f"nothing is arriving on {', '.join(silent)}"
        if any(now_ns - self._flowing_since_ns[name] < self._lead_in_ns for name in self._streams):
            return "the streams have only just started"
        return self._clocks.disagreement() or disk_obstacle(
            self._folder, self._settings.min_free_mb
        )

    def receive(self, record: Record) -> None:
        self._watch_own_clock()
        if topics.type_of(record.topic) == _JOINT_STATE and not _is_pose(record):
            return  # it then shows as a gap
        now_ns = record.received_ns
        if self._is_stale(record.topic, now_ns):
            self._flowing_since_ns[record.topic] = now_ns
        self._heard_ns[record.topic] = now_ns
        self._recent.append(record)
        while self._recent[0].received_ns < now_ns - self._lead_in_ns - _EVENT_DELAY_NS:
            self._recent.popleft()
        self._write(record)
        if record.topic == topics.EVENT:
            self._follow(record)
        elif record.topic == topics.ARM_STATUS:
            self._follow_arms(record)
        elif record.topic == topics.DIAGNOSTICS:
            self._compare_clocks(record)
        bag = self._bag
        if bag and bag.end_ns is not None and self._streams_have_passed(bag, bag.end_ns):
            self.close()

    def tick(self, now_ns: int) -> None:
        self._watch_own_clock()
        bag = self._bag
        if bag is None:
            return
        if bag.end_ns is not None and now_ns >= bag.deadline_ns:
            self.close()
        elif disk_obstacle(self._folder, _RESERVE_MB):
            self.close(f"the disk of {self._folder} is full: free some space")
        else:
            try:
                bag.writer.flush()
            except OSError as error:
                self._abandon(bag, error)

    def close(self, error: str = "") -> None:
        bag = self._bag
        if bag is None:
            return
        try:
            bag.writer.close()
        except OSError as failure:
            self._abandon(bag, failure)
            return
        reports = (
            report_stream(name, bag.stamps_ns[name], bag.start_ns, end_ns, bag.invalid_ns[name])
            for name in self._streams
            if (end_ns := bag.end_ns) is not None
        )
        self._release(bag, ClosedBag(bag.name, error, tuple(reports)))

    def _follow(self, record: Record) -> None:
        event = messages.decode(record.topic, record.data)
        stamp_ns = messages.stamp_ns(record.data)
        if event.kind == Kind.START:
            self.close("another trial began")
            self._start(Path(event.bag).name, stamp_ns)
        elif self._bag and event.bag == self._bag.name and event.kind == Kind.END:
            self._bag.end_ns = stamp_ns
            self._bag.deadline_ns = record.received_ns + round(self._settings.close_timeout_s * 1e9)

    def _follow_arms(self, record: Record) -> None:
        status = messages.decode(record.topic, record.data)
        following = status.state == ArmState.FOLLOWING
        self._arm_obstacle = "" if following else f"the arms are {status.state} ({status.message})"
        if self._bag and self._bag.end_ns is None and not following:
            self.close(self._arm_obstacle)

    def _compare_clocks(self, record: Record) -> None:
        for status in messages.decode(record.topic, record.data).status[:1]:
            self._clocks.heard(
                status.hardware_id, messages.stamp_ns(record.data), record.received_ns
            )

    def _watch_own_clock(self) -> None:
        if self._clocks.was_set():
            self.close("the system clock was set")
            # These are in the old time, and the streams must first fill a new lead-in.
            self._recent.clear()
            self._heard_ns = {t: ns for t, ns in self._heard_ns.items() if t not in self._streams}

    def _start(self, name: str, start_ns: int) -> None:
        path = self._folder / name
        try:
            if path.exists():
                raise FileExistsError(None, "it exists already, and is kept")
            writer = self._open_writer(path, self.topics)
            self._bag = _OpenBag(name, writer, FolderLock(path), start_ns)
        except OSError as error:
            self.closed = self._failed(name, error)
            return
        for record in self._recent:
            # What was on its way when the clock was set back is dated in the future.
            latest_ns = record.received_ns + _EARLY_NS
            if start_ns - self._lead_in_ns <= messages.stamp_ns(record.data) <= latest_ns:
                self._write(record)
        self.tick(start_ns)

    def _write(self, record: Record) -> None:
        bag = self._bag
        if bag is None:
            return
        try:
            bag.writer.write(record)
        except OSError as error:
            self._abandon(bag, error)
        stamp_ns = messages.stamp_ns(record.data)
        bag.stamps_ns[record.topic].append(stamp_ns)
        if record.topic == topics.GAZE and not messages.decode(record.topic, record.data).valid:
            bag.invalid_ns[record.topic].append(stamp_ns)

    def _streams_have_passed(self, bag: _OpenBag, end_ns: int) -> bool:
        stamps = (bag.stamps_ns[name] for name in self._streams)
        return all(stamps_ns and stamps_ns[-1] > end_ns for stamps_ns in stamps)

    def _is_stale(self, topic: str, now_ns: int) -> bool:
        return topic not in self._heard_ns or now_ns - self._heard_ns[topic] > _STALE_NS

    def _abandon(self, bag: _OpenBag, error: OSError) -> None:
        bag.writer.abandon()
        self._release(bag, self._failed(bag.name, error))

    def _failed(self, name: str, error: OSError) -> ClosedBag:
        return ClosedBag(name, f"cannot write {self._folder / name}: {error.strerror}")

    def _release(self, bag: _OpenBag, closed: ClosedBag) -> None:
        bag.lock.close()
        self._bag, self.closed = None, closed
