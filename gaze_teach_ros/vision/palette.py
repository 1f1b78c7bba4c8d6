"""The colours of a clicked thing, as against those around it."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from gaze_teach_ros.vision.jpeg import Image

Field = NDArray[np.float32]

_BINS = (24, 24, 24)
_DARK = 30.0  # Added to a pixel's sum, so that noise in the dark does not pass for colour.
_TO_OPPONENT = np.array([[0, -1, 1, 0], [-1, 0.5, 0.5, 0], [1, 1, 1, _DARK]], dtype=np.float32)


def tones(bgr: Image) -> Field:
    """Red-green, yellow-blue and log brightness, each from 0 to 1. Shade moves only the last."""
    opponent = cv2.transform(bgr.astype(np.float32), _TO_OPPONENT)
    red, yellow, total = np.asarray(opponent, dtype=np.float32).transpose(2, 0, 1)
    brightness = np.log(total / _DARK) / np.float32(np.log(1 + 770 / _DARK))
    return np.dstack([0.5 + red / total / 2, 0.5 + yellow / total / 2, brightness])


def segment(toned: Field, x: int, y: int) -> NDArray[np.bool_]:
    """The patch of one colour around a pixel."""
    seed = np.median(toned[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2], axis=(0, 1))
    vivid = float(np.hypot(*(seed[:2] - 0.5)))
    # The more vivid the colour, the less its shading matters.
    limits = np.array([0.025 + 0.3 * vivid] * 2 + [0.06 + 1.2 * vivid])
    alike = (np.square((toned - seed) / limits).sum(axis=2) < 1).astype(np.uint8)
    alike[y, x] = 1
    labels = cv2.connectedComponents(alike, connectivity=4)[1]
    return np.asarray(labels == labels[y, x])


class Palette:
    def __init__(self, toned: Field, inside: NDArray[np.bool_], outside: NDArray[np.bool_]) -> None:
        self._own, self._other = _histogram(toned, inside), _histogram(toned, outside)
        self._first_own = self._own
        self._renew()

    def likeness(self, toned: Field) -> Field:
        """For each pixel, from 0 to 1."""
        return np.asarray(self._table.take(_bins(toned)))

    def learn(self, toned: Field, inside: NDArray[np.bool_], outside: NDArray[np.bool_]) -> None:
        self._own = 0.9 * self._own + 0.1 * _histogram(toned, inside)
        self._other = 0.7 * self._other + 0.3 * _histogram(toned, outside)
        self._renew()

    def _renew(self) -> None:
        own = self._own + self._first_own  # What was clicked is never forgotten.
        self._table = (own / (own + 6 * self._other + 0.01 * own.max() + 1e-9)).astype(np.float32)


def _bins(toned: Field) -> NDArray[np.intp]:
    steps = (toned * np.float32(_BINS[0] - 0.01)).astype(np.intp)
    return np.asarray((steps[..., 0] * _BINS[1] + steps[..., 1]) * _BINS[2] + steps[..., 2])


def _histogram(toned: Field, chosen: NDArray[np.bool_]) -> NDArray[np.float64]:
    counts = np.bincount(_bins(toned)[chosen], minlength=np.prod(_BINS)).reshape(_BINS)
    return np.asarray(gaussian_filter(counts / max(counts.sum(), 1), 0.7, truncate=2.5).ravel())
