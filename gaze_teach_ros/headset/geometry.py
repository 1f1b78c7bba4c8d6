"""Where a gaze ray meets the picture that floats ahead of the wearer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gaze_teach_ros.headset.eye_data import Eye

_MIN_FORWARD = 1e-3  # a ray nearer than this to the picture's plane meets it nowhere useful


@dataclass(frozen=True)
class Placement:
    """A flat picture, centred ahead of the head and locked to it."""

    width_m: float
    distance_m: float

    @classmethod
    def spanning(cls, fov_deg: float, distance_m: float) -> "Placement":
        return cls(2 * distance_m * math.tan(math.radians(fov_deg) / 2), distance_m)

    @property
    def fov_deg(self) -> float:
        return field_of_view_deg(self.width_m, self.distance_m)


def field_of_view_deg(width: float, focal_length: float) -> float:
    """Both in one unit."""
    return math.degrees(2 * math.atan2(width / 2, focal_length))


def gaze_pixel(
    eyes: Sequence[Eye], placement: Placement, size_px: tuple[int, int]
) -> tuple[float, float] | None:
    """The mean of the eyes' hits, from the top left corner and not clamped."""
    hits_m = [_hit_m(eye, placement.distance_m) for eye in eyes if eye.direction[2] > _MIN_FORWARD]
    if not hits_m:
        return None
    left_m, up_m = (sum(axis) / len(hits_m) for axis in zip(*hits_m, strict=True))
    px_per_m = size_px[0] / placement.width_m
    return size_px[0] / 2 - left_m * px_per_m, size_px[1] / 2 - up_m * px_per_m


def _hit_m(eye: Eye, distance_m: float) -> tuple[float, float]:
    left_m, up_m, forward_m = (part_mm / 1000 for part_mm in eye.origin_mm)
    reach_m = (distance_m - forward_m) / eye.direction[2]
    return left_m + reach_m * eye.direction[0], up_m + reach_m * eye.direction[1]
