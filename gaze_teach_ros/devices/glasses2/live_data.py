"""The Glasses 2's JSON packets, as whole gaze samples and as the clock of its video."""

import json
from dataclasses import dataclass, field
from typing import Any

from gaze_teach_ros.devices.glasses3.gaze_objects import GazeObject
from gaze_teach_ros.gaze.clock import ArrivalClock

_GATHER_NS = 30 * 10**6  # a sample's packets come in no fixed order
_LATE_NS = 10**9
_PTS_HZ = 90_000


@dataclass
class _Parts:
    arrived_ns: int
    has_point: bool = False
    gaze: GazeObject = field(default_factory=dict)


class LiveData:
    """One thread adds and takes. Any may ask for times, which are the device's."""

    def __init__(self) -> None:
        self.clock = ArrivalClock()
        self._parts: dict[int, _Parts] = {}
        self._taken_ns = -1
        self._video_sync: tuple[int, int] | None = None

    def add(self, datagram: bytes, arrived_ns: int) -> None:
        try:
            self._add(json.loads(datagram), arrived_ns)
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            return  # a garbled packet shows as a gap

    def take(self, now_ns: int) -> list[tuple[int, GazeObject]]:
        """Each sample's time, and its content in the form that a Glasses 3 gives."""
        samples = []
        for device_ns in sorted(self._parts):
            if now_ns - self._parts[device_ns].arrived_ns < _GATHER_NS:
                break
            if (parts := self._parts.pop(device_ns)).has_point:
                samples.append((device_ns, parts.gaze))
                self._taken_ns = device_ns
        return samples

    def video_time_ns(self, pts: int) -> int | None:
        """None until the first sync packet. Both clocks wrap, so only their difference counts."""
        if (sync := self._video_sync) is None:
            return None
        ticks = (pts - sync[1] + 2**31) % 2**32 - 2**31
        return sync[0] + ticks * 10**9 // _PTS_HZ

    def _add(self, packet: dict[str, Any], arrived_ns: int) -> None:
        device_ns, good = int(packet["ts"]) * 1000, packet["s"] == 0
        if not 0 <= device_ns < 2**62:
            raise ValueError
        if "pts" in packet and good:
            self._video_sync = (device_ns, int(packet["pts"]))
        # Far earlier, it is the last time that was wrong, and that must not silence the rest.
        if 0 <= self._taken_ns - device_ns < _LATE_NS or not ("gp" in packet or "pd" in packet):
            return
        parts = self._parts.setdefault(device_ns, _Parts(arrived_ns))
        if "gp" in packet:
            # `l` is how long the unit took over the sample.
            self.clock.add(device_ns + int(packet.get("l", 0)) * 1000, arrived_ns)
            parts.has_point = True
            parts.gaze |= {"gaze2d": packet["gp"]} if good else {}
        elif good:
            parts.gaze[f"eye{packet['eye']}"] = {"pupildiameter": packet["pd"]}
