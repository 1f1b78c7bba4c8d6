"""Host time for the Glasses 3's stream.

Round trips through the API tie the host's clock to the API's. Nothing says that the API and the
stream share an origin, so one gaze sample seen through both ties those two. Until that has
happened, which takes an eye to track, the quickest recent arrival stands in.
"""

from collections import deque

from gaze_teach_ros.devices.glasses3.gaze_objects import GazeObject
from gaze_teach_ros.gaze.clock import ArrivalClock, ClockMap

_STEP_NS = 100 * 10**6


class Timebase:
    """Host times are monotonic. The stream's thread and the API's may both use it."""

    def __init__(self) -> None:
        self.api_clock = ClockMap()
        self._streamed: deque[tuple[object, int]] = deque(maxlen=500)
        self._polled: deque[tuple[object, int]] = deque(maxlen=4)
        self._arrivals = ArrivalClock()
        self._stream_minus_api_ns: int | None = None

    @property
    def is_exact(self) -> bool:
        return self._stream_minus_api_ns is not None

    def restart(self) -> None:
        """The stream's time may have a new origin."""
        self._stream_minus_api_ns = None
        self._arrivals = ArrivalClock()
        self._streamed.clear()
        self._polled.clear()

    def streamed(self, gaze: GazeObject, device_ns: int, arrived_ns: int) -> None:
        went_back = self._streamed and device_ns < self._streamed[-1][1] - _STEP_NS
        from_future = self.is_exact and self._mapped_ns(device_ns, 0) > arrived_ns + _STEP_NS
        if went_back or from_future:  # the unit has set its clock
            self.restart()
        self._streamed.append((_fingerprint(gaze), device_ns))
        self._arrivals.add(device_ns, arrived_ns)

    def polled(self, gaze: GazeObject, api_ns: int) -> None:
        """A sample read through the API. It may reach the stream only later."""
        if (fingerprint := _fingerprint(gaze)) and self.api_clock:
            self._polled.append((fingerprint, api_ns))
        streamed = self._streamed.copy()
        for wanted, polled_ns in self._polled.copy():
            matches = [device_ns for seen, device_ns in streamed if seen == wanted]
            if len(matches) == 1:
                self._stream_minus_api_ns = matches[0] - polled_ns

    def to_host_ns(self, device_ns: int, arrived_ns: int) -> int:
        return min(self._mapped_ns(device_ns, arrived_ns), arrived_ns)

    def _mapped_ns(self, device_ns: int, arrived_ns: int) -> int:
        if (origin_ns := self._stream_minus_api_ns) is not None:
            return self.api_clock.to_host_ns(device_ns - origin_ns)
        return self._arrivals.to_host_ns(device_ns, arrived_ns)


def _fingerprint(gaze: GazeObject) -> tuple[float, ...]:
    try:
        return tuple(round(part, 4) for part in (*gaze["gaze2d"], *gaze.get("gaze3d", ())))
    except (KeyError, TypeError):
        return ()
