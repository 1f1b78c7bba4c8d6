"""One point through any video, both ways from one click."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.video import decode_jpeg, encode_jpeg
from gaze_teach_ros.vision.jpeg import Image
from gaze_teach_ros.vision.point_tracker import PointTracker
from gaze_teach_ros.vision.shapes import in_view

_SPOOL_QUALITY = 97
_SPOOL_IN_MEMORY_BYTES = 100 * 2**20


class Tracked(NamedTuple):
    frame: int
    x: float
    y: float
    visible: bool


def read_video(path: Path) -> Iterator[Image]:
    """Each frame in BGR, upright as a player shows it, and as large as the first."""
    with path.open("rb") as file:  # Given a name, FFmpeg would also follow addresses.
        try:
            with av.open(file, "r", options={"protocol_whitelist": "none"}) as video:
                size = None
                for frame in video.decode(video.streams.video[0]):
                    size = size or (frame.width, frame.height)
                    bgr = frame.to_ndarray(format="bgr24", width=size[0], height=size[1])
                    yield np.ascontiguousarray(np.rot90(bgr, round(frame.rotation / 90)), np.uint8)
        except (av.FFmpegError, IndexError, OSError):
            raise GazeTeachError(
                f"{path} is cut short or is no video: give a file that a player can show"
            ) from None


def track(frames: Iterable[Image], clicked: int, point_px: tuple[float, float]) -> list[Tracked]:
    """Frames count from 0. Those before the click wait in a temporary file, not in memory."""
    stream, sizes = iter(frames), []
    with tempfile.SpooledTemporaryFile(_SPOOL_IN_MEMORY_BYTES) as spool:
        for number, first in enumerate(stream):
            if number == clicked:
                break
            sizes.append(spool.write(encode_jpeg(first, _SPOOL_QUALITY)))
        else:
            raise GazeTeachError(
                f"the video has {len(sizes)} frames, counted from 0: give a lower --frame"
            )
        size_px = (first.shape[1], first.shape[0])
        if np.isnan(in_view(np.array(point_px), size_px)).any():
            raise GazeTeachError(
                "the point {:g},{:g} is outside the {}x{} picture: ".format(*point_px, *size_px)
                + "give X,Y in pixels from its top left corner"
            )

        def backwards() -> Iterator[Image]:
            for end, size in zip(np.cumsum(sizes).tolist()[::-1], sizes[::-1], strict=True):
                spool.seek(end - size)
                bgr = decode_jpeg(spool.read(size))
                assert bgr is not None
                yield bgr

        rows = [Tracked(clicked, *point_px, True)]
        for step, images in ((-1, backwards()), (1, stream)):
            tracker = PointTracker(first, np.array(point_px))
            for count, bgr in enumerate(images, 1):
                point, visible = tracker.update(bgr)
                visible = visible and bool(np.isfinite(in_view(point, size_px)).all())
                rows.append(Tracked(clicked + step * count, point[0], point[1], visible))
    return sorted(rows)
