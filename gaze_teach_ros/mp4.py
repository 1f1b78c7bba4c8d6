"""Videos for people to watch."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
from av.video.reformatter import VideoReformatter

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import replacing
from gaze_teach_ros.vision.jpeg import Image

_MS = Fraction(1, 1000)
_FRAME_MS, _LONGEST_PAUSE_MS = 40, 500


def write_mp4(path: Path, frames: Iterable[tuple[int, Image]]) -> None:
    """Stamps and BGR pictures of even sides. It keeps their pace, but for long pauses."""
    reformatter, time_ms, last_ns = VideoReformatter(), 0, None
    with replacing(path) as partial, av.open(partial, "w", format="mp4") as video:
        stream = video.add_stream("libx264", rate=25, options={"preset": "superfast", "crf": "24"})
        stream.codec_context.time_base = _MS
        for stamp_ns, bgr in frames:
            if last_ns is None:
                stream.height, stream.width = bgr.shape[:2]
            elif 0 <= (step_ms := (stamp_ns - last_ns) // 10**6) <= _LONGEST_PAUSE_MS:
                time_ms += max(step_ms, 1)
            else:
                time_ms += _FRAME_MS
            frame = av.VideoFrame.from_ndarray(bgr, format="bgr24")
            frame = reformatter.reformat(frame, stream.width, stream.height, "yuv420p")
            frame.pts, frame.time_base, last_ns = time_ms, _MS, stamp_ns
            video.mux(stream.encode(frame))
        if last_ns is None:
            raise GazeTeachError(f"there is no picture to put in {path}")
        video.mux(stream.encode())


def write_text(bgr: Image, text: str, origin: tuple[int, int]) -> None:
    cv2.putText(bgr, text, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255,) * 3, 1, cv2.LINE_AA)


def caption(bgr: Image, top: str, bottom: str) -> None:
    bgr[:30] //= 3
    bgr[-30:] //= 3
    write_text(bgr, top, (10, 20))
    write_text(bgr, bottom, (10, len(bgr) - 10))
