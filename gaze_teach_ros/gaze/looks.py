"""Gaze as angles from printed targets, which move in the picture as the head does."""

import math
from collections import deque
from dataclasses import dataclass

from gaze_teach_ros.gaze.pairing import Point
from gaze_teach_ros.gaze.targets import Sighting

_MAX_FRAME_GAP_NS = 10**9  # Glasses 3 video slows when nothing in view moves
_MAX_WAITING = 1000


@dataclass(frozen=True)
class Look:
    """One gaze sample. `offsets_deg` goes from each target in view to the gaze, right and down."""

    stamp_ns: int
    valid: bool
    in_view: frozenset[str]
    offsets_deg: dict[str, Point]


class LookFinder:
    """Places the targets at each sample's own time, between the sightings on either side."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[int, Point | None]] = deque(maxlen=_MAX_WAITING)
        self._sightings: deque[Sighting] = deque(maxlen=100)

    def add_gaze(self, stamp_ns: int, point: Point | None) -> None:
        self._waiting.append((stamp_ns, point))

    def add_sighting(self, sighting: Sighting) -> None:
        self._sightings.append(sighting)

    def take(self, fov_deg: float) -> list[Look]:
        """The samples that the video has caught up with. `fov_deg` is the picture's width."""
        looks, sightings = [], self._sightings
        while self._waiting and len(sightings) > 1:
            stamp_ns, gaze = self._waiting[0]
            if stamp_ns > sightings[-1].stamp_ns:
                break
            self._waiting.popleft()
            while sightings[1].stamp_ns < stamp_ns:
                sightings.popleft()
            before, after = sightings[0], sightings[1]
            if stamp_ns >= before.stamp_ns:
                points = _between(before, after, stamp_ns)
                offsets = {
                    label: _offset_deg(point, gaze, after.size_px, fov_deg)
                    for label, point in points.items()
                    if gaze
                }
                looks.append(Look(stamp_ns, gaze is not None, frozenset(points), offsets))
        return looks


def _between(before: Sighting, after: Sighting, stamp_ns: int) -> dict[str, Point]:
    span_ns = after.stamp_ns - before.stamp_ns
    if not 0 < span_ns <= _MAX_FRAME_GAP_NS:
        return {}
    share = (stamp_ns - before.stamp_ns) / span_ns
    return {
        label: (x + share * (end[0] - x), y + share * (end[1] - y))
        for label, (x, y) in before.points.items()
        if (end := after.points.get(label))
    }


def _offset_deg(target: Point, gaze: Point, size_px: tuple[int, int], fov_deg: float) -> Point:
    """As long as the angle between the two rays of a pinhole camera."""
    width, height = size_px
    focal_px = width / 2 / math.tan(math.radians(fov_deg) / 2)
    rays = [(x - width / 2, y - height / 2, focal_px) for x, y in (target, gaze)]
    one, other = ([part / math.hypot(*ray) for part in ray] for ray in rays)
    angle_deg = math.degrees(2 * math.asin(math.dist(one, other) / 2))
    scale = angle_deg / (math.dist(target, gaze) or 1.0)
    return (gaze[0] - target[0]) * scale, (gaze[1] - target[1]) * scale
