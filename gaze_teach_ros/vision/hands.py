"""The point between the fingers of each hand or gripper, from its silhouette."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from gaze_teach_ros.vision.shapes import Blob, Points, unknown

LEFT, RIGHT = 0, 1

# Sizes are in image widths, for an adult's hand at arm's length from the Glasses 3.
_MIN_SIDE = 0.025
_MIN_GAP_DEPTH = 0.015
_MAX_SPAN = 0.11
_FRONT = 0.06  # The gap between the fingers is no farther than this behind their tips.
_FINGERTIP = 0.012
_PULL_BACK = 0.01
_HANG = 0.01  # Fingertips hang below the knuckles, which make the outline.

_INWARD_RAD = 0.8
_MIN_DEPTH_PER_SPAN = 0.5  # A shallower hollow is a wrist.


def hand_blobs(blobs: Sequence[Blob], width_px: int, most: int = 2) -> list[Blob]:
    """The largest blobs, if they are large enough to be hands."""
    return [blob for blob in blobs[:most] if blob.area_px >= (_MIN_SIDE * width_px) ** 2]


def left_and_right(blobs: Sequence[Blob], last_centres: Points, width_px: int) -> dict[int, Blob]:
    """Two hands go by where their arms come from; a lone one keeps the side it last had."""
    if len(blobs) != 1:
        return dict(enumerate(sorted(blobs, key=lambda blob: _root(blob, width_px)[0])))
    (blob,) = blobs
    moved_px = np.nan_to_num(np.linalg.norm(last_centres - blob.centre, axis=1), nan=np.inf)
    if moved_px.min() < 0.15 * width_px:
        return {int(moved_px.argmin()): blob}
    return {int(_root(blob, width_px)[0] > width_px / 2): blob}


def pinch_point(blob: Blob, side: int, width_px: int) -> Points:
    """Midway across the gap between thumb and fingers or, once they meet, inside their tips."""
    outline = blob.outline.astype(np.float64)
    root = _root(blob, width_px, lean=-0.7 if side == LEFT else 0.7)
    reach = outline[np.linalg.norm(outline - root, axis=1).argmax()] - root
    # Thumbs face each other, so a pinch points inwards from the line of the arm.
    angle_rad = math.atan2(reach[1], reach[0]) + (_INWARD_RAD if side == LEFT else -_INWARD_RAD)
    ahead = np.array([math.cos(angle_rad), math.sin(angle_rad)])
    point = _gap_middle(blob, ahead, width_px)
    if np.isnan(point).any():
        along = outline @ ahead
        tips = outline[along >= along.max() - _FINGERTIP * width_px]
        point = tips.mean(axis=0) - _PULL_BACK * width_px * ahead
    return np.asarray(point + np.array([0.0, _HANG * width_px]))


def _root(blob: Blob, width_px: int, lean: float = 0.0) -> Points:
    """Seen from the head, an arm comes from below, and by `lean` from the right."""
    back_px = blob.outline @ np.array([lean, 1.0])
    return np.asarray(blob.outline[back_px >= back_px.max() - 0.02 * width_px].mean(axis=0))


def _gap_middle(blob: Blob, ahead: Points, width_px: int) -> Points:
    """The middle of the mouth of the deepest hollow that opens forwards."""
    outline = blob.outline.astype(np.float64)
    corners = np.sort(np.ravel(cv2.convexHull(blob.outline, returnPoints=False)))
    front_px = (outline @ ahead).max()
    best, best_depth_px = unknown(), _MIN_GAP_DEPTH * width_px
    for first, last in zip(corners, [*corners[1:], corners[0] + len(outline)], strict=True):
        if last - first < 2 * best_depth_px:
            continue
        hollow = outline.take(np.arange(first, last + 1), axis=0, mode="wrap")
        middle, across = (hollow[0] + hollow[-1]) / 2, hollow[-1] - hollow[0]
        span_px = math.hypot(*across)
        if not 0 < span_px < _MAX_SPAN * width_px or middle @ ahead < front_px - _FRONT * width_px:
            continue
        normal = np.array([across[1], -across[0]]) / span_px
        depth_px = np.abs((hollow - middle) @ normal).max()
        if depth_px > max(best_depth_px, _MIN_DEPTH_PER_SPAN * span_px):
            best, best_depth_px = middle, depth_px
    return best
