"""The world's recent past, so that a picture or a gaze sample can be taken at any time."""

import bisect
import math
import threading

from gaze_teach_ros.sim.aloha.world import Snapshot

_KEPT = 2000  # 40 s at 50 Hz
_DUE_S = 0.05


class History:
    """One thread may add while others read."""

    def __init__(self, first: Snapshot) -> None:
        self._times_s, self._snapshots = [-math.inf], [first]
        self._changed = threading.Condition()

    def add(self, t_s: float, snapshot: Snapshot) -> None:
        """Whatever was known of later times is forgotten."""
        with self._changed:
            later = bisect.bisect_left(self._times_s, t_s)
            del self._times_s[later:], self._snapshots[later:]
            self._times_s.append(t_s)
            self._snapshots.append(snapshot)
            del self._times_s[:-_KEPT], self._snapshots[:-_KEPT]
            self._changed.notify_all()

    def wait_for(self, t_s: float) -> None:
        """Give a snapshot that is on its way a moment to arrive."""
        with self._changed:
            self._changed.wait_for(lambda: not 0 < t_s - self._times_s[-1] < _DUE_S, _DUE_S)

    def at(self, t_s: float) -> Snapshot:
        """Between two snapshots, a blend of them; beyond the last, the last."""
        with self._changed:
            first = max(bisect.bisect_right(self._times_s, t_s) - 1, 0)
            times_s, pair = self._times_s[first : first + 2], self._snapshots[first : first + 2]
        before, after = pair[0], pair[-1]
        if (
            before.layout_seed != after.layout_seed
            or not -math.inf < times_s[0] < t_s < times_s[-1]
        ):
            return before
        share = (t_s - times_s[0]) / (times_s[1] - times_s[0])
        return Snapshot(before.layout_seed, before.qpos + share * (after.qpos - before.qpos))
