"""PixMix (Hendrycks et al., 2022). The random choices are data, so frames can share them."""

from typing import NamedTuple

import cv2
import numpy as np
from pydantic import Field

from gaze_teach_ros.learning.operations import (
    ENHANCEMENTS,
    TONES,
    WARPS,
    Operation,
    Toned,
    operate,
)
from gaze_teach_ros.vision.jpeg import Image
from gaze_teach_ros.yaml_files import Settings

_MIDDLE = 127.5


class PixMixSettings(Settings):
    """The defaults are the authors' for ImageNet."""

    rounds: int = Field(default=4, ge=0, le=16)
    beta: float = Field(default=4.0, gt=0)
    severity: float = Field(default=1.0, ge=0.1, le=9)
    warps: bool = True  # they leave a displaced ghost of each object in the blend


class Round(NamedTuple):
    operation: Operation | None  # applied to the original; with none, the mixing picture is used
    multiplies: bool
    own_weight: float
    other_weight: float


class Draw(NamedTuple):
    first: Operation | None
    rounds: tuple[Round, ...]

    @property
    def needs_picture(self) -> bool:
        return any(each.operation is None for each in self.rounds)


def draw_pixmix(rng: np.random.Generator, settings: PixMixSettings) -> Draw:
    names, beta = TONES + ENHANCEMENTS + WARPS * settings.warps, settings.beta

    def coin() -> bool:
        return rng.random() < 0.5

    def maybe_operation() -> Operation | None:
        if coin():
            return None
        name, level = names[rng.integers(len(names))], rng.uniform(0.1, settings.severity) / 10
        return Operation(name, -level if name in WARPS and coin() else level)

    def weights() -> tuple[float, float]:
        if coin():
            return rng.beta(beta, 1), rng.beta(1, beta)
        return 1 + rng.beta(1, beta), -rng.beta(1, beta)

    count = rng.integers(settings.rounds + 1)
    rounds = tuple(Round(maybe_operation(), coin(), *weights()) for _ in range(count))
    return Draw(maybe_operation(), rounds)


def pixmix(image: Image, picture: Image, draw: Draw) -> Image:
    """Both are RGB of one shape. Neither is changed, but the result may be `image` itself."""
    mixed = operate(image, draw.first) if draw.first else Toned(image)
    for operation, multiplies, a, b in draw.rounds:
        other = operate(image, operation) if operation else Toned(picture)
        mixed = (_product if multiplies else _sum)(mixed, other, a, b)
    return mixed.pixels()


def _sum(x: Toned, y: Toned, a: float, b: float) -> Toned:
    """a x + b y, measured from mid-grey."""
    offset = _MIDDLE * (1 - a - b)
    if x.base is y.base:
        return Toned(x.base, (a * x.table + b * y.table + offset).clip(0, 255))
    return Toned(np.asarray(cv2.addWeighted(x.pixels(), a, y.pixels(), b, offset)))


def _product(x: Toned, y: Toned, a: float, b: float) -> Toned:
    """x^a y^b, in units of mid-grey."""
    if x.base is not y.base:
        x, y = (each if each.table.shape[1] == 1 else Toned(each.pixels()) for each in (x, y))
    first = _MIDDLE * (x.table / _MIDDLE) ** a
    second = np.maximum(y.table / _MIDDLE, 1e-37) ** b
    if x.base is y.base:
        return Toned(x.base, np.minimum(first * second, 255))
    second = second.clip(1e-6, 1e6)  # enough to saturate, and within what OpenCV can round
    table = cv2.convertScaleAbs(np.dot(second.astype(np.float32), first.T.astype(np.float32)))
    return Toned(_look_up_pairs(x.base, y.base, np.asarray(table, np.uint8).ravel()))


def _look_up_pairs(low: Image, high: Image, table: Image) -> Image:
    """One look-up for each two bytes, which is faster than a look-up for each and a product."""
    pairs = cv2.merge([image.reshape(len(image), -1) for image in (low, high)]).view("<u2")
    try:
        found = cv2.LUT(pairs, table)
    except cv2.error:  # older versions look up only single bytes
        found = table.take(pairs)
    return np.asarray(found, np.uint8).reshape(low.shape)
