"""The paper's objects and where they lie for one trial."""

from dataclasses import dataclass

import numpy as np

from gaze_teach_ros.sim.wearer.geometry import Array, Pose, rotation

TARGETS = ("pink_fork", "blue_spoon")
DESTINATIONS = ("green_cup", "left_rest", "right_rest")
OBJECTS = TARGETS + DESTINATIONS

CUP_HEIGHT_M = 0.09
CUP_RADIUS_M = 0.036
REST_HEIGHT_M = 0.016
DISPLAY = np.array([0.0, 0.72, 0.12])  # Where the instruction appears.


@dataclass(frozen=True)
class Placement:
    """An object's place. A utensil's origin is the middle of its handle, its head along +y."""

    position: Array
    yaw_rad: float

    @property
    def pose(self) -> Pose:
        return Pose(self.position, rotation(self.yaw_rad))


Layout = dict[str, Placement]


def lay_table(rng: np.random.Generator) -> Layout:
    """Utensils within easy reach in either order, the cup and the rests behind them."""

    def near(x_m: float, y_m: float, z_m: float, spread_m: float, yaw_rad: float) -> Placement:
        dx, dy = rng.uniform(-spread_m, spread_m, 2)
        return Placement(np.array([x_m + dx, y_m + dy, z_m]), rng.uniform(-yaw_rad, yaw_rad))

    fork_x = rng.choice([-0.075, 0.075])
    return {
        "pink_fork": near(fork_x, 0.22, 0.004, 0.025, 0.4),
        "blue_spoon": near(-fork_x, 0.22, 0.004, 0.025, 0.4),
        "green_cup": near(0.0, 0.44, 0.0, 0.04, 0.0),
        "left_rest": near(-0.2, 0.38, 0.0, 0.04, 0.35),
        "right_rest": near(0.2, 0.38, 0.0, 0.04, 0.35),
    }


def centre(layout: Layout, name: str) -> Array:
    """The centre of a placement area (the cup's opening, a rest's top), or of a handle."""
    height_m = 0.0 if name in TARGETS else CUP_HEIGHT_M if name == "green_cup" else REST_HEIGHT_M
    return np.asarray(layout[name].position + np.array([0.0, 0.0, height_m]))
