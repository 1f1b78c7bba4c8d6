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
_PAUSED_PER_S = 0.2
_LET_GO_NS = 120_000_000  # However long the setting down took, an empty hand leaves at once.
_HOVER_NS = 320_000_000  # An earlier pause is the hand hovering before it sets the target down.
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
    pause = _pause(stamps_ns, hand, _GRASP_REACH)
    if pause is None or not _following(hand, target, pause) > 0.5:
        return None
    return Handover(_still_ns(stamps_ns, hand, pause)[0], _gone(hand, pause))


def find_release(stamps_ns: NDArray[np.int64], hand: Path, target: Path) -> Handover | None:
    """`hand` and the visible part of `target` are relative to the destination."""
    pause = _pause(stamps_ns, hand, _RELEASE_REACH, _HOVER_NS)
    # A target that has vanished, into a cup say, has not followed.
    if pause is None or _following(hand, target, pause) > 0.5:
        return None
    middle_ns, end_ns = _still_ns(stamps_ns, hand, pause)
    return Handover(max(middle_ns, end_ns - _LET_GO_NS), _gone(hand, pause))


def _pause(
    stamps_ns: NDArray[np.int64], hand: Path, reach: float, within_ns: float = np.inf
) -> int | None:
    """The slowest frame within reach of the place, if the hand has since moved off.

    Frames more than `within_ns` before the last slow one are passed over.
    """
    near = np.flatnonzero(distance_px(hand, 0.0) < reach)
    speeds = _speeds_per_s(stamps_ns, hand, near)
    slow = speeds < _PAUSED_PER_S
    if not slow.any():
        return None
    slow &= stamps_ns[near[slow][-1]] - stamps_ns[near] <= within_ns
    pause = int(near[slow][speeds[slow].argmin()])
    left = distance_px(hand[-1], hand[pause]) > _LEFT
    still_coming = distance_px(hand[-1], 0.0) < distance_px(hand[pause], 0.0) - _LEFT
    return pause if left and not still_coming else None


def _speeds_per_s(
    stamps_ns: NDArray[np.int64], hand: Path, frames: NDArray[np.intp]
) -> NDArray[np.float64]:
    at_ns = stamps_ns[frames]
    before = np.maximum(np.searchsorted(stamps_ns, at_ns - _SPEED_WINDOW_NS, "right") - 1, 0)
    after = np.minimum(np.searchsorted(stamps_ns, at_ns + _SPEED_WINDOW_NS), len(hand) - 1)
    travel = distance_px(hand[before], hand[frames]) + distance_px(hand[frames], hand[after])
    return np.asarray(1e9 * travel / np.maximum(stamps_ns[after] - stamps_ns[before], 1))


def _following(hand: Path, target: Path, pause: int) -> float:
    """The share of the hand's movement since the pause that the target has made; NaN if unseen."""
    seen = np.flatnonzero(np.isfinite(target[: pause + 1, 0]))
    if len(seen) == 0:
        return np.nan
    moved = hand[-1] - hand[pause]
    return float((target[-1] - target[seen[-1]]) @ moved / (moved @ moved))


def _still_ns(stamps_ns: NDArray[np.int64], hand: Path, pause: int) -> tuple[int, int]:
    """The middle and the end of the pause."""
    still_ns = stamps_ns[distance_px(hand, hand[pause]) < _STILL]
    return int(still_ns[len(still_ns) // 2]), int(still_ns[-1])


def _gone(hand: Path, pause: int) -> bool:
    return bool(distance_px(hand[-1], hand[pause]) > _GONE)
