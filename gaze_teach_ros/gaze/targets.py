"""Printed targets, each an ArUco marker with a dot at its centre: drawing and finding them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.gaze.pairing import Point
from gaze_teach_ros.vision.appearance import Marker
from gaze_teach_ros.vision.detect import marker_blobs, marker_detector
from gaze_teach_ros.vision.jpeg import Buffer, Image, decode_reduced

_CELLS = 6  # across a marker, with its border
_MIN_WIDTH_PX = 900
_RED, _BLACK = (20, 0, 255), (0, 0, 0)


@dataclass(frozen=True)
class Target:
    label: str
    marker: Marker
    centre_mm: Point  # from the page's top left corner

    def pattern(self, side_px: int) -> Image:
        codes = marker_detector(self.marker.dictionary).getDictionary()
        return np.asarray(codes.generateImageMarker(self.marker.id, side_px), dtype=np.uint8)


@dataclass(frozen=True)
class Page:
    size_mm: tuple[int, int]
    side_mm: int
    targets: tuple[Target, ...]

    def draw(self, px_per_mm: int) -> Image:
        width_px, height_px = (px_per_mm * side_mm for side_mm in self.size_mm)
        page = np.full((height_px, width_px, 3), 255, np.uint8)
        side_px = self.side_mm * px_per_mm
        for target in self.targets:
            x, y = (round(px_per_mm * part_mm) for part_mm in target.centre_mm)
            left, top = x - side_px // 2, y - side_px // 2
            page[top : top + side_px, left : left + side_px] = target.pattern(side_px)[..., None]
            # The dot sits where four cells meet, and covers too little of any to change the code.
            cv2.circle(page, (x, y), round(0.4 * side_px / _CELLS), _RED, -1, cv2.LINE_AA)
            self._label(page, target, (x, y), px_per_mm)
        return page

    def _label(self, page: Image, target: Target, centre_px: tuple[int, int], scale: int) -> None:
        font, size, weight = cv2.FONT_HERSHEY_SIMPLEX, 0.9 * scale, 2 * scale
        (width, height), _ = cv2.getTextSize(target.label, font, size, weight)
        inwards = 1 if target.centre_mm[0] <= self.size_mm[0] / 2 else -1
        x = centre_px[0] + inwards * (self.side_mm // 2 + 16) * scale - width // 2
        cv2.putText(page, target.label, (x, centre_px[1] + height // 2), font, size, _BLACK, weight)


# High ids, which leaves the low ones for a lab's objects.
SHEET = Page(
    (280, 200),
    48,
    tuple(
        Target(str(number), Marker(id=40 + number), centre_mm)
        for number, centre_mm in enumerate(
            ((140, 100), (36, 36), (244, 164), (244, 36), (36, 164)), 1
        )
    ),
)
DESK = Page((80, 80), 60, (Target("", Marker(id=40), (40, 40)),))


@dataclass(frozen=True)
class Sighting:
    """The targets in one scene frame, by label."""

    stamp_ns: int
    size_px: tuple[int, int]
    points: dict[str, Point]


def find(page: Page, stamp_ns: int, jpeg: Buffer) -> Sighting | None:
    """None for a damaged frame. A marker that shows twice is no target."""
    if (decoded := decode_reduced(jpeg, _MIN_WIDTH_PX)) is None:
        return None
    scale, (height, width) = decoded.reduction, decoded.bgr.shape[:2]
    found = marker_blobs(decoded.bgr, (target.marker for target in page.targets), scale)
    points = {
        target.label: _crossing(blobs[0].outline)
        for target in page.targets
        if len(blobs := found[target.marker]) == 1
    }
    return Sighting(stamp_ns, (scale * width, scale * height), points)


def _crossing(corners: NDArray[np.int32]) -> Point:
    """In perspective the centre is where the diagonals cross, and not the centroid."""
    a, b, c, d = np.column_stack([np.reshape(corners, (4, 2)), np.ones(4)])
    x, y, w = np.cross(np.cross(a, c), np.cross(b, d))
    return float(x / w + 0.5), float(y / w + 0.5)
