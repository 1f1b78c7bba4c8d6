"""ROS messages as bytes, without ROS: definitions, encoding and decoding."""

import functools
import struct
from typing import Any

import yaml
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from gaze_teach_ros import resources, topics
from gaze_teach_ros.recording.bag import Record, Topic

_FOREVER = {"sec": 9223372036, "nsec": 854775807}
# Integers, since Humble's player cannot parse names: keep last, reliable, transient local.
_LATCHED_QOS = {
    "history": 1,
    "depth": 10,
    "reliability": 1,
    "durability": 1,
    "deadline": dict(_FOREVER),
    "lifespan": dict(_FOREVER),
    "liveliness": 1,
    "liveliness_lease_duration": dict(_FOREVER),
    "avoid_ros_namespace_conventions": False,
}


@functools.cache
def _typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    types = {}
    for path in (resources.share_dir() / "msg").glob("*.msg"):
        types.update(get_types_from_msg(path.read_text("utf-8"), f"gaze_teach_ros/msg/{path.stem}"))
    store.register(types)
    return store


@functools.cache
def describe(name: str) -> Topic:
    """One of our topics, with all that a bag says about it."""
    type_name = topics.type_of(name)
    return Topic(
        name,
        type_name,
        definition=_typestore().generate_msgdef(type_name, ros_version=2)[0],
        type_hash=_typestore().hash_rihs01(type_name),
        qos=yaml.safe_dump([_LATCHED_QOS], sort_keys=False) if name in topics.LATCHED else "",
    )


def decode(topic: str, data: bytes) -> Any:
    return _typestore().deserialize_cdr(data, topics.type_of(topic))


def encode(topic: str, stamp_ns: int, frame_id: str = "", **fields: Any) -> bytes:
    types: dict[str, Any] = _typestore().types
    stamp = types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, 10**9))
    header = types["std_msgs/msg/Header"](stamp, frame_id)
    message = types[topics.type_of(topic)](header=header, **fields)
    return bytes(_typestore().serialize_cdr(message, topics.type_of(topic)))


def record(topic: str, stamp_ns: int, frame_id: str = "", **fields: Any) -> Record:
    """A message received at the moment of its capture, as in an imported bag."""
    return Record(topic, stamp_ns, encode(topic, stamp_ns, frame_id, **fields))


def stamp_ns(data: bytes) -> int:
    """The stamp of an encoded message that starts with a header."""
    seconds, nanoseconds = struct.unpack_from("<iI" if data[1] else ">iI", data, 4)
    return int(seconds * 10**9 + nanoseconds)
