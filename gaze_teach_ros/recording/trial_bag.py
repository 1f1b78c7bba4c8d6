"""One attempt's bag, decoded."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from gaze_teach_ros import topics
from gaze_teach_ros.gaze.pairing import GazePairer, Point
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.reader import read_bag
from gaze_teach_ros.study.events import Event, Kind
from gaze_teach_ros.study.setup import Setup


@dataclass
class TrialBag:
    """Everything but the pictures. Streams map each stamp to its message."""

    path: Path
    events: list[Event] = field(default_factory=list)
    gaze: dict[int, Any] = field(default_factory=dict)
    frames: dict[int, Any] = field(default_factory=dict)
    distances: dict[int, Any] = field(default_factory=dict)

    def event(self, kind: Kind) -> Event | None:
        """This attempt's last: the lead-in may hold another's, and a mark may be mended."""
        own = self._own_name()
        return next((e for e in reversed(self.events) if (e.kind, e.bag) == (kind, own)), None)

    @property
    def setup(self) -> Setup | None:
        start = self.event(Kind.START)
        return Setup.model_validate_json(start.setup) if start and start.setup else None

    def pictures(self, topic: str = topics.SCENE) -> Iterator[tuple[int, Any]]:
        """Each frame's stamp and JPEG."""
        for record in read_bag(self.path):
            if record.topic == topic:
                yield messages.stamp_ns(record.data), messages.decode(topic, record.data).data

    def gaze_by_frame(self) -> dict[int, Point | None]:
        pairer: GazePairer[int] = GazePairer()
        paired = []
        for stamp_ns in sorted({*self.gaze, *self.frames}):
            if sample := self.gaze.get(stamp_ns):
                paired += pairer.add_gaze(stamp_ns, sample.x, sample.y, sample.valid)
            if stamp_ns in self.frames:
                paired += pairer.add_frame(stamp_ns, stamp_ns)
        return dict(paired + pairer.flush())

    def _own_name(self) -> str:
        return next((e.bag for e in reversed(self.events) if e.kind == Kind.START), "")


def read_trial(bag: Path) -> TrialBag:
    trial = TrialBag(bag)
    streams = {
        topics.GAZE: trial.gaze,
        topics.SCENE_INFO: trial.frames,
        topics.DISTANCE: trial.distances,
    }
    for topic, _, data in read_bag(bag):
        if topic in streams:
            streams[topic][messages.stamp_ns(data)] = messages.decode(topic, data)
        elif topic == topics.EVENT:
            message = messages.decode(topic, data)
            values = (getattr(message, each.name) for each in fields(Event)[1:])
            trial.events.append(Event(messages.stamp_ns(data), *values))
    return trial
