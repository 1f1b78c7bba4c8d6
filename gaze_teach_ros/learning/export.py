"""Demonstrations in other projects' formats."""

import tempfile
from pathlib import Path

import numpy as np

from gaze_teach_ros.annotation.clip import Clip
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.attempts import Attempt, Found
from gaze_teach_ros.learning.episodes import (
    Progress,
    Request,
    each_whole,
    find_demonstrations,
    resample,
)
from gaze_teach_ros.learning.export_aloha import write_aloha
from gaze_teach_ros.learning.export_lerobot import write_lerobot
from gaze_teach_ros.learning.exported import Exported, Video
from gaze_teach_ros.learning.policy_settings import Windows
from gaze_teach_ros.study.exports import note_export

FORMATS = {"lerobot": write_lerobot, "aloha": write_aloha}
_ALOHA_HZ = 50  # its files hold no times, so its tools assume this


def export_demonstrations(
    root: Path,
    out: Path,
    format_name: str,
    request: Request,
    rate_hz: int | None = None,
    progress: Progress = lambda items, doing: items,
) -> Found:
    """One episode is in memory at a time. `out` appears whole or not at all."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise GazeTeachError(f"{out} is not empty, and is kept: choose another --out")
    found, request = find_demonstrations(root, request)
    if format_name == "aloha":
        rate_hz = rate_hz or _ALOHA_HZ
    steps_hz = rate_hz or _frame_rate_hz(found.attempts[0].bag, request.cameras[0])
    sizes_px: dict[str, tuple[int, int]] = {}

    def load(attempt: Attempt) -> Exported:
        videos = {name: Video(Clip(attempt.bag, name)) for name in request.cameras}
        stamps_ns = [video.stamps_ns for video in videos.values()]
        episode = resample(attempt, request, stamps_ns, steps_hz, Windows().run_on_s)
        for name, video in videos.items():
            video.size_px = sizes_px.setdefault(name, video.size_px)
        return Exported(episode, request.sides, steps_hz, videos)

    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial", dir=out.parent) as scratch:
        (partial := Path(scratch, out.name)).mkdir()
        FORMATS[format_name](partial, each_whole(found, load, progress))
        note_export((attempt.bag for attempt in found.attempts), out)
        if out.exists():
            out.rmdir()
        partial.rename(out)
    return found


def _frame_rate_hz(bag: Path, camera: str) -> int:
    steps_ns = np.diff(Clip(bag, camera).stamps_ns)
    return max(round(1e9 / np.median(steps_ns)), 1) if len(steps_ns) else 1
