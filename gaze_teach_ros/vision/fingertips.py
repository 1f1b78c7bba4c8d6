"""The point between the fingertips of each gripper, from coloured tape on both of them."""

import itertools
from collections.abc import Sequence

import numpy as np

from gaze_teach_ros.vision.shapes import Blob, Points

# In image widths.
_MAX_SPAN = 0.11
_MAX_STEP = 0.15
_BODY = 0.1
_ELBOWS = np.array([[-0.2, 0.4], [0.2, 0.4]])  # From the fingertips.


def find_grippers(tapes: Sequence[Blob], last_centres: Points, width_px: int) -> dict[int, Blob]:
    """Up to two grippers, by side (0 is left), each a blob centred between its fingertips.

    `tapes` come largest first. Fingers that have closed, or hide each other, show as one piece.
    """
    grippers = sorted(
        _paired(list(tapes[:4]), _MAX_SPAN * width_px), key=lambda blob: -blob.area_px
    )[:2]

    def surprise_px(sides: tuple[int, ...]) -> float:
        total_px = 0.0
        for side, blob in zip(sides, grippers, strict=True):
            moved_px = float(np.linalg.norm(last_centres[side] - blob.centre))
            # One that was not here a frame ago has probably come from its own side.
            entered_px = _MAX_STEP * width_px + 0.1 * abs(side * width_px - blob.centre[0])
            total_px += float(np.fmin(moved_px, entered_px))
        return total_px

    sides = min(itertools.permutations(range(2), len(grippers)), key=surprise_px)
    return dict(zip(sides, grippers, strict=True))


def surroundings(grippers: Points, width_px: int) -> list[Blob]:
    """Where the left and right grippers' bodies may be, and the arms that hold them.

    They have no colour to be found by, yet their movement must not pass for the head's.
    """
    angles_rad = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    ring = _BODY * np.column_stack([np.cos(angles_rad), np.sin(angles_rad)])
    return [
        Blob.of((tip + width_px * np.vstack([ring, ring + elbow])).astype(np.int32))
        for tip, elbow in zip(grippers, _ELBOWS, strict=True)
        if np.isfinite(tip).all()
    ]


def _paired(pieces: list[Blob], span_px: float) -> list[Blob]:
    """The nearest two pieces are one gripper, and so on."""

    def apart_px(pair: tuple[Blob, Blob]) -> float:
        return float(np.linalg.norm(pair[0].centre - pair[1].centre))

    nearest = min(itertools.combinations(pieces, 2), key=apart_px, default=None)
    if nearest is None or apart_px(nearest) > span_px:
        return pieces
    a, b = nearest
    gripper = Blob(
        np.vstack([a.outline, b.outline]), a.area_px + b.area_px, (a.centre + b.centre) / 2
    )
    return [gripper, *_paired([p for p in pieces if p is not a and p is not b], span_px)]
