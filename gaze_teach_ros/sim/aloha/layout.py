"""Where things lie on ALOHA's table. A layout is a function of its seed alone."""

import colorsys
from dataclasses import dataclass

import numpy as np

from gaze_teach_ros.sim.wearer.geometry import Array
from gaze_teach_ros.sim.wearer.table import TARGETS, Layout, Placement

DISTRACTOR_COUNT = 6
_SHAPES = ("box", "cylinder", "ellipsoid")


@dataclass(frozen=True)
class Distractor:
    shape: str
    half_size_m: Array
    rgb: tuple[float, float, float]
    placement: Placement


def lay_table(seed: int) -> Layout:
    """The Wearable table's arrangement, drawn in so that either arm reaches everything."""
    rng = np.random.default_rng([seed, 0])

    def near(x_m: float, y_m: float, z_m: float, spread_m: list[float], yaw: float) -> Placement:
        dx, dy = rng.uniform(-1, 1, 2) * spread_m
        return Placement(np.array([x_m + dx, y_m + dy, z_m]), rng.uniform(-yaw, yaw))

    fork_x = rng.choice([-0.06, 0.06])
    while True:
        layout = {
            "pink_fork": near(fork_x, -0.14, 0.003, [0.025, 0.025], 0.4),
            "blue_spoon": near(-fork_x, -0.14, 0.003, [0.025, 0.025], 0.4),
            "green_cup": near(0.0, 0.16, 0.0, [0.025, 0.035], 0.0),
            "left_rest": near(-0.145, 0.125, 0.0, [0.025, 0.025], 0.3),
            "right_rest": near(0.145, 0.125, 0.0, [0.025, 0.025], 0.3),
        }
        fork, spoon = (_spine(layout[name]) for name in TARGETS)
        if np.linalg.norm(fork[:, None] - spoon, axis=2).min() > 0.05:
            return layout


def scatter_distractors(seed: int) -> list[Distractor]:
    """Shapes of any colour, clear of that seed's objects and of each other."""
    rng = np.random.default_rng([seed, 1])
    taken = np.vstack(
        [_spine(p) if name in TARGETS else p.position for name, p in lay_table(seed).items()]
    )
    distractors: list[Distractor] = []
    while len(distractors) < DISTRACTOR_COUNT:
        half_size_m = rng.uniform([0.012, 0.012, 0.006], [0.028, 0.028, 0.02])
        position = np.array([*rng.uniform(-0.24, 0.24, 2), half_size_m[2]])
        if np.linalg.norm((taken - position)[:, :2], axis=1).min() > 0.075:
            rgb = colorsys.hsv_to_rgb(*rng.uniform([0.0, 0.5, 0.5], 1.0))
            placement = Placement(position, rng.uniform(0, np.pi))
            distractors.append(Distractor(str(rng.choice(_SHAPES)), half_size_m, rgb, placement))
            taken = np.vstack([taken, position])
    return distractors


def _spine(utensil: Placement) -> Array:
    return np.array([utensil.pose.to_world([0, y_m, 0]) for y_m in np.linspace(-0.06, 0.11, 7)])
