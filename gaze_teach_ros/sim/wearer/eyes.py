"""Where the wearer looks, and how an eye tracker reports it."""

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gaze_teach_ros.sim.wearer.geometry import ASPECT, FOCAL_WIDTHS, Array, minimum_jerk
from gaze_teach_ros.sim.wearer.motion import Timeline
from gaze_teach_ros.sim.wearer.table import OBJECTS

DEGREE_WIDTHS = FOCAL_WIDTHS * math.radians(1)
_CYCLE_S = 300.0  # Idle looks and blinks repeat, so that any time can be looked up at once.

Point = tuple[float, float]


@dataclass(frozen=True)
class GazeReading:
    """One tracker sample: fractions of the image, and no pupil for an eye that is lost."""

    x: float
    y: float
    pupil_left_mm: float | None
    pupil_right_mm: float | None


@dataclass(frozen=True)
class Look:
    """A fixation near a thing, followed smoothly if the thing moves."""

    onset_s: float
    thing: str  # An object, "target", "effector", "display", or "room": the offset is the point.
    offset_m: Array


def _look(rng: np.random.Generator, onset_s: float, thing: str, spread_m: float = 0.008) -> Look:
    return Look(onset_s, thing, rng.normal(0.0, spread_m, 3))


def _fixation_s(rng: np.random.Generator) -> float:
    return 0.15 + float(rng.gamma(3.0, 0.06))


def reading_looks(rng: np.random.Generator, t_s: float) -> tuple[Look, ...]:
    """Three fixations along the instruction."""
    return tuple(_look(rng, t_s + delay_s, "display", 0.03) for delay_s in (0.0, 0.3, 0.6))


def trial_looks(
    rng: np.random.Generator, t_s: float, timeline: Timeline, destination: str, watching: float
) -> tuple[Look, ...]:
    """The eyes lead the hand to each cue, but a share `watching` of fixations is on the hand."""
    turn_s = timeline.grasp_s + rng.uniform(-0.1, 0.1)
    phases = (
        ("target", t_s + rng.uniform(0.05, 0.18), turn_s),
        (destination, turn_s, timeline.release_s + 0.1),
    )
    looks = []
    for cue, onset_s, until_s in phases:
        share = rng.beta(4 * watching, 4 * (1 - watching))  # People vary from trial to trial.
        while onset_s < until_s - 0.1:
            looks.append(_look(rng, onset_s, "effector" if rng.random() < share else cue))
            onset_s += _fixation_s(rng)
    return tuple(looks)


class Wandering:
    """Fixations about the table, for whenever nothing is asked of the wearer."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._looks: list[Look] = []
        onset_s = 0.0
        while onset_s < _CYCLE_S - 0.15:
            self._looks.append(_look(rng, onset_s, str(rng.choice([*OBJECTS, "display"])), 0.02))
            onset_s += 1.5 * _fixation_s(rng)

    def look(self, t_s: float) -> Look:
        within_s = t_s % _CYCLE_S
        look = self._looks[bisect.bisect_right(self._looks, within_s, key=lambda x: x.onset_s) - 1]
        return Look(t_s - within_s + look.onset_s, look.thing, look.offset_m)


def gaze_point(
    t_s: float, look_at: Callable[[float], Look], see: Callable[[Look, float], Point]
) -> Point:
    """Gaze in image widths from the centre; a saccade lasts 21 ms plus 2.2 ms a degree."""
    look = look_at(t_s)
    x, y = see(look, t_s)
    since_s = t_s - look.onset_s
    if since_s > 0.2:
        return x, y
    from_x, from_y = see(look_at(look.onset_s - 1e-4), look.onset_s - 1e-4)
    amplitude_deg = math.hypot(x - from_x, y - from_y) / DEGREE_WIDTHS
    done = float(minimum_jerk(since_s / min(0.021 + 0.0022 * amplitude_deg, 0.2)))
    return from_x + done * (x - from_x), from_y + done * (y - from_y)


class Tracker:
    """Calibration bias, sample noise, blinks and spells with one eye lost."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._bias = rng.normal(0.0, 0.45 * DEGREE_WIDTHS, 2).tolist()
        self._noise = rng.normal(size=(4099, 4))
        self._pupil_mm = rng.uniform(3.0, 4.5)
        self._blinks = _spells(rng, every_s=4.0, shortest_s=0.1, longest_s=0.25)
        self._lost = [_spells(rng, every_s=7.0, shortest_s=0.05, longest_s=0.5) for _ in range(2)]

    def read(self, t_s: float, point: Point) -> GazeReading | None:
        lost = [_during(spells, t_s) for spells in self._lost]
        if all(lost) or _during(self._blinks, t_s):
            return None
        noise = self._noise[round(t_s * 1000) % len(self._noise)].tolist()
        spread = (0.4 if any(lost) else 0.2) * DEGREE_WIDTHS
        x, y = (point[i] + self._bias[i] + spread * noise[i] for i in range(2))
        pupil_mm = self._pupil_mm + 0.25 * math.sin(0.9 * t_s)
        left, right = (None if lost[i] else pupil_mm + 0.03 * noise[2 + i] for i in range(2))
        return GazeReading(0.5 + x, 0.5 + y * ASPECT, left, right)


def _spells(
    rng: np.random.Generator, every_s: float, shortest_s: float, longest_s: float
) -> list[float]:
    """Start and end times, alternating, that cover the cycle."""
    count = 2 * round(_CYCLE_S / every_s)
    gaps_s = rng.gamma(3.0, every_s / 3, count)
    lengths_s = rng.uniform(shortest_s, longest_s, count)
    return [float(edge) for edge in np.column_stack([gaps_s, lengths_s]).cumsum()]


def _during(spells: list[float], t_s: float) -> bool:
    return bisect.bisect_right(spells, t_s % _CYCLE_S) % 2 == 1
