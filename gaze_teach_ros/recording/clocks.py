"""Streams are paired by their stamps, so a clock that is off or jumps spoils a trial."""

import time
from collections import defaultdict, deque

from gaze_teach_ros.gaze.clock import wall_offset_ns

_TOLERANCE_NS = 50_000_000
_REPORTS, _FEWEST_REPORTS = 8, 3  # a node reports twice a second
_FORGOTTEN_NS = 5 * 10**9


class ClockWatch:
    def __init__(self) -> None:
        self._lags_ns: defaultdict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_REPORTS))
        self._heard_ns: dict[str, int] = {}
        self._offset_ns = wall_offset_ns()

    def heard(self, node: str, sent_ns: int, received_ns: int) -> None:
        self._lags_ns[node].append(received_ns - sent_ns)
        self._heard_ns[node] = time.monotonic_ns()

    def disagreement(self) -> str:
        """The quickest of a node's reports shows its clock, whatever held up the others."""
        for node, lags_ns in self._lags_ns.items():
            gone = time.monotonic_ns() - self._heard_ns[node] > _FORGOTTEN_NS
            if not gone and len(lags_ns) >= _FEWEST_REPORTS and abs(min(lags_ns)) > _TOLERANCE_NS:
                way = "behind" if min(lags_ns) > 0 else "ahead of"
                return (
                    f"the {node} node's clock is {abs(min(lags_ns)) / 1e6:.0f} ms {way} the "
                    "recorder's: synchronise their machines"
                )
        return ""

    def was_set(self) -> bool:
        """Whether this machine's clock has jumped since the last call."""
        before_ns, self._offset_ns = self._offset_ns, wall_offset_ns()
        return abs(self._offset_ns - before_ns) > _TOLERANCE_NS
