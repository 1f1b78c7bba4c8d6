"""Between ROS messages and the plain types of the core."""

import array
import time
from dataclasses import asdict, fields
from typing import Any

from builtin_interfaces.msg import Time
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from gaze_teach_ros.control.readings import Reading, parse_reading
from gaze_teach_ros.health import Health, Level
from gaze_teach_ros.msg import TrialEvent
from gaze_teach_ros.recording.streams import StreamReport
from gaze_teach_ros.study.events import Event

_EVENT_FIELDS = [field.name for field in fields(Event) if field.name != "stamp_ns"]


def header(stamp_ns: int | None = None, frame_id: str = "") -> Any:
    seconds, nanoseconds = divmod(time.time_ns() if stamp_ns is None else stamp_ns, 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame_id)


def stamp_ns(message: Any) -> int:
    return int(message.header.stamp.sec * 10**9 + message.header.stamp.nanosec)


def jpeg_message(capture_ns: int, frame_id: str, jpeg: bytes) -> Any:
    # rclpy checks `bytes` element by element, and takes an array as it is.
    data = array.array("B", jpeg)
    return CompressedImage(header=header(capture_ns, frame_id), format="jpeg", data=data)


def event_message(event: Event) -> Any:
    values: dict[str, Any] = asdict(event) | {"kind": str(event.kind), "state": str(event.state)}
    return TrialEvent(header=header(values.pop("stamp_ns")), **values)


def to_event(message: Any) -> Event:
    return Event(stamp_ns(message), **{name: getattr(message, name) for name in _EVENT_FIELDS})


def to_reading(joint_state: Any) -> Reading | None:
    state = joint_state
    return parse_reading(stamp_ns(state), state.name, state.position, state.effort)


def to_streams(recorder_status: Any) -> list[StreamReport]:
    names = [field.name for field in fields(StreamReport)]
    return [StreamReport(*(getattr(each, n) for n in names)) for each in recorder_status.streams]


def to_health(diagnostics: Any) -> list[Health]:
    return [
        Health(
            status.name,
            Level(min(status.level[0], Level.ERROR)),
            status.message,
            {pair.key: pair.value for pair in status.values},
        )
        for status in diagnostics.status
    ]
