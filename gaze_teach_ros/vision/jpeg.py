"""Decoding a JPEG no larger than needed, which is several times faster than in full."""

import struct
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
Buffer = bytes | bytearray | memoryview | Image

_FLAGS = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
    1: cv2.IMREAD_COLOR,
}
_FRAME_HEADERS = (0xFFC0, 0xFFC1, 0xFFC2)
_END = b"\xff\xd9"
_MAX_PIXELS = 8192 * 8192  # A damaged header can claim a size that takes gigabytes to decode.


@dataclass(frozen=True)
class Decoded:
    bgr: Image
    reduction: int  # Full-size pixels per pixel of `bgr`.


def decode_reduced(jpeg: Buffer, min_width_px: int) -> Decoded | None:
    """The picture at the smallest scale that is `min_width_px` wide; None if it is damaged."""
    data = bytes(jpeg)
    width_px, height_px = _size_px(data)
    # Some OpenCV versions pad a picture that is cut short with grey, which would move objects.
    if not 0 < width_px * height_px <= _MAX_PIXELS or data.rfind(_END) < 0:
        return None
    reduction = next((r for r in _FLAGS if width_px >= r * min_width_px), 1)
    try:
        bgr = cv2.imdecode(np.frombuffer(data, dtype=np.uint8), _FLAGS[reduction])
    except cv2.error:
        return None
    return None if bgr is None else Decoded(np.asarray(bgr, dtype=np.uint8), reduction)


def _size_px(data: bytes) -> tuple[int, int]:
    """Width and height from the frame header; zeros if there is none."""
    if data[:2] != b"\xff\xd8":
        return 0, 0
    offset = 2
    while offset + 9 <= len(data):
        marker, length, _, height_px, width_px = struct.unpack_from(">HHBHH", data, offset)
        if marker in _FRAME_HEADERS:
            return width_px, height_px
        offset += 2 + length
    return 0, 0
