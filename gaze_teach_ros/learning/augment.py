"""The paper's Eq. 1-2: an image is kept around the gaze, and gives way to another far from it."""

import functools
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from gaze_teach_ros.vision.jpeg import Image
from gaze_teach_ros.yaml_files import Settings

PAPER_WIDTH_PX = 320


class Fovea(Settings):
    """Lengths are for an image 320 pixels wide, and scale with the width."""

    radius_px: float = Field(default=30.0, ge=0)
    sigma_px: float = Field(default=100.0, gt=0)
    normalise: Literal["max", "min_max"] = "max"  # min_max takes the farthest corner down to 0


def gaze_weight(
    x: float, y: float, width: int, height: int, radius_px: float = 30, sigma_px: float = 100
) -> NDArray[np.float64]:
    """W, of shape (height, width), divided by its maximum. `x` is a column and `y` a row.

    >>> weight = gaze_weight(40, 60, 320, 240)
    >>> float(weight[60, 70]), round(float(weight[60, 170]), 3)
    (1.0, 0.607)
    """
    if not (np.isfinite([x, y]).all() and radius_px >= 0 and sigma_px > 0):
        raise ValueError("gaze must be finite, radius_px at least 0 and sigma_px above 0")
    distance_px = np.hypot(np.arange(width) - x, np.arange(height)[:, None] - y)
    exponent = -0.5 * (np.maximum(distance_px - radius_px, 0) / sigma_px) ** 2
    return np.asarray(np.exp(exponent - exponent.max()))  # which cannot underflow to 0 / 0


def in_picture(gaze: NDArray[np.float64], size_px: tuple[int, int]) -> NDArray[np.bool_]:
    """For one point or many. NaN is not."""
    return np.asarray(((gaze >= -0.5) & (gaze + 0.5 < size_px)).all(axis=-1))


def blend(image: Image, periphery: Image, gaze: NDArray[np.float64], fovea: Fovea) -> Image:
    """W image + (1 - W) periphery, to the nearest pixel of gaze. With none in view, `image`."""
    height, width = image.shape[:2]
    if periphery is image or not in_picture(gaze, (width, height)):
        return image
    left, top = width - 1 - int(gaze[0] + 0.5), height - 1 - int(gaze[1] + 0.5)
    weight = _weights(width, height, fovea)[top : top + height, left : left + width]
    if fovea.normalise == "min_max" and (least := float(weight.min())) < 255:
        gain = 255 / (255 - least)
        weight = np.asarray(cv2.convertScaleAbs(weight, alpha=gain, beta=-least * gain), np.uint8)
    rest = cv2.bitwise_not(weight)
    kept = cv2.multiply(image, weight, scale=1 / 255)
    return np.asarray(cv2.add(kept, cv2.multiply(periphery, rest, rest, 1 / 255), dst=kept))


@functools.lru_cache(maxsize=8)
def _weights(width: int, height: int, fovea: Fovea) -> Image:
    """W as bytes, at twice the size, so that any gaze's is a slice."""
    scale = width / PAPER_WIDTH_PX
    lengths_px = scale * fovea.radius_px, scale * fovea.sigma_px
    weight = gaze_weight(width - 1, height - 1, 2 * width - 1, 2 * height - 1, *lengths_px)
    return np.rint(255 * weight).astype(np.uint8)[..., None].repeat(3, axis=2)
