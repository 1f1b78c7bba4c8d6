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


@dataclass(frozen=True)
class Decoded:
    bgr: Image
    reduction: int  # Full-size pixels per pixel of `bgr`.


def decode_reduced(jpeg: Buffer, min_width_px: int) -> Decoded | None:
    """The picture at the smallest scale that is `min_width_px` wide; None if it is no JPEG."""
    data = np.frombuffer(jpeg, dtype=np.uint8)
    width_px = _width_px(data.data)
    if not width_px:
        return None
    reduction = next((r for r in _FLAGS if width_px >= r * min_width_px), 1)
    try:
        bgr = cv2.imdecode(data, _FLAGS[reduction])
    except cv2.error:  # A damaged header that claims an absurd size.
        return None
    return None if bgr is None else Decoded(np.asarray(bgr, dtype=np.uint8), reduction)


def _width_px(data: memoryview) -> int | None:
    if data[:2] != b"\xff\xd8":
        return None
    offset = 2
    while offset + 9 <= len(data):
        marker, length, _, _, width_px = struct.unpack_from(">HHBHH", data, offset)
        if marker in _FRAME_HEADERS:
            return int(width_px)
        offset += 2 + length
    return None
