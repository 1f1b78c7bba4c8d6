"""Every object and both hands, frame after frame."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.vision import detect, fingertips, hands
from gaze_teach_ros.vision.appearance import Appearance
from gaze_teach_ros.vision.head_motion import HeadMotion
from gaze_teach_ros.vision.jpeg import Buffer
from gaze_teach_ros.vision.objects import ObjectTrack, update_look_alikes
from gaze_teach_ros.vision.picture import Picture
from gaze_teach_ros.vision.shapes import Blob, Points, transform, unknown

_TOUCHING = np.ones((7, 7), dtype=np.uint8)


@dataclass(frozen=True)
class Sighting:
    """One frame, in full-size pixels; NaN marks what is unknown."""

    size_px: tuple[int, int]
    points: Mapping[str, Points]  # Known even while an object is briefly hidden.
    seen_centres: Mapping[str, Points]  # Of the part of each object that shows.
    hands: Points  # Left and right, shape (2, 2).
    head_step: NDArray[np.float64]  # Carries still points from the previous frame to this one.


NOTHING_SEEN = Sighting((0, 0), {}, {}, unknown(2), np.eye(3))


class SceneTracker:
    """Finds things from pixels alone; it knows nothing of trials."""

    def __init__(self, appearances: Mapping[str, Appearance], effector: str) -> None:
        self._effector_name = effector
        self._tracks: dict[str, ObjectTrack] = {}
        self._shape: tuple[int, ...] = ()
        self._head = HeadMotion()
        self._hand_centres = unknown(2)
        self.set_appearances(appearances)

    def set_appearances(self, appearances: Mapping[str, Appearance]) -> None:
        """Swap models. Objects whose model is unchanged keep their tracks."""
        if self._effector_name not in appearances:
            raise GazeTeachError(
                f"The end effector {self._effector_name!r} has no appearance; add one beside "
                f"{', '.join(appearances) or 'the objects'}."
            )
        self._markers = {a.marker for a in appearances.values() if a.marker is not None}
        for marker in self._markers:
            detect.marker_detector(marker.dictionary)  # Fail now, not in a trial.
        self._effector = appearances[self._effector_name]
        kept = {n: t for n, t in self._tracks.items() if t.appearance == appearances.get(n)}
        self._tracks = {
            name: kept.get(name) or ObjectTrack(appearance)
            for name, appearance in appearances.items()
            if name != self._effector_name and appearance.point != "fingertips"
        }

    def update(self, stamp_ns: int, jpeg: Buffer) -> Sighting:
        if (picture := Picture.of(jpeg, self._markers)) is None:
            return NOTHING_SEEN
        hand_points, head_step = self._track(stamp_ns, picture)
        to_full = picture.to_full
        return Sighting(
            picture.size_px,
            {name: transform(to_full, track.point) for name, track in self._tracks.items()},
            {name: transform(to_full, track.seen_centre) for name, track in self._tracks.items()},
            transform(to_full, hand_points),
            to_full @ head_step @ np.linalg.inv(to_full),
        )

    def _track(self, stamp_ns: int, picture: Picture) -> tuple[Points, NDArray[np.float64]]:
        bgr, width_px = picture.bgr, picture.bgr.shape[1]
        if bgr.shape != self._shape:
            self._shape, self._head = bgr.shape, HeadMotion()
            self._tracks = {n: ObjectTrack(track.appearance) for n, track in self._tracks.items()}
        effector_blobs = picture.blobs(self._effector)
        hand_points = self._find_hands(effector_blobs, width_px)
        moving = effector_blobs[:2]
        if self._effector.point == "fingertips":
            moving = fingertips.surroundings(hand_points, width_px)
        head_step = self._head.update(bgr, moving)
        blocked = _blocked(moving, bgr.shape[:2])
        for track in self._tracks.values():
            track.predict(stamp_ns, head_step)
        for tracks in self._look_alikes():
            look = tracks[0].appearance
            # A marker that can be read at all is whole.
            whole = look.marker is not None

            def obstructed(blob: Blob, whole: bool = whole) -> bool:
                return not whole and bool(blocked[blob.outline[:, 1], blob.outline[:, 0]].any())

            update_look_alikes(tracks, picture.blobs(look), stamp_ns, obstructed, width_px)
        return hand_points, head_step

    def _find_hands(self, blobs: list[Blob], width_px: int) -> Points:
        marked = self._effector.marker is not None
        taped = self._effector.point == "fingertips" and not marked
        if taped:
            found = fingertips.find_grippers(blobs, self._hand_centres, width_px)
        else:
            candidates = blobs[:2] if marked else hands.hand_blobs(blobs, width_px)
            found = hands.left_and_right(candidates, self._hand_centres, width_px)
        points, self._hand_centres = unknown(2), unknown(2)
        for side, blob in found.items():
            self._hand_centres[side] = blob.centre
            if self._effector.side in (None, ("left", "right")[side]):
                bare = not (marked or taped)
                points[side] = hands.pinch_point(blob, side, width_px) if bare else blob.centre
        return points

    def _look_alikes(self) -> list[list[ObjectTrack]]:
        """Each left object with its right twin, and every other object alone."""
        lefts = [t for t in self._tracks.values() if t.appearance.side == "left"]
        groups = []
        for track in self._tracks.values():
            if track.appearance.side == "right":
                twin = next((t for t in lefts if _alike(t.appearance, track.appearance)), None)
                groups.append([track] if twin is None else [lefts.pop(lefts.index(twin)), track])
            elif track.appearance.side is None:
                groups.append([track])
        return groups + [[track] for track in lefts]


def _alike(a: Appearance, b: Appearance) -> bool:
    """Twins taught by separate clicks have close colours, not equal ones."""
    if a.colour is None or b.colour is None:
        return a.marker == b.marker
    apart_deg = abs((a.colour.hue_deg - b.colour.hue_deg + 180) % 360 - 180)
    return apart_deg <= max(a.colour.hue_tolerance_deg, b.colour.hue_tolerance_deg)


def _blocked(effectors: list[Blob], shape: tuple[int, ...]) -> cv2.typing.MatLike:
    """Where an object may be cut short: beside a hand, or at the image's edge."""
    mask = np.ones(shape, dtype=np.uint8)
    mask[1:-1, 1:-1] = 0
    cv2.fillPoly(mask, [blob.outline for blob in effectors], (1,))
    return cv2.dilate(mask, _TOUCHING)
