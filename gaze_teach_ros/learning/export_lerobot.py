"""A LeRobot dataset, version 3.0, with one file of each kind an episode."""

import json
from collections import defaultdict
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import av
import numpy as np
import pandas as pd
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from gaze_teach_ros.control.arms import ARM_JOINTS
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.attempts import Attempt, episode_name
from gaze_teach_ros.learning.exported import Exported

_FILES_PER_CHUNK = 1000
_FILE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
_DATA, _VIDEO = f"data/{_FILE}.parquet", f"videos/{{video_key}}/{_FILE}.mp4"
_CAMERA = "observation.images."
_QUANTILES = {f"q{percent:02d}": percent / 100 for percent in (1, 10, 50, 90, 99)}
_PIXELS_PER_EPISODE = 2000  # sampled for the statistics

_Table = NDArray[Any]


def write_lerobot(folder: Path, episodes: Iterable[Exported]) -> None:
    if find_spec("pyarrow") is None:
        raise GazeTeachError("this format needs pyarrow: run pip install pyarrow")
    rows: list[dict[str, Any]] = []
    tasks: dict[str, int] = {}
    seen: dict[str, list[_Table]] = defaultdict(list)
    frames, simulated = 0, False
    for number, each in enumerate(episodes):
        attempt, length = each.episode.attempt, len(each.episode.stamps_ns)
        place = dict(
            zip(("chunk_index", "file_index"), divmod(number, _FILES_PER_CHUNK), strict=True)
        )
        tables: dict[str, _Table] = {
            "observation.state": each.episode.states,
            "action": each.episode.actions,
            "timestamp": (np.arange(length) / each.rate_hz).astype(np.float32),
            "frame_index": np.arange(length),
            "episode_index": np.full(length, number),
            "index": frames + np.arange(length),
            "task_index": np.full(length, tasks.setdefault(_task(attempt), len(tasks))),
        }
        columns = {name: list(t) if t.ndim > 1 else t for name, t in tables.items()}
        pd.DataFrame(columns).to_parquet(_new(folder / _DATA.format(**place)), index=False)
        row = {"episode_index": number, "tasks": [_task(attempt)], "length": length}
        row |= {"dataset_from_index": frames, "dataset_to_index": frames + length}
        row |= {"meta/episodes/chunk_index": 0, "meta/episodes/file_index": 0}
        row |= {f"data/{name}": value for name, value in place.items()}
        for camera in each.videos:
            key = _CAMERA + camera
            path = _new(folder / _VIDEO.format(video_key=key, **place))
            tables[key] = _write_video(path, each, camera)
            span = {"from_timestamp": 0.0, "to_timestamp": length / each.rate_hz}
            row |= {f"videos/{key}/{name}": value for name, value in (place | span).items()}
        for name, table in tables.items():
            seen[name].append(table)
            row |= {f"stats/{name}/{k}": v for k, v in _statistics(name, table, length).items()}
        rows.append(row | {"source": episode_name(attempt.bag)})
        frames, simulated = frames + length, simulated or attempt.simulated

    first_file = _FILE.format(chunk_index=0, file_index=0)
    pd.DataFrame(rows).to_parquet(_new(folder / f"meta/episodes/{first_file}.parquet"), index=False)
    by_task = pd.DataFrame({"task_index": list(tasks.values())}, pd.Index(list(tasks), name="task"))
    by_task.to_parquet(folder / "meta/tasks.parquet")
    statistics = {name: _statistics(name, np.concatenate(t), frames) for name, t in seen.items()}
    information = {
        "codebase_version": "v3.0",
        "robot_type": "aloha" + "_simulated" * simulated,
        "fps": each.rate_hz,
        "total_episodes": len(rows),
        "total_frames": frames,
        "total_tasks": len(tasks),
        "chunks_size": _FILES_PER_CHUNK,
        "data_files_size_in_mb": 100,
        "video_files_size_in_mb": 200,
        "splits": {"train": f"0:{len(rows)}"},
        "data_path": _DATA,
        "video_path": _VIDEO,
        "features": {name: _feature(name, table, each) for name, table in tables.items()},
    }
    for name, content in (("info", information), ("stats", statistics)):
        (folder / f"meta/{name}.json").write_text(json.dumps(content, indent=2), "utf-8")


def _new(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _task(attempt: Attempt) -> str:
    named = f"Move the {attempt.target} to the {attempt.destination}.".replace("_", " ")
    return named if attempt.target else "Do as demonstrated."


def _write_video(path: Path, each: Exported, camera: str) -> _Table:
    """Returns a sample of its pixels, from 0 to 1. Every second frame is a key, for seeking."""
    video, reformatter, rng, pixels = (
        each.videos[camera],
        VideoReformatter(),
        np.random.default_rng(0),
        [],
    )
    if any(length % 2 for length in video.size_px):
        raise GazeTeachError(f"H.264 needs an even width and height, unlike {camera}: leave it out")
    with av.open(str(path), "w") as container:
        options = {"g": "2", "crf": "20", "preset": "veryfast"}
        stream = container.add_stream("libx264", each.rate_hz, options)
        codec = stream.codec_context
        (codec.width, codec.height), codec.pix_fmt = video.size_px, "yuv420p"
        for rgb in map(video.rgb, video.during(each.episode)):
            frame = av.VideoFrame.from_ndarray(rgb, format="rgb24")
            container.mux(stream.encode(reformatter.reformat(frame, format="yuv420p", threads=1)))
            count = _PIXELS_PER_EPISODE // len(each.episode.stamps_ns) + 1
            pixels.append(rng.choice(rgb.reshape(-1, 3), count))
        container.mux(stream.encode())
    return np.concatenate(pixels, dtype=np.float32) / 255


def _statistics(name: str, table: _Table, frames: int) -> dict[str, list[Any]]:
    values = table.reshape(len(table), -1).astype(np.float64)
    found = {
        "min": values.min(0),
        "max": values.max(0),
        "mean": values.mean(0),
        "std": values.std(0),
    }
    found |= {key: np.quantile(values, share, axis=0) for key, share in _QUANTILES.items()}
    shape = (3, 1, 1) if name.startswith(_CAMERA) else (-1,)
    return {key: value.reshape(shape).tolist() for key, value in found.items()} | {
        "count": [frames]
    }


def _feature(name: str, table: _Table, each: Exported) -> dict[str, Any]:
    if name.startswith(_CAMERA):
        width, height = each.videos[name.removeprefix(_CAMERA)].size_px
        video = {"height": height, "width": width, "channels": 3, "fps": each.rate_hz}
        details = video | {"codec": "h264", "pix_fmt": "yuv420p", "is_depth_map": False}
        return {
            "dtype": "video",
            "shape": [height, width, 3],
            "names": ["height", "width", "channels"],
            "info": {f"video.{key}": value for key, value in details.items()}
            | {"has_audio": False},
        }
    joints = [f"{side}_{joint}" for side in each.sides for joint in (*ARM_JOINTS, "gripper")]
    names = joints if table.ndim > 1 else None
    return {"dtype": str(table.dtype), "shape": [table[0].size], "names": names}
