"""Grasp and release, from the end effector's path in the still view, in image widths.

At both, it pauses and then sets off at once. A pause has no sharp edge, least of all a slow one,
so the moment is found from how fast the path leaves, traced back to where that began.
"""

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.gaze.metric import distance_px
from gaze_teach_ros.vision.shapes import Points

_PAUSED_PER_S = 0.16
_SPEED_WINDOW_S = 0.08
_GRASP_REACH, _RELEASE_REACH = 0.06, 0.1  # A utensil is held away from the part that is put down.
_NEARER = 0.025  # A pause counts if it is at most this much farther than the nearest one.
_LEFT, _AWAY = 0.015, 0.045
# A minimum-jerk movement began about this many times as long before _LEFT as it takes on to _AWAY.
_RUN_UP = 1.55
_LAG_S = 0.1  # From the fingers' closing or opening to that beginning.


def paused(
    times_s: NDArray[np.float64], path: Points, limit_per_s: float = _PAUSED_PER_S
) -> Points:
    """The path, NaN wherever it is on the move."""
    before = np.searchsorted(times_s, times_s - _SPEED_WINDOW_S - 1e-6)
    after = np.searchsorted(times_s, times_s + _SPEED_WINDOW_S + 1e-6) - 1
    slow = distance_px(path[before], path[after]) < limit_per_s * (times_s[after] - times_s[before])
    return np.where(slow[:, None], path, np.nan)


def handover(times_s: NDArray[np.float64], path: Points, place: Points, taking: bool) -> int | None:
    """The frame at which the path takes or leaves a thing; None if it never pauses near it."""
    # A pause that was hidden shows only as a slow stretch across the gap.
    for limit_per_s in (_PAUSED_PER_S, 2 * _PAUSED_PER_S, 4 * _PAUSED_PER_S):
        away = np.nan_to_num(distance_px(paused(times_s, path, limit_per_s), place), nan=np.inf)
        if away.min(initial=np.inf) < (_GRASP_REACH if taking else _RELEASE_REACH):
            break
    else:
        return None
    pause = np.flatnonzero(away < away.min() + _NEARER)
    pause = pause[times_s[pause] > times_s[pause[-1]] - 0.4]
    gone = distance_px(path, np.median(path[pause], axis=0))
    seen = np.flatnonzero(np.isfinite(gone))
    after, before = seen[seen >= pause[-1]], seen[seen <= pause[-1]][::-1]
    if (set_off_s := _set_off_s(times_s[after], gone[after])) is None:
        return int(pause[len(pause) // 2])
    # Nothing is taken before the arrival, a setting off played backwards. Putting down is too
    # gentle to be dated so.
    arrived_s = _set_off_s(times_s[before], gone[before]) if taking else None
    moment_s = set_off_s - _LAG_S if arrived_s is None else max(set_off_s, arrived_s) - _LAG_S
    return min(int(np.searchsorted(times_s, moment_s)), len(times_s) - 1)


def _set_off_s(times_s: NDArray[np.float64], gone: NDArray[np.float64]) -> float | None:
    """When the movement away began, from the distances gone since some time in the pause."""
    end = int(np.append(gone >= _AWAY, True).argmax()) + 1
    leaving = np.minimum.accumulate(gone[:end][::-1])[::-1]
    if leaving[-1] < 1.5 * _LEFT:
        return None
    left_s, away_s = np.interp([_LEFT, _AWAY], leaving, times_s[:end])
    stretch = np.log(_AWAY / _LEFT) / np.log(min(leaving[-1], _AWAY) / _LEFT)  # If it ends short.
    return float(left_s - _RUN_UP * stretch * (away_s - left_s))
