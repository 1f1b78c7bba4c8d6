"""Turns ALOHA's HDF5 episodes into bags with the topics of a Leader-Follower trial."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import h5py
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros import topics
from gaze_teach_ros.control.arms import ARM_JOINTS, SIDES, GripperRange, follower
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.parallel import on_all_cores
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.bag import Record
from gaze_teach_ros.recording.mcap_writer import write_bag
from gaze_teach_ros.video import decode_jpeg, encode_jpeg

_JPEG_QUALITY = 95  # most files have been through JPEG once already
_START_NS = 10**9  # the files hold no times, and ROS takes a stamp of zero for none


def find_episodes(path: Path, out: Path) -> dict[Path, Path]:
    """Each episode at or under `path`, and its bag. Refuses to overwrite any."""
    found = [path] if path.is_file() else sorted(path.rglob("[!.]*"))
    episodes = [p for p in found if p == path or p.suffix.lower() in (".hdf5", ".h5")]
    if not episodes:
        raise GazeTeachError(f"no ALOHA episode (.hdf5) in {path}")
    root = path.parent if path.is_file() else path
    bags = {episode: out / episode.relative_to(root).with_suffix("") for episode in episodes}
    for bag in bags.values():
        if bag.exists():
            raise GazeTeachError(f"{bag} exists already, and is kept: choose another --out")
    return bags


def import_episodes(bags: dict[Path, Path], gripper: GripperRange, rate_hz: float) -> Iterator[int]:
    """Each one's number of steps, in order."""
    return on_all_cores(_import_job, [(*pair, gripper, rate_hz) for pair in bags.items()])


def _import_job(job: tuple[Path, Path, GripperRange, float]) -> int:
    return import_episode(*job)


def import_episode(path: Path, bag: Path, gripper: GripperRange, rate_hz: float = 50.0) -> int:
    """Returns the number of steps."""
    try:
        episode = h5py.File(path, "r")
    except OSError:
        raise GazeTeachError(f"{path} is cut short, or is no HDF5 file: copy it again") from None
    with episode:
        steps = len(_table(episode, "action"))
        cameras = dict(episode.get("observations/images", {}))
        for name, frames in cameras.items():
            if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or len(frames) != steps:
                raise GazeTeachError(
                    f"{path}: camera {name!r} needs a plain name and {steps} frames"
                )
        names = [*map(topics.camera, cameras), *map(topics.arm_action, SIDES)]
        names += [topics.joint_states(follower(side)) for side in SIDES]
        records = _records(episode, cameras, gripper, rate_hz)
        write_bag(bag, [messages.describe(name) for name in names], records)
    return steps


def _table(episode: Any, name: str) -> NDArray[np.float64]:
    table = np.asarray(episode.get(name, ()), dtype=np.float64)
    if table.shape[1:] != (14,) or not len(table) or not np.isfinite(table).all():
        raise GazeTeachError(
            f"{episode.filename} is no whole ALOHA episode: /{name} must be rows of 14 numbers"
        )
    return table.reshape(-1, 2, 7)


def _records(
    episode: Any, cameras: dict[str, Any], gripper: GripperRange, rate_hz: float
) -> Iterator[Record]:
    actions, positions = _table(episode, "action"), _table(episode, "observations/qpos")
    # Simulated episodes have no effort.
    velocities, efforts = (
        _table(episode, name) if name in episode else np.zeros_like(positions)
        for name in ("observations/qvel", "observations/effort")
    )
    if not len(actions) == len(positions) == len(velocities) == len(efforts):
        raise GazeTeachError(f"{episode.filename} has tables of different lengths")
    positions[..., 6] = gripper.closed_rad + positions[..., 6] * (
        gripper.open_rad - gripper.closed_rad
    )
    for step in range(len(actions)):
        stamp_ns = _START_NS + round(step * 1e9 / rate_hz)
        for name, frames in cameras.items():
            if (jpeg := _jpeg(frames[step])) is None:
                raise GazeTeachError(f"{episode.filename}: frame {step} of {name} is no picture")
            data = np.frombuffer(jpeg, np.uint8)
            yield messages.record(topics.camera(name), stamp_ns, name, format="jpeg", data=data)
        for arm, side in enumerate(SIDES):
            yield messages.record(
                topics.joint_states(follower(side)),
                stamp_ns,
                name=[*ARM_JOINTS, "gripper"],
                position=positions[step, arm],
                velocity=velocities[step, arm],
                effort=efforts[step, arm],
            )
            yield messages.record(
                topics.arm_action(side),
                stamp_ns,
                reading_ns=stamp_ns,
                joints=actions[step, arm, :6],
                opening=float(np.clip(actions[step, arm, 6], 0, 1)),
                limited_by="",
            )


def _jpeg(stored: NDArray[np.uint8]) -> bytes | None:
    """ALOHA hands RGB to an encoder that expects BGR, so even its JPEGs have swapped colours."""
    rgb = decode_jpeg(stored) if stored.ndim == 1 else stored
    if rgb is None or rgb.shape[2:] != (3,) or rgb.dtype != np.uint8:
        return None
    return encode_jpeg(np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), np.uint8), _JPEG_QUALITY)
