"""An emulated device's own clock."""

import threading
import time

from gaze_teach_ros.gaze.clock import wall_offset_ns

UNIX_AT_ZERO_NS = 1_600_000_000 * 10**9  # years off, so a driver that trusts it is found out


class DeviceClock:
    """Seconds since power-on. A `speed` above 1 plays a recording faster than real time."""

    def __init__(self, drift_ppm: float = 0.0, speed: float = 1.0) -> None:
        self.stopped = threading.Event()
        self._zero_ns = time.monotonic_ns()
        self._rate = speed * (1 + drift_ppm * 1e-6)

    def now_s(self) -> float:
        return (time.monotonic_ns() - self._zero_ns) / 1e9 * self._rate

    def wait_until(self, t_s: float) -> bool:
        """False once the device is switched off."""
        return not self.stopped.wait(max(t_s - self.now_s(), 0) / self._rate)

    def unix_ns(self, t_s: float) -> int:
        """What the device believes the date to be."""
        return UNIX_AT_ZERO_NS + round(t_s * 1e9)

    def host_ns(self, t_s: float) -> int:
        """The truth that a driver has to estimate."""
        return self._zero_ns + round(t_s / self._rate * 1e9) + wall_offset_ns()

    def time_of_s(self, host_ns: int) -> float:
        return (host_ns - self.host_ns(0)) / 1e9 * self._rate
