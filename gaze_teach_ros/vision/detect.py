"""Blobs of one colour, or markers of one id, in a single image."""

from collections.abc import Iterable
from functools import cache

import cv2
import numpy as np

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.vision.appearance import Colour, Marker
from gaze_teach_ros.vision.jpeg import Image
from gaze_teach_ros.vision.shapes import Blob

HUE_STEPS = 180  # OpenCV keeps 8-bit hue in steps of two degrees.

_MIN_AREA_PX = 4.0
_MAX_BLOBS = 12
_CLOSING = np.ones((3, 3), dtype=np.uint8)
_MARGIN_PX = 2  # Room for the closing to grow a blob and shrink it back.


def to_hsv(bgr: Image) -> Image:
    return np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2HSV), dtype=np.uint8)


def colour_mask(hsv: Image, colour: Colour) -> Image:
    """255 where a pixel has the colour, else 0."""
    (s_low, s_high), (v_low, v_high) = np.rint(255 * np.array([colour.saturation, colour.value]))
    low = round((colour.hue_deg - colour.hue_tolerance_deg) / 2) % HUE_STEPS
    high = low + round(colour.hue_tolerance_deg)

    def hues(first: int, last: int) -> Image:
        limits = np.array([[first, s_low, v_low], [last, s_high, v_high]])
        return np.asarray(cv2.inRange(hsv, limits[0], limits[1]), dtype=np.uint8)

    if high < HUE_STEPS:
        return hues(low, high)
    return hues(low, HUE_STEPS) | hues(0, high - HUE_STEPS)  # Red straddles zero.


def mask_blobs(mask: Image) -> list[Blob]:
    """The largest blobs of a mask, largest first."""
    x, y, width, height = cv2.boundingRect(mask)  # Most of a mask is empty.
    if width == 0:
        return []
    left, top = max(x - _MARGIN_PX, 0), max(y - _MARGIN_PX, 0)
    used = mask[top : y + height + _MARGIN_PX, left : x + width + _MARGIN_PX]
    closed = cv2.morphologyEx(used, cv2.MORPH_CLOSE, _CLOSING)
    outlines, _ = cv2.findContours(
        closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE, offset=(left, top)
    )
    longest = sorted(outlines, key=len, reverse=True)[:_MAX_BLOBS]
    blobs = [Blob.of(np.asarray(outline, dtype=np.int32).reshape(-1, 2)) for outline in longest]
    return sorted((b for b in blobs if b.area_px >= _MIN_AREA_PX), key=lambda b: -b.area_px)


def marker_blobs(bgr: Image, markers: Iterable[Marker], scale: float) -> dict[Marker, list[Blob]]:
    """Every sighting of each marker, its corners multiplied by `scale`."""
    found: dict[Marker, list[Blob]] = {marker: [] for marker in markers}
    for dictionary in {marker.dictionary for marker in found}:
        corners, ids, _ = marker_detector(dictionary).detectMarkers(bgr)
        for quad, number in zip(corners, () if ids is None else np.ravel(ids), strict=True):
            marker = Marker(id=int(number), dictionary=dictionary)
            if marker in found:
                found[marker].append(Blob.of(np.rint(scale * quad).astype(np.int32).reshape(4, 2)))
    return found


@cache
def marker_detector(dictionary: str) -> "cv2.aruco.ArucoDetector":
    if not hasattr(getattr(cv2, "aruco", None), "ArucoDetector"):
        raise GazeTeachError(
            f"Markers need OpenCV 4.7 or later, not {cv2.__version__}; upgrade it or use colours."
        )
    number = getattr(cv2.aruco, f"DICT_{dictionary.upper()}")
    return cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(number))
