"""PixMix's thirteen image operations, as Pillow defines them, on OpenCV."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.vision.jpeg import Image

WARPS = ("rotate", "shear_x", "shear_y", "translate_x", "translate_y")
TONES = ("autocontrast", "equalise", "posterise", "solarise")
ENHANCEMENTS = ("colour", "contrast", "brightness", "sharpness")

Table = NDArray[np.float64]  # 256 rows of values from 0 to 255: one column, or one a channel
IDENTITY: Table = np.arange(256.0)[:, None]

_LUMA = np.array([0.299, 0.587, 0.114])


class Operation(NamedTuple):
    name: str
    level: float  # a tenth of PixMix's; only a warp's can be negative


class Toned(NamedTuple):
    """An image seen through a table. Tables combine for free, so pixels are touched late."""

    base: Image
    table: Table = IDENTITY

    def pixels(self) -> Image:
        if self.table is IDENTITY:
            return self.base
        return np.asarray(cv2.LUT(self.base, np.rint(self.table).astype(np.uint8)[None]))


def operate(image: Image, operation: Operation) -> Toned:
    name, level = operation
    factor = 0.1 + 1.8 * level
    if name in WARPS:
        return Toned(_warped(image, name, level))
    if name == "colour":
        return Toned(np.asarray(cv2.transform(image, factor * np.eye(3) + (1 - factor) * _LUMA)))
    if name == "sharpness":
        box = (1 - factor) * 9 / 13  # Pillow smooths with a 3x3 box that has 4 more in its middle
        mixed = cv2.addWeighted(image, 1 - box, cv2.blur(image, (3, 3)), box, 0)
        sharpened = np.asarray(mixed, np.uint8)
        sharpened[[0, -1]], sharpened[:, [0, -1]] = image[[0, -1]], image[:, [0, -1]]
        return Toned(sharpened)
    if name == "posterise":
        step = 2 ** (4 + int(4 * level))
        table = IDENTITY // step * step
    elif name == "solarise":
        table = np.where(256 - int(256 * level) > IDENTITY, IDENTITY, 255 - IDENTITY)
    elif name in ("brightness", "contrast"):
        grey = round(np.dot(cv2.mean(image)[:3], _LUMA)) if name == "contrast" else 0
        table = grey + factor * (IDENTITY - grey)
    else:
        table = _stretched(image) if name == "autocontrast" else _equalised(image)
    return Toned(image, np.floor(table.clip(0, 255)))


def _stretched(image: Image) -> Table:
    low = image.min(axis=0).min(axis=0).astype(float)  # rows first, which NumPy vectorises
    span = image.max(axis=0).max(axis=0) - low
    return np.where(span > 0, (IDENTITY - low) * 255 / np.maximum(span, 1), IDENTITY)


def _equalised(image: Image) -> Table:
    columns = []
    for channel in range(3):
        counts = cv2.calcHist([image], [channel], None, [256], [0, 256]).ravel().astype(np.int64)
        step = (counts.sum() - counts[np.flatnonzero(counts)[-1]]) // 255
        columns.append((counts.cumsum() - counts + step // 2) // step if step else IDENTITY[:, 0])
    return np.stack(columns, axis=1, dtype=np.float64)


def _warped(image: Image, name: str, level: float) -> Image:
    height, width = image.shape[:2]
    axis = int(name.endswith("y"))
    if name.startswith("translate"):
        return _shifted(image, 1 - axis, int(level * (width, height)[axis] / 3))
    to_source = np.eye(2, 3)
    if name == "rotate":
        if not (degrees := math.trunc(30 * level)):
            return image
        to_source[:] = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -degrees, 1.0)
    else:  # about the corner of the first pixel
        to_source[axis, 1 - axis], to_source[axis, 2] = 0.3 * level, 0.15 * level
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(image, to_source, (width, height), flags=flags))


def _shifted(image: Image, axis: int, by_px: int) -> Image:
    moved = np.zeros_like(image)
    source, target, count = image.swapaxes(0, axis), moved.swapaxes(0, axis), image.shape[axis]
    target[max(-by_px, 0) : count - max(by_px, 0)] = source[max(by_px, 0) : count + min(by_px, 0)]
    return moved
