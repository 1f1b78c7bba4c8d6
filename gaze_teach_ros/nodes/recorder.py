"""Writes one bag for each attempt at a trial."""

import functools
import shutil
import time
from dataclasses import asdict
from pathlib import Path

from gaze_teach_ros import topics
from gaze_teach_ros.health import Health, Level
from gaze_teach_ros.msg import StreamReport
from gaze_teach_ros.nodes.base import GraphNode, Status, run
from gaze_teach_ros.recording.bag import Record
from gaze_teach_ros.recording.recorder import TICK_PERIOD_S, RecorderSettings, TrialRecorder
from gaze_teach_ros.recording.writers import choose_writer

_DRAIN_PERIOD_S = 0.02
_IDLE_AFTER_S = 2.0


class RecorderParameters(RecorderSettings):
    folder: Path
    streams: tuple[str, ...]
    extras: tuple[str, ...] = ()


class RecorderNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        settings = self._settings = self.read_settings(RecorderParameters)
        open_writer = choose_writer(settings.writer, settings.storage)
        self._recorder = TrialRecorder(
            settings.folder, settings.streams, settings, open_writer, settings.extras
        )
        self._status = Status(self.publisher(topics.RECORDER_STATUS))
        # Extras first: the streams close a bag, and would leave out what was waiting behind them.
        in_order = sorted(self._recorder.topics, key=lambda each: each.name not in settings.extras)
        self._drains = [
            self.collect(topic.name, functools.partial(self._receive, topic.name), raw=True)
            for topic in in_order
        ]
        self._often, self._streamed_s = self.every(_DRAIN_PERIOD_S, self._drain), 0.0
        self.every(TICK_PERIOD_S, self._tick)
        self.report_health(self._health)

    def close(self) -> None:
        self._drain()
        self._recorder.close("the run was stopped")

    def _drain(self) -> None:
        for drain in self._drains:
            drain()

    def _receive(self, topic: str, data: bytes) -> None:
        if topic in self._settings.streams:
            self._streamed_s = time.monotonic()
        self._recorder.receive(Record(topic, time.time_ns(), data))

    def _tick(self) -> None:
        if self._often.is_canceled():
            self._drain()
        flowing = time.monotonic() - self._streamed_s < _IDLE_AFTER_S
        if flowing == self._often.is_canceled():  # waking so often is most of an idle node's work
            self._often.reset() if flowing else self._often.cancel()
        now_ns = time.time_ns()
        self._recorder.tick(now_ns)
        closed = self._recorder.closed
        self._status.say(
            obstacle=self._recorder.obstacle(now_ns),
            closed_bag=closed.name,
            error=closed.error,
            streams=[StreamReport(**asdict(report)) for report in closed.streams],
        )

    def _health(self) -> list[Health]:
        free_mb = shutil.disk_usage(self._settings.folder).free // 2**20
        margin = free_mb / self._settings.min_free_mb
        level = Level.ERROR if margin < 1 else Level.WARN if margin < 4 else Level.OK
        return [Health("disk", level, f"{free_mb / 1024:.1f} GB free", {"free_mb": free_mb})]


if __name__ == "__main__":
    run(RecorderNode, "recorder")
