"""A frame at the small size in which things are looked for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.vision import detect
from gaze_teach_ros.vision.appearance import Appearance, Marker
from gaze_teach_ros.vision.jpeg import Buffer, Image, decode_reduced
from gaze_teach_ros.vision.shapes import Blob

_COLOUR_WIDTH_PX = 480
_MARKER_WIDTH_PX = 960  # A marker's cells need finer pixels than a patch of colour.
_MIN_HEIGHT_PX = 16

_LIT = 170.0  # The brightness to which a dim scene is raised,
_MAX_GAIN = 2.5  # if no more than this does it.
_WARMEST, _COLOURED = 0.06, 0.3  # A cast between these is the light's; above, the table's own.


@dataclass(frozen=True)
class Picture:
    bgr: Image
    size_px: tuple[int, int]  # Of the frame itself.
    scale: int  # The frame's pixels per pixel of `bgr`.
    markers: Mapping[Marker, list[Blob]]

    @classmethod
    def of(cls, jpeg: Buffer, markers: Collection[Marker] = ()) -> "Picture | None":
        """None if the JPEG is damaged."""
        decoded = decode_reduced(jpeg, _MARKER_WIDTH_PX if markers else _COLOUR_WIDTH_PX)
        if decoded is None or min(decoded.bgr.shape[:2]) < _MIN_HEIGHT_PX:
            return None
        bgr, reduction = decoded.bgr, decoded.reduction
        size_px = (bgr.shape[1] * reduction, bgr.shape[0] * reduction)
        shrink = max(1, bgr.shape[1] // _COLOUR_WIDTH_PX)
        found = detect.marker_blobs(bgr, markers, 1 / shrink)
        if shrink > 1:
            small = cv2.resize(
                bgr, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA
            )
            bgr = np.asarray(small, dtype=np.uint8)
        return cls(bgr, size_px, reduction * shrink, found)

    @cached_property
    def hsv(self) -> Image:
        return detect.to_hsv(self.bgr)

    @property
    def to_full(self) -> NDArray[np.float64]:
        shift = (self.scale - 1) / 2
        return np.array([[self.scale, 0, shift], [0, self.scale, shift], [0, 0, 1]])

    def blobs(self, appearance: Appearance) -> list[Blob]:
        if appearance.marker is not None:
            return self.markers[appearance.marker]
        assert appearance.colour is not None
        return detect.mask_blobs(detect.colour_mask(self.hsv, appearance.colour))

    def evenly_lit(self) -> "Picture":
        """With dim light raised and a colour cast taken off, judged by the brighter half."""
        pixels = self.bgr[::8, ::8].reshape(-1, 3)
        brightness = pixels.max(axis=1)
        light = np.median(pixels[brightness >= np.median(brightness)], axis=0) + 1.0
        cast = 1 - light.min() / light.max()
        excess = max(0.0, 1 - _WARMEST / cast) if 0 < cast < _COLOURED else 0.0
        gains = (light.mean() / light) ** excess * np.clip(_LIT / light.max(), 1.0, _MAX_GAIN)
        bgr = np.asarray(cv2.transform(self.bgr, np.diag(gains)), dtype=np.uint8)
        return Picture(bgr, self.size_px, self.scale, self.markers)
