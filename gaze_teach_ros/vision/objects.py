"""Following objects that hands, the image's edge and each other partly or wholly hide."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.vision.appearance import Appearance
from gaze_teach_ros.vision.shapes import Blob, Points, key_point, transform, unknown

_FORGET_AFTER_NS = 5_000_000_000
_SLACK = 0.012  # Image widths by which an object may stray from where it was expected.
_PIECE_GAP = 0.015  # Image widths between two pieces of one object.
_MOSTLY = 0.85
_SHRINK = 0.97  # The most that perspective takes from an object's area in one frame.
_SPECK = 0.25  # Of the object's last whole area.
_AREA_DECAY = 0.995  # Lets go of a remembered size that is never seen again.


class ObjectTrack:
    """One object. While it is obstructed but stays put, its point moves with the table."""

    def __init__(self, appearance: Appearance) -> None:
        self.appearance = appearance
        self.point = unknown()
        self.seen_centre = unknown()  # Of whatever part shows in this frame.
        self.area_px = 0.0
        self._hull: Points | None = None
        self._seen_ns = 0

    def predict(self, stamp_ns: int, head_step: NDArray[np.float64]) -> None:
        if abs(stamp_ns - self._seen_ns) > _FORGET_AFTER_NS:
            self.point, self._hull, self.area_px = unknown(), None, 0.0
        if self._hull is not None:
            self.point = transform(head_step, self.point)
            self._hull = transform(head_step, self._hull)
        self.seen_centre = unknown()

    def strays_px(self, point: Points) -> float:
        """How far a point lies outside the object's expected outline."""
        if self._hull is None:
            return np.inf
        return -cv2.pointPolygonTest(self._hull.astype(np.float32), point.tolist(), True)

    def observe(
        self, stamp_ns: int, pieces: Sequence[Blob], obstructed: bool, width_px: int
    ) -> None:
        areas_px = np.array([piece.area_px for piece in pieces])
        hull = np.asarray(cv2.convexHull(np.vstack([p.outline for p in pieces])), dtype=np.float64)
        hull = hull.reshape(-1, 2)
        self._seen_ns = stamp_ns
        self.seen_centre = areas_px @ [p.centre for p in pieces] / areas_px.sum()
        partial = obstructed or len(pieces) > 1 or areas_px.sum() < _MOSTLY * self.area_px
        if partial and all(self.strays_px(corner) < _SLACK * width_px for corner in hull):
            self.area_px *= _AREA_DECAY
            return
        self.point = key_point(pieces, self.appearance.point)
        # An object covered a little more each frame must not pass for one that has shrunk.
        self._hull, self.area_px = hull, max(float(areas_px.sum()), _SHRINK * self.area_px)


def update_look_alikes(
    tracks: Sequence[ObjectTrack],
    blobs: Sequence[Blob],
    stamp_ns: int,
    obstructed: Callable[[Blob], bool],
    width_px: int,
) -> None:
    """Share the blobs of one colour or marker among the objects that have it, left to right."""
    groups: list[list[Blob]] = [[] for _ in tracks]
    spare: list[list[Blob]] = []
    for blob in blobs:
        strays_px = [track.strays_px(blob.centre) for track in tracks]
        if min(strays_px) < _SLACK * width_px:
            groups[int(np.argmin(strays_px))].append(blob)
        else:
            spare.append([blob])
    spare = _join_pieces(groups, spare, _PIECE_GAP * width_px)

    # A blob where nothing was expected is an object that was moved, or has come into view.
    largest_px = max(map(_area_px, groups + spare))
    for group in spare[: len(tracks)]:
        area_px = _area_px(group)
        free = [
            i
            for i, track in enumerate(tracks)
            if area_px > 2 * _area_px(groups[i])
            and area_px >= _SPECK * min(track.area_px or np.inf, largest_px)
        ]
        if free:
            groups[min(free, key=lambda i: _surprise_px(tracks[i], group[0], width_px))] = group
    if all(groups):
        groups.sort(key=lambda group: group[0].centre[0])
    for track, group in zip(tracks, groups, strict=True):
        if group:
            track.observe(stamp_ns, group, any(map(obstructed, group)), width_px)


def _area_px(group: Sequence[Blob]) -> float:
    return sum(blob.area_px for blob in group)


def _join_pieces(
    groups: list[list[Blob]], spare: list[list[Blob]], gap_px: float
) -> list[list[Blob]]:
    """Add each spare blob to a group that it nearly touches. Returns the groups left over."""
    left_over: list[list[Blob]] = []
    for (blob,) in spare:
        touching = (g for g in groups + left_over if g and _gap_px(g[0], blob) < gap_px)
        group = next(touching, None)
        if group is None:
            left_over.append([blob])
        else:
            group.append(blob)
    return left_over


def _gap_px(a: Blob, b: Blob) -> float:
    nearest = a.outline[np.abs(a.outline - b.centre).sum(axis=1).argmin()]
    return -cv2.pointPolygonTest(b.outline, nearest.tolist(), True)


def _surprise_px(track: ObjectTrack, blob: Blob, width_px: int) -> float:
    """How far the blob is from the object's last place or, failing that, from its side."""
    if np.isfinite(track.point).all():
        return float(np.linalg.norm(track.point - blob.centre))
    expected_x_px = width_px * (0.7 if track.appearance.side == "right" else 0.3)
    return float(abs(expected_x_px - blob.centre[0]))
