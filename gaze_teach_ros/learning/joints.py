"""What a follower did and was told, read from a bag once and cached."""

import io
import json
import math
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros import topics
from gaze_teach_ros.control.arms import JOINT_STATE_NAMES, SIDES, GripperRange, follower
from gaze_teach_ros.control.readings import parse_reading
from gaze_teach_ros.learning.cache import cache_path, fingerprint, write_cache
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.reader import read_bag

_STATES = [topics.joint_states(follower(side)) for side in SIDES]
_ACTIONS = [topics.arm_action(side) for side in SIDES]
_MOTORS = JOINT_STATE_NAMES[:7]


class Stream(NamedTuple):
    stamps_ns: NDArray[np.int64]
    values: NDArray[np.float64]  # a row a stamp

    def at(self, wanted_ns: NDArray[np.int64]) -> NDArray[np.float64]:
        """Interpolated, and held beyond either end."""
        zero_ns = self.stamps_ns[0]  # a float cannot hold the date to the nanosecond
        times = wanted_ns - zero_ns, self.stamps_ns - zero_ns
        return np.stack([np.interp(*times, column) for column in self.values.T], axis=1)


def read_arms(bag: Path) -> tuple[dict[str, Stream], GripperRange | None]:
    """The streams by topic, and the follower's gripper if the bag names its rig.

    An action is six angles and an opening. A state is seven angles, then seven velocities and
    seven efforts, which are zero if not recorded. Failed bus reads are left out.
    """
    path = cache_path(bag, "arms.npz")
    try:
        with path.open("rb") as file, np.load(file) as stored:
            arrays = dict(stored)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        arrays = {}
    if tuple(arrays.get("bag", ())) != fingerprint(bag):
        arrays, content = _read(bag), io.BytesIO()
        np.savez(content, **arrays)
        write_cache(path, [content.getvalue()])
    names = enumerate(_STATES + _ACTIONS)
    streams = {name: Stream(arrays[f"stamps{n}"], arrays[f"values{n}"]) for n, name in names}
    if "gripper" not in arrays:
        return streams, None
    return streams, GripperRange(closed_rad=arrays["gripper"][0], open_rad=arrays["gripper"][1])


def _read(bag: Path) -> dict[str, Any]:
    arrays: dict[str, Any] = {"bag": fingerprint(bag)}
    rows: dict[str, dict[int, list[float]]] = {name: {} for name in _STATES + _ACTIONS}
    for topic, _, data in read_bag(bag):
        if topic in rows:
            message = messages.decode(topic, data)
            row = _state(message) if topic in _STATES else [*message.joints, message.opening]
            if row and all(map(math.isfinite, row)):
                rows[topic][messages.stamp_ns(data)] = row
        elif topic == topics.EVENT and (setup := messages.decode(topic, data).setup):
            gripper = json.loads(setup)["rig"]["arms"]["grippers"]["follower"]
            arrays["gripper"] = gripper["closed_rad"], gripper["open_rad"]
    for number, by_stamp in enumerate(rows.values()):
        stamps_ns = sorted(by_stamp)
        arrays[f"stamps{number}"] = np.array(stamps_ns, np.int64)
        arrays[f"values{number}"] = np.array([by_stamp[ns] for ns in stamps_ns], np.float64)
    return arrays


def _state(message: Any) -> list[float]:
    if (reading := parse_reading(0, message.name, message.position)) is None:
        return []
    row = list(reading.joints)
    for column in (message.velocity.tolist(), message.effort.tolist()):
        named = dict(zip(message.name, column, strict=False))
        row += [v if math.isfinite(v := named.get(name, 0.0)) else 0.0 for name in _MOTORS]
    return row
