"""Which of the things at rest is the target, and which the destination.

Colour alone cannot say, on a table with look-alikes. The target is the one that the end effector
stops at and that is then gone; the destination is the one that it is brought to. Gaze has no say.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from gaze_teach_ros.annotation.survey import SAME_THING, Sightings, Survey
from gaze_teach_ros.gaze.metric import distance_px
from gaze_teach_ros.vision.appearance import Appearance
from gaze_teach_ros.vision.shapes import Points, key_point

_REACH = 0.03  # Image widths from the end effector that count as much as any other flaw.
_FAR = 5.0  # Flaws. If it stopped near none of them, it is the end effector that is wrong.
_CANDIDATES = 8
_SLENDER = 2.5  # A utensil's length over its width, even when foreshortened.


@dataclass(frozen=True)
class Place:
    path: Points  # In the still view; NaN in the frames where it was not seen whole.
    flaws: float  # 0 for a perfect fit.
    lead: float  # Over the next best.

    @property
    def point(self) -> Points:
        return np.asarray(np.nanmedian(self.path, axis=0))


def find_target(seen: Survey, appearance: Appearance, stops: Points) -> Place | None:
    """`stops` are where the end effector may have taken it from."""
    things = Sightings.centres(seen, "target").at_rest()[:_CANDIDATES]
    flaws = [
        3 * thing.frames[0] / len(seen)  # It was there from the start,
        + 2 * (thing.frames[-1] > 0.8 * len(seen))  # and is not at the end.
        + (appearance.point == "handle" and _slenderness(thing) < _SLENDER)
        for thing in things
    ]
    return _best(seen, appearance, things, flaws, stops)


def find_destination(seen: Survey, appearance: Appearance, stops: Points) -> Place | None:
    """`stops` are where the end effector may have let go."""
    things = Sightings.centres(seen, "destination").at_rest()[:_CANDIDATES]
    flaws = []
    for thing in things:
        flaws.append(
            2 * thing.frames[0] / len(seen) + 1 - min(len(thing.frames) / len(seen) * 4, 1)
        )
        if appearance.side is not None:
            sign = 1 if appearance.side == "left" else -1
            twins = [
                abs(math.log(other.area / thing.area))
                + abs(math.log(_slenderness(other) / _slenderness(thing)))
                for other in things
                if sign * (other.place[0] - thing.place[0]) > 2 * SAME_THING
            ]
            flaws[-1] += min([2.0, *(2 * unlike for unlike in twins)])
    return _best(seen, appearance, things, flaws, stops)


def _best(
    seen: Survey, appearance: Appearance, things: list[Sightings], flaws: list[float], stops: Points
) -> Place | None:
    if not things:
        return None
    largest = max(thing.area for thing in things)
    totals = np.array(flaws)
    for n, thing in enumerate(things):
        # Part of a thing, seen for as long as a hand hid the rest, must not beat the whole.
        whole = max(other.area for other in things if _apart(other, thing) < SAME_THING)
        totals[n] += 2 * math.log(whole / thing.area) + 0.3 * math.log(largest / thing.area)
        point = _key_points(seen, thing.some(np.array([len(thing.frames) // 2])), appearance).place
        away = distance_px(stops, point)
        totals[n] += min(np.nanmin(away) / _REACH, _FAR) if np.isfinite(away).any() else 0.0
    best = things[int(totals.argmin())]
    rivals = totals[[_apart(thing, best) >= SAME_THING for thing in things]]
    entire = best.some(np.flatnonzero(best.areas >= 0.95 * np.percentile(best.areas, 60)))
    path = _key_points(seen, entire, appearance).path(len(seen))
    return Place(path, totals.min(), rivals.min(initial=np.inf) - totals.min())


def _key_points(seen: Survey, thing: Sightings, appearance: Appearance) -> Sightings:
    pairs = zip(thing.frames.tolist(), thing.blobs, strict=True)
    return Sightings.of(seen, [(n, blob, key_point([blob], appearance.point)) for n, blob in pairs])


def _apart(a: Sightings, b: Sightings) -> float:
    return float(distance_px(a.place, b.place))


def _slenderness(thing: Sightings) -> float:
    sides = cv2.minAreaRect(thing.blobs[int(thing.areas.argsort()[len(thing.areas) // 2])].outline)[
        1
    ]
    return (max(sides) + 1) / (min(sides) + 1)
