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
    look_up,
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
    if x.base is y.base:
        power = (x.table / _MIDDLE) ** a * np.maximum(y.table / _MIDDLE, 1e-37) ** b
        return Toned(x.base, _MIDDLE * power.clip(0, 2))
    # Each factor is scaled to fill a byte; a negative power becomes a division.
    first = look_up(x.base, 255 * (x.table / 255) ** a)
    second = look_up(y.base, np.maximum(255 * (y.table / 255) ** abs(b), float(b < 0)))
    scale = _MIDDLE * 2 ** (a + b)
    if b < 0:
        return Toned(np.asarray(cv2.divide(first, second, scale=scale)))
    return Toned(np.asarray(cv2.multiply(first, second, scale=scale / 255**2)))
