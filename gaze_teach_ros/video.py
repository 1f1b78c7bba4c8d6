"""Pictures between their three forms: H.264, JPEG and arrays."""

from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray


def encode_jpeg(bgr: NDArray[np.uint8], quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def decode_jpeg(jpeg: bytes | NDArray[np.uint8]) -> NDArray[np.uint8] | None:
    """BGR; None if the bytes are no picture."""
    bgr = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if len(jpeg) else None
    return None if bgr is None else np.asarray(bgr, dtype=np.uint8)


def live_decoder(codec: str, extradata: bytes | None = None) -> av.VideoCodecContext:
    decoder = av.CodecContext.create(codec, "r")
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.extradata = extradata
    decoder.thread_count = 1  # each further thread adds a frame of delay
    return decoder


class JpegEncoder:
    """For decoded video. It keeps its colour converter, which is slow to set up."""

    def __init__(self, quality: int = 85) -> None:
        self._quality, self._reformatter = quality, VideoReformatter()

    def encode(self, frame: av.VideoFrame) -> bytes:
        bgr = self._reformatter.reformat(frame, format="bgr24", threads=1).to_ndarray()
        return encode_jpeg(np.asarray(bgr, dtype=np.uint8), self._quality)


class H264Encoder:
    """As a live camera encodes: one Annex B access unit a frame, and a key frame a second."""

    def __init__(self, width: int, height: int, fps: int = 25) -> None:
        codec = self._codec = av.CodecContext.create("libx264", "w")
        codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
        codec.time_base, codec.framerate, codec.gop_size = Fraction(1, fps), Fraction(fps), fps
        codec.bit_rate, codec.thread_count = min(4 * width * height, 5_000_000), 1
        codec.options = {"preset": "ultrafast", "tune": "zerolatency"}
        self._reformatter = VideoReformatter()
        self._encoded = 0

    def encode(self, rgb: NDArray[np.uint8]) -> bytes:
        frame = av.VideoFrame.from_ndarray(rgb, format="rgb24")
        frame = self._reformatter.reformat(frame, format="yuv420p", threads=1)
        frame.pts, self._encoded = self._encoded, self._encoded + 1
        return b"".join(map(bytes, self._codec.encode(frame)))
