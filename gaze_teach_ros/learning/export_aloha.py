"""ALOHA's compressed HDF5 episodes."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.learning.attempts import episode_name
from gaze_teach_ros.learning.episodes import state_stream
from gaze_teach_ros.learning.exported import Exported, Video
from gaze_teach_ros.learning.joints import read_arms
from gaze_teach_ros.parallel import usable_cores
from gaze_teach_ros.video import encode_jpeg

_JPEG_QUALITY = 95  # the frames have been through JPEG once already


def write_aloha(folder: Path, episodes: Iterable[Exported]) -> None:
    for number, each in enumerate(episodes):
        episode, attempt = each.episode, each.episode.attempt
        streams, _ = read_arms(attempt.bag)
        arms = [state_stream(streams, side).at(episode.stamps_ns) for side in each.sides]
        tables: dict[str, NDArray[Any]] = {
            "action": episode.actions,
            "observations/qpos": episode.states,
            "observations/qvel": np.hstack([arm[:, 7:14] for arm in arms]),
            "observations/effort": np.hstack([arm[:, 14:] for arm in arms]),
        }
        jpegs = {name: _jpegs(video, video.during(episode)) for name, video in each.videos.items()}
        tables["compress_len"] = np.array([list(map(len, frames)) for frames in jpegs.values()])
        longest = int(tables["compress_len"].max())
        with h5py.File(folder / f"episode_{number}.hdf5", "w") as file:
            file.attrs.update(
                sim=attempt.simulated, compress=True, source=episode_name(attempt.bag)
            )
            for name, table in tables.items():
                file[name] = table.astype(np.float32)
            for name, frames in jpegs.items():
                padded = np.array(frames, f"S{longest}").view(np.uint8)
                file[f"observations/images/{name}"] = padded.reshape(len(frames), longest)


def _jpegs(video: Video, frames: list[int]) -> list[bytes]:
    """ALOHA hands RGB to an encoder that expects BGR, and its readers rely on that."""
    distinct = set(frames)  # at 50 Hz, most cameras' frames come twice
    with ThreadPoolExecutor(len(usable_cores())) as pool:
        jpegs = pool.map(lambda frame: encode_jpeg(video.rgb(frame), _JPEG_QUALITY), distinct)
        by_frame = dict(zip(distinct, jpegs, strict=True))
    return [by_frame[frame] for frame in frames]
