"""Outlines in an image, and the point that stands for each."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.vision.appearance import PointKind

Points = NDArray[np.float64]  # Shape (2,) or (n, 2), x then y.
Outline = NDArray[np.int32]  # Shape (n, 2).

_HANDLE_MIDDLE = 0.41  # Of a utensil's length from its handle's end, which is nearer so larger.
_OPENING_DEPTH = 0.6  # Of a cup's width: how tall its rim looks to someone seated before it.


@dataclass(frozen=True)
class Blob:
    outline: Outline
    area_px: float
    centre: Points

    @classmethod
    def of(cls, outline: Outline) -> "Blob":
        moments = cv2.moments(outline)
        if moments["m00"] == 0:
            return cls(outline, 0.0, outline.mean(axis=0))
        centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
        return cls(outline, moments["m00"], centre)


def unknown(*shape: int) -> Points:
    return np.full((*shape, 2), np.nan)


def transform(homography: NDArray[np.float64], points: Points) -> Points:
    """Carry points from one frame to the next. Unknown points stay unknown."""
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[..., :2] / mapped[..., 2:]


def in_view(points: Points, size_px: tuple[int, int]) -> Points:
    """With those outside the image unknown."""
    inside = ((points >= 0) & (points < size_px)).all(axis=-1, keepdims=True)
    return np.where(inside, points, np.nan)


def key_point(blobs: Sequence[Blob], kind: PointKind) -> Points:
    """The point of an object that shows as these blobs."""
    pixels = _filled(blobs)
    if kind == "handle":
        return _handle_middle(pixels)
    if kind == "opening":
        depth_px = _OPENING_DEPTH * np.ptp(pixels[:, 0])
        pixels = pixels[pixels[:, 1] <= pixels[:, 1].min() + depth_px]
    return np.asarray(pixels.mean(axis=0))


def _filled(blobs: Sequence[Blob]) -> Points:
    x, y, width, height = cv2.boundingRect(np.vstack([blob.outline for blob in blobs]))
    mask = np.zeros((height, width), dtype=np.uint8)
    cv2.fillPoly(mask, [blob.outline for blob in blobs], (1,), offset=(-x, -y))
    return np.asarray(
        np.reshape(cv2.findNonZero(mask), (-1, 2)) + np.array([x, y]), dtype=np.float64
    )


def _handle_middle(pixels: Points) -> Points:
    centre = pixels.mean(axis=0)
    offsets = pixels - centre
    axis = np.linalg.eigh(offsets.T @ offsets)[1][:, 1]
    along = offsets @ axis
    # The head is the heavier end, so the handle's end is the one farther from the centroid.
    handle_end, head_end = sorted((along.min(), along.max()), key=abs, reverse=True)
    return np.asarray(centre + axis * (handle_end + _HANDLE_MIDDLE * (head_end - handle_end)))
