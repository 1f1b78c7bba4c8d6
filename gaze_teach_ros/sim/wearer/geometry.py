"""Poses, smooth movements and the scene camera.

The world is in metres: x to the wearer's right, y away from them, z up from the table top.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

FOCAL_WIDTHS = 917 / 1920  # The Glasses 3 scene camera's focal length, in image widths.
ASPECT = 16 / 9


def rotation(yaw_rad: float, pitch_rad: float = 0.0, roll_rad: float = 0.0) -> Array:
    """Turn +y to the left by the yaw, then down by the pitch, then roll about it."""
    cy, sy = math.cos(yaw_rad), math.sin(yaw_rad)
    cp, sp = math.cos(pitch_rad), -math.sin(pitch_rad)
    cr, sr = math.cos(roll_rad), math.sin(roll_rad)
    return np.array(
        [
            [cy * cr - sy * sp * sr, -sy * cp, cy * sr + sy * sp * cr],
            [sy * cr + cy * sp * sr, cy * cp, sy * sr - cy * sp * cr],
            [-cp * sr, sp, cp * cr],
        ]
    )


def heading(direction: Array) -> tuple[float, float]:
    """The yaw and pitch that turn +y along `direction`."""
    x, y, z = direction.tolist()
    return math.atan2(-x, y), math.atan2(-z, math.hypot(x, y))


def minimum_jerk(progress: ArrayLike) -> Array:
    """The share of a human reach covered at each share of its duration."""
    u = np.minimum(np.maximum(progress, 0.0), 1.0)
    return np.asarray(u * u * u * (10 + u * (6 * u - 15)))


@dataclass(frozen=True)
class Pose:
    position: Array
    axes: Array

    def to_world(self, local: ArrayLike) -> Array:
        return self.position + self.axes @ np.asarray(local, dtype=np.float64)

    def project(self, point: Array) -> tuple[float, float]:
        """Where a camera here, facing +y, sees a point: in image widths from the centre."""
        right, ahead, up = ((point - self.position) @ self.axes).tolist()
        scale = FOCAL_WIDTHS / max(ahead, 1e-3)
        return right * scale, -up * scale


@dataclass(frozen=True)
class Track:
    """A vector over time, as a sum of minimum-jerk movements that may overlap."""

    origin: Array
    starts_s: Array
    durations_s: Array
    steps: Array

    @classmethod
    def still(cls, value: ArrayLike) -> "Track":
        origin = np.asarray(value, dtype=np.float64)
        return cls(origin, np.empty(0), np.empty(0), np.empty((0, len(origin))))

    @property
    def final(self) -> Array:
        return np.asarray(self.origin + self.steps.sum(axis=0))

    def at(self, t_s: float) -> Array:
        return self.origin + minimum_jerk((t_s - self.starts_s) / self.durations_s) @ self.steps

    def by(self, step: ArrayLike, start_s: float, end_s: float) -> "Track":
        return Track(
            self.origin,
            np.append(self.starts_s, start_s),
            np.append(self.durations_s, end_s - start_s),
            np.vstack([self.steps, np.asarray(step)]),
        )

    def to(self, value: ArrayLike, start_s: float, end_s: float) -> "Track":
        return self.by(np.asarray(value) - self.final, start_s, end_s)
