"""Turns recordings from the Glasses 3's SD card into bags, one a marked trial."""

import contextlib
import functools
import heapq
import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from gaze_teach_ros import topics
from gaze_teach_ros.devices.glasses3.backup import MARK_TAG
from gaze_teach_ros.devices.glasses3.card import CardRecording
from gaze_teach_ros.devices.glasses3.gaze_objects import to_sample
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.samples import SCENE_FRAME_ID, GazeSample, SceneFrame
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.bag import Record
from gaze_teach_ros.recording.mcap_writer import write_bag
from gaze_teach_ros.study.events import Event, Kind
from gaze_teach_ros.video import JpegEncoder

_LEAD_IN_S, _RUN_OUT_S = 1.0, 0.1
_record = functools.partial(messages.record, frame_id=SCENE_FRAME_ID)
_TOPICS = (topics.SCENE, topics.SCENE_INFO, topics.GAZE, topics.EVENT)


@dataclass
class _Cut:
    name: Path
    zero_ns: int  # host time at the start of the recording
    from_s: float = 0.0
    until_s: float = math.inf
    events: list[Event] = field(default_factory=list)


@dataclass(frozen=True)
class Imported:
    bag: Path
    frames: int
    samples: int
    lost: int
    outside: int


def import_recording(
    recording: CardRecording, out: Path, whole: bool = False
) -> Iterator[Imported]:
    """With `whole`, or with no marks, the recording becomes one bag. Nothing is overwritten."""
    size_px = recording.size_px()
    for _ in recording.gaze():  # a damaged file is refused before anything is written
        pass
    cuts = [] if whole else _marked_trials(recording)
    cuts = cuts or [_Cut(Path(recording.folder.resolve().name), recording.created_ns)]
    for cut in cuts:
        if (out / cut.name).exists():
            raise GazeTeachError(
                f"{out / cut.name} exists already, and is kept: choose another --out"
            )
    gaze = [
        to_sample(content, size_px, 0, number, round(t_s * 1e9))
        for number, (t_s, content) in enumerate(recording.gaze())
    ]
    for cut in cuts:
        samples = [each for each in gaze if cut.from_s <= each.device_time_ns / 1e9 <= cut.until_s]
        streams = (_frames(recording, cut), _gaze(samples, cut), _events(cut))
        records = heapq.merge(*streams, key=lambda record: record.received_ns)
        tally = write_bag(out / cut.name, [messages.describe(name) for name in _TOPICS], records)
        lost = sum(not sample.valid for sample in samples)
        outside = sum(sample.valid and not sample.in_image for sample in samples)
        yield Imported(out / cut.name, tally.counts[topics.SCENE], len(samples), lost, outside)


def _marked_trials(recording: CardRecording) -> list[_Cut]:
    marks = []
    for t_s, content in recording.events():
        if content.get("tag") == MARK_TAG:
            try:
                event = TypeAdapter(Event).validate_python(content["object"])
                marks.append((int(content["object"]["sent_ns"]) - round(t_s * 1e9), event))
            except (ValueError, KeyError, TypeError):
                raise GazeTeachError(
                    f"{recording.folder} has a damaged trial mark at {t_s:.1f} s: use --whole"
                ) from None
    cuts = []
    for names, group in itertools.groupby(marks, lambda mark: (mark[1].participant, mark[1].bag)):
        if not all(re.fullmatch(r"[\w-]+", name, re.ASCII) for name in names):
            raise GazeTeachError(f"{recording.folder} has a mark with an unsafe name: use --whole")
        zeros_ns, events = zip(*group, strict=True)
        zero_ns = max(zeros_ns)  # of the mark that reached the glasses soonest
        times_s = {event.kind: (event.stamp_ns - zero_ns) / 1e9 for event in events}
        if Kind.START in times_s:
            span_s = times_s[Kind.START] - _LEAD_IN_S, times_s.get(Kind.END, math.inf) + _RUN_OUT_S
            cuts.append(_Cut(Path(*names), zero_ns, *span_s, list(events)))
    return cuts


def _frames(recording: CardRecording, cut: _Cut) -> Iterator[Record]:
    encoder, sequence = JpegEncoder(), itertools.count()
    with contextlib.closing(recording.frames(cut.from_s)) as decoded:
        for t_s, picture in itertools.takewhile(lambda item: item[0] <= cut.until_s, decoded):
            if t_s >= cut.from_s:
                device_ns, size_px = round(t_s * 1e9), (picture.width, picture.height)
                jpeg = encoder.encode(picture)
                frame = SceneFrame(
                    cut.zero_ns + device_ns, jpeg, next(sequence), device_ns, *size_px
                )
                data = np.frombuffer(jpeg, np.uint8)
                yield _record(topics.SCENE, frame.stamp_ns, format="jpeg", data=data)
                yield _record(topics.SCENE_INFO, frame.stamp_ns, **frame.info_fields())


def _gaze(samples: list[GazeSample], cut: _Cut) -> Iterator[Record]:
    for sample in samples:
        yield _record(topics.GAZE, cut.zero_ns + sample.device_time_ns, **sample.message_fields())


def _events(cut: _Cut) -> Iterator[Record]:
    return (_record(topics.EVENT, **asdict(event)) for event in cut.events)
