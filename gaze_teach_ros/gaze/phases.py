"""Recognising the grasp and the release from the paths of the hand and the objects.

Both are the same event seen from the head: the hand comes to a place, pauses, and leaves. After a
grasp the target leaves with it; after a release the target stays. Neither shows until the hand has
left, so each is dated back to the pause. Paths are taken relative to the place, which cancels head
motion, and are in image widths.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.gaze.metric import distance_px

Phase = Literal["idle", "pick", "place", "done"]
Path = NDArray[np.float64]  # Shape (frames, 2), NaN where unknown.

_GRASP_REACH = 0.045
_RELEASE_REACH = 0.075  # A utensil is held some way from the part that is put down.
_STILL = 0.008
_LEFT = 0.014
_GONE = 0.1
_SPEED_WINDOW_NS = 50_000_000


@dataclass(frozen=True)
class Handover:
    stamp_ns: int
    certain: bool  # Until the hand is well away, a later frame may change the answer.


def phase_at(stamp_ns: int, grasp_ns: int | None, release_ns: int | None) -> Phase:
    """The phase of a frame inside a trial."""
    if release_ns is not None and stamp_ns >= release_ns:
        return "done"
    return "place" if grasp_ns is not None and stamp_ns >= grasp_ns else "pick"


def find_grasp(stamps_ns: NDArray[np.int64], hand: Path, target: Path) -> Handover | None:
    """`hand` and the visible part of `target` are relative to where the target was lying."""
    pause = _last_pause(stamps_ns, hand, _GRASP_REACH)
    if pause is None or not _following(hand, target, pause) > 0.5:
        return None
    return _handover(stamps_ns, hand, pause)


def find_release(stamps_ns: NDArray[np.int64], hand: Path, target: Path) -> Handover | None:
    """`hand` and the visible part of `target` are relative to the destination, from the grasp on."""
    pause = _last_pause(stamps_ns, hand, _RELEASE_REACH)
    # A target that has vanished, into a cup say, has not followed.
    if pause is None or _following(hand, target, pause) > 0.5:
        return None
    return _handover(stamps_ns, hand, pause)


def _last_pause(stamps_ns: NDArray[np.int64], hand: Path, reach: float) -> int | None:
    """The slowest frame within reach of the place, if the hand has since moved off."""
    near = np.flatnonzero(distance_px(hand, 0.0) < reach)
    if len(near) == 0:
        return None
    before = np.maximum(
        np.searchsorted(stamps_ns, stamps_ns[near] - _SPEED_WINDOW_NS, "right") - 1, 0
    )
    after = np.minimum(
        np.searchsorted(stamps_ns, stamps_ns[near] + _SPEED_WINDOW_NS), len(hand) - 1
    )
    travel = distance_px(hand[before], hand[near]) + distance_px(hand[near], hand[after])
    speed = travel / np.maximum(stamps_ns[after] - stamps_ns[before], 1)
    pause = int(near[np.nan_to_num(speed, nan=np.inf).argmin()])
    left = distance_px(hand[-1], hand[pause]) > _LEFT
    return pause if left else None


def _following(hand: Path, target: Path, pause: int) -> float:
    """The share of the hand's movement since the pause that the target has made; NaN if unseen."""
    seen = np.flatnonzero(np.isfinite(target[: pause + 1, 0]))
    if len(seen) == 0:
        return np.nan
    moved = hand[-1] - hand[pause]
    return float((target[-1] - target[seen[-1]]) @ moved / (moved @ moved))


def _handover(stamps_ns: NDArray[np.int64], hand: Path, pause: int) -> Handover:
    """Fingers close or open late in the pause, just before the hand moves off."""
    away = distance_px(hand, hand[pause])
    still_ns = stamps_ns[away < _STILL]
    return Handover(
        int(np.percentile(still_ns - still_ns[0], 65)) + int(still_ns[0]), bool(away[-1] > _GONE)
    )
