"""Simulated trials as the distance node would receive them, with the truth beside each frame."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from fractions import Fraction

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.sim.wearer import SceneRenderer, Timeline, Truth, Visible, Wearer

FRAME_NS = 40_000_000
_GAZE_NS = 20_000_000
GAZE_LAG_NS = 7_000_000  # The tracker and the camera do not tick together.
_BITS_PER_PIXEL_S = 2e6 / (960 * 540)
_AFTER_S = 0.2

GazeSample = tuple[int, float, float, bool]


@dataclass(frozen=True)
class Shot:
    stamp_ns: int
    jpeg: bytes
    truth: Truth
    visible: Visible


@dataclass(frozen=True)
class Footage:
    """One trial from its instruction on, so with a lead-in."""

    target: str
    destination: str
    start_s: float
    timeline: Timeline
    size_px: tuple[int, int]
    shots: list[Shot]
    gaze: list[GazeSample]

    def with_lead_in(self, lead_in_s: float) -> "Footage":
        """Only what a bag holds: nothing from earlier than this before the start."""
        from_ns = to_ns(self.start_s - lead_in_s)
        return replace(
            self,
            shots=[shot for shot in self.shots if shot.stamp_ns >= from_ns],
            gaze=[sample for sample in self.gaze if sample[0] >= from_ns],
        )


def to_ns(t_s: float) -> int:
    return round(t_s * 1e9)


def film(
    wearer: Wearer, trials: Sequence[tuple[str, str]], width: int = 960, height: int = 540
) -> Iterator[Footage]:
    """Film (target, destination) trials back to back, through H.264 and then JPEG."""
    link = _VideoLink(width, height)
    begin_ns = 0
    with closing(SceneRenderer(wearer, width, height)) as renderer:
        for target, destination in trials:
            start_s = wearer.prepare(begin_ns / 1e9, target, destination) + 0.013
            timeline = wearer.perform(start_s)
            end_ns = FRAME_NS * math.ceil(to_ns(timeline.end_s + _AFTER_S) / FRAME_NS)
            shots = [
                Shot(
                    stamp_ns,
                    link.send(renderer.render(stamp_ns / 1e9)),
                    wearer.truth(stamp_ns / 1e9, width, height),
                    renderer.visible(stamp_ns / 1e9),
                )
                for stamp_ns in range(begin_ns, end_ns, FRAME_NS)
            ]
            gaze = [
                _sample(wearer, stamp_ns, width, height)
                for stamp_ns in range(begin_ns + GAZE_LAG_NS, end_ns, _GAZE_NS)
            ]
            yield Footage(target, destination, start_s, timeline, (width, height), shots, gaze)
            begin_ns = end_ns


def _sample(wearer: Wearer, stamp_ns: int, width: int, height: int) -> GazeSample:
    reading = wearer.gaze(stamp_ns / 1e9)
    if reading is None:
        return stamp_ns, math.nan, math.nan, False
    return stamp_ns, reading.x * width, reading.y * height, True


class _VideoLink:
    """The losses between the scene camera and the node: the glasses' H.264, the driver's JPEG."""

    def __init__(self, width: int, height: int) -> None:
        self._encoder = av.CodecContext.create("libx264", "w")
        self._encoder.width, self._encoder.height = width, height
        self._encoder.pix_fmt = "yuv420p"
        self._encoder.time_base = Fraction(FRAME_NS, 10**9)
        self._encoder.framerate = Fraction(10**9, FRAME_NS)
        self._encoder.bit_rate = round(_BITS_PER_PIXEL_S * width * height)
        self._encoder.options = {"preset": "ultrafast", "tune": "zerolatency"}
        self._decoder = av.CodecContext.create("h264", "r")
        self._encoder.thread_count = self._decoder.thread_count = 1
        self._sent = 0

    def send(self, rgb: NDArray[np.uint8]) -> bytes:
        frame = av.VideoFrame.from_ndarray(rgb, format="rgb24")
        frame.pts, self._sent = self._sent, self._sent + 1
        (packet,) = self._encoder.encode(frame)
        (received,) = self._decoder.decode(packet)
        bgr = received.to_ndarray(format="bgr24")
        return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
