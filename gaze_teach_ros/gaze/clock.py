"""Maps a device's clock onto the host's, with drift, from round trips."""

import time
from collections import deque
from typing import NamedTuple

import numpy as np

_WINDOW = 240  # round trips
_LIKELY_DRIFT = 100e-6  # a quartz's; keeps the first few round trips from tilting the line
_RESOLUTION_S = 100e-6
_STEP_NS = 50 * 10**6


_wall_offset_ns = time.time_ns() - time.monotonic_ns()


def wall_offset_ns() -> int:
    """Wall time less monotonic time. It changes only when the system clock is stepped."""
    global _wall_offset_ns
    before_ns, wall_ns, after_ns = time.monotonic_ns(), time.time_ns(), time.monotonic_ns()
    offset_ns = wall_ns - (before_ns + after_ns) // 2
    if abs(offset_ns - _wall_offset_ns) > after_ns - before_ns + 100_000:
        _wall_offset_ns = offset_ns
    return _wall_offset_ns


class RoundTrip(NamedTuple):
    """The device read `device_ns` at some moment between two readings of the host's clock."""

    device_ns: int
    sent_ns: int
    answered_ns: int


class ClockMap:
    """A line through recent round trips, each trusted by how short it was."""

    def __init__(self) -> None:
        self._trips: deque[RoundTrip] = deque(maxlen=_WINDOW)
        self._line = (0, 0, 0.0)  # device time, host time there, drift; swapped whole for readers

    def __bool__(self) -> bool:
        return bool(self._trips)

    @property
    def drift_ppm(self) -> float:
        """How much faster the device's clock runs than the host's."""
        return -self._line[2] * 1e6

    def to_host_ns(self, device_ns: int) -> int:
        origin_device_ns, origin_host_ns, drift = self._line
        elapsed_ns = device_ns - origin_device_ns
        return origin_host_ns + elapsed_ns + round(elapsed_ns * drift)

    def add(self, trip: RoundTrip) -> None:
        expected_ns = self.to_host_ns(trip.device_ns)
        stepped = not trip.sent_ns - _STEP_NS < expected_ns < trip.answered_ns + _STEP_NS
        trips = deque(() if stepped else self._trips, maxlen=_WINDOW)
        trips.append(trip)

        device_s, sent_s, answered_s = ((np.array(trips) - np.array(trip)[[0, 1, 1]]) / 1e9).T
        # The truth is within half a round trip of its midpoint, and a slow one is slow one way.
        weights = 1 / ((answered_s - sent_s) / 2 + _RESOLUTION_S)
        design = np.column_stack([weights, weights * device_s])
        offsets_s = weights * ((sent_s + answered_s) / 2 - device_s)
        (offset_s, drift), *_ = np.linalg.lstsq(
            np.vstack([design, [0, 1 / _LIKELY_DRIFT]]), np.append(offsets_s, 0), rcond=None
        )
        self._line = (trip.device_ns, trip.sent_ns + round(offset_s * 1e9), float(drift))
        self._trips = trips


class ArrivalClock:
    """For a device that answers no questions: its quickest recent message took no time at all."""

    def __init__(self) -> None:
        self._transits_ns: deque[int] = deque(maxlen=250)

    def add(self, device_ns: int, arrived_ns: int) -> None:
        self._transits_ns.append(arrived_ns - device_ns)

    def to_host_ns(self, device_ns: int, otherwise_ns: int = 0) -> int:
        return device_ns + min(self._transits_ns.copy(), default=otherwise_ns - device_ns)


class Stamper:
    """Numbers a stream's messages, and turns their monotonic times into rising wall times."""

    def __init__(self) -> None:
        self._last_ns, self._count = -(2**62), 0

    def next(self, monotonic_ns: int) -> tuple[int, int]:
        self._last_ns, self._count = max(monotonic_ns, self._last_ns + 1), self._count + 1
        return self._last_ns + wall_offset_ns(), self._count - 1
