"""Videos for people to watch."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
from av.video.reformatter import VideoReformatter

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import replacing
from gaze_teach_ros.vision.jpeg import Image

_MS = Fraction(1, 1000)
_FRAME_MS = 40

Take = Iterable[tuple[int, Image]]  # stamps, and BGR pictures of even sides


def write_mp4(path: Path, takes: Iterable[Take]) -> None:
    """One take after another, each at the pace of its stamps, so that a gap shows as a freeze."""
    reformatter, time_ms = VideoReformatter(), -_FRAME_MS
    with replacing(path) as partial, av.open(partial, "w", format="mp4") as video:
        stream = video.add_stream("libx264", rate=25, options={"preset": "superfast", "crf": "24"})
        codec = stream.codec_context
        codec.time_base = _MS
        for step_ms, bgr in chain.from_iterable(map(_with_steps, takes)):
            if time_ms < 0:
                codec.height, codec.width = bgr.shape[:2]
            time_ms += step_ms
            frame = av.VideoFrame.from_ndarray(bgr, format="bgr24")
            frame = reformatter.reformat(frame, codec.width, codec.height, "yuv420p")
            frame.pts, frame.time_base = time_ms, _MS
            video.mux(stream.encode(frame))
        if time_ms < 0:
            raise GazeTeachError(f"there is no picture to put in {path}")
        video.mux(stream.encode())


def _with_steps(take: Take) -> Iterator[tuple[int, Image]]:
    last_ms = None
    for stamp_ns, bgr in take:
        stamp_ms = stamp_ns // 10**6
        yield _FRAME_MS if last_ms is None else max(stamp_ms - last_ms, 1), bgr
        last_ms = stamp_ms


def write_text(bgr: Image, text: str, origin: tuple[int, int]) -> None:
    cv2.putText(bgr, text, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255,) * 3, 1, cv2.LINE_AA)


def caption(bgr: Image, top: str, bottom: str) -> None:
    bgr[:30] //= 3
    bgr[-30:] //= 3
    write_text(bgr, top, (10, 20))
    write_text(bgr, bottom, (10, len(bgr) - 10))
