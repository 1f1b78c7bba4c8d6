"""A recording's folder on the Glasses 3's SD card."""

import gzip
import json
import zlib
from collections.abc import Generator, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import av

from gaze_teach_ros.devices.glasses3.gaze_objects import SCENE_SIZE_PX, GazeObject
from gaze_teach_ros.errors import GazeTeachError

_MAX_LINE_BYTES = 2**20
_AGAIN = "copy the folder from the SD card again"


def find_recordings(path: Path) -> list["CardRecording"]:
    """The recordings at or under `path`; a file stands for its folder."""
    root = path.parent if path.is_file() else path
    markers = [*root.rglob("recording.g3"), *root.rglob("gazedata.gz")]
    if not markers:
        raise GazeTeachError(f"no Glasses 3 recording (recording.g3 or gazedata.gz) in {path}")
    return [CardRecording(folder) for folder in sorted({marker.parent for marker in markers})]


class CardRecording:
    """Times are seconds on the video's timeline. Only the gaze file has to be there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._gaze_file, self._event_file = folder / "gazedata.gz", folder / "eventdata.gz"
        video_file = folder / "scenevideo.mp4"
        self.video_file = video_file if video_file.exists() else None
        self.created_ns = 0
        description = folder / "recording.g3"
        if description.exists():
            try:
                content = json.loads(description.read_bytes())
                created = datetime.fromisoformat(content["created"].replace("Z", "+00:00"))
                self._gaze_file = folder / Path(content["gaze"]["file"]).name
                self._event_file = folder / Path(content["events"]["file"]).name
                self.video_file = folder / Path(content["scenecamera"]["file"]).name
            except (ValueError, KeyError, TypeError, AttributeError):
                raise _damaged(description) from None
            self.created_ns = round(created.timestamp() * 1e6) * 1000
        for needed in filter(None, (self._gaze_file, self.video_file)):
            if not needed.exists():
                raise GazeTeachError(f"{needed} is missing: {_AGAIN}")

    def gaze(self) -> Iterator[tuple[float, GazeObject]]:
        return _read_lines(self._gaze_file, "gaze")

    def events(self) -> Iterator[tuple[float, dict[str, Any]]]:
        return _read_lines(self._event_file, "event") if self._event_file.exists() else iter(())

    def size_px(self) -> tuple[int, int]:
        first = next(self.frames(), None)
        return SCENE_SIZE_PX if first is None else (first[1].width, first[1].height)

    def frames(self, from_s: float = 0.0) -> Generator[tuple[float, av.VideoFrame], None, None]:
        """From the key frame before `from_s`."""
        if self.video_file is None:
            return
        try:
            with av.open(str(self.video_file)) as container:
                stream = container.streams.video[0]
                stream.codec_context.thread_type = "AUTO"
                last = stream.index_entries[-1]
                if last.pos + last.size > self.video_file.stat().st_size:
                    raise _damaged(self.video_file)
                if from_s > 0:
                    container.seek(int(from_s * av.time_base))
                for frame in container.decode(stream):
                    yield frame.time, frame
        except (av.FFmpegError, IndexError):
            raise _damaged(self.video_file) from None


def _read_lines(path: Path, kind: str) -> Iterator[tuple[float, dict[str, Any]]]:
    try:
        with gzip.open(path) as file:
            while text := file.readline(_MAX_LINE_BYTES):
                if text.strip() and (line := json.loads(text))["type"] == kind:
                    yield float(line["timestamp"]), dict(line["data"])
    except (EOFError, gzip.BadGzipFile, zlib.error, ValueError, KeyError, TypeError):
        raise _damaged(path) from None


def _damaged(path: Path) -> GazeTeachError:
    return GazeTeachError(f"{path} is cut short or damaged: {_AGAIN}")
