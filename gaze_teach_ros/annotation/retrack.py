"""Paths outwards from a person's click, in full-size pixels."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import cv2
import numpy as np

from gaze_teach_ros.annotation.clip import Clip
from gaze_teach_ros.annotation.effector import across_gaps, find_effectors
from gaze_teach_ros.annotation.survey import SAME_THING, Survey, survey
from gaze_teach_ros.gaze.metric import distance_px
from gaze_teach_ros.vision.picture import Picture
from gaze_teach_ros.vision.point_tracker import PointTracker
from gaze_teach_ros.vision.shapes import Points, transform, unknown

_GRIP_RADIUS = 0.06  # Image widths around the fingertips in which the hand is looked for.
_MOTION_FRAMES = 3
_CHANGED = 25  # Grey levels.


class Retracker:
    """Frames are counted from the start of the clip's span."""

    def __init__(self, clip: Clip) -> None:
        self.clip = clip
        self._width_px = clip.size_px[0]

    @cached_property
    def seen(self) -> Survey:
        things = self.clip.appearances()
        return survey(self.clip, {n: thing for n, thing in things.items() if n == "effector"})

    def at_rest(self, sightings: Points) -> Points:
        """In every frame, for a point on the table."""
        return self._width_px * self.seen.steady.hold(sightings / self._width_px)

    def located_effector(self, frame: int, point: Points) -> Points | None:
        """The path of whatever has the end effector's looks and is under the click."""
        if (appearance := self.clip.appearances().get("effector")) is None:
            return None
        seen = self.seen
        place = transform(seen.steady.to_still[frame], point / self._width_px)
        for found in find_effectors(seen, appearance, (frame, place)):
            path = across_gaps(seen.times_s, found)
            if distance_px(path[frame], place) < 2 * SAME_THING:  # It may be out of sight just now.
                return self._width_px * seen.steady.shown(path)
        return None

    def tracked(
        self, frame: int, point: Points, onward: Iterable[int], between_fingers: bool
    ) -> Iterator[Points]:
        """For each of the `onward` frames, as it is asked for; NaN where the tracker is lost."""
        if (first := self._picture(frame)) is None:
            return
        clicked = (point - first.to_full[:2, 2]) / first.scale
        grip = self._moving_part(frame, first, clicked) if between_fingers else clicked
        tracker = PointTracker(first.bgr, grip)
        for later in onward:
            picture = self._picture(later)
            moved, visible = tracker.update(picture.bgr) if picture else (grip, False)
            yield transform(first.to_full, moved + clicked - grip) if visible else unknown()

    def _moving_part(self, frame: int, picture: Picture, point: Points) -> Points:
        """Between open fingers there is only the table to see, so hold on to what moves nearby."""
        height, width = picture.bgr.shape[:2]
        rows, columns = np.mgrid[:height, :width]
        moving = np.hypot(columns - point[0], rows - point[1]) < _GRIP_RADIUS * width
        to_still = self.seen.steady.to_still @ self.seen.to_widths
        for other in (frame - _MOTION_FRAMES, frame + _MOTION_FRAMES):
            if 0 <= other < len(self.seen) and (then := self._picture(other)):
                to_now = np.linalg.inv(to_still[frame]) @ to_still[other]
                aligned = cv2.warpPerspective(then.bgr, to_now, (width, height))
                moving &= cv2.absdiff(aligned, picture.bgr).max(axis=2) > _CHANGED
        if moving.sum() < (0.015 * width) ** 2:
            return point
        return np.array([columns[moving].mean(), rows[moving].mean()])

    def _picture(self, frame: int) -> Picture | None:
        return Picture.of(self.clip.jpeg(self.clip.span[frame]))
