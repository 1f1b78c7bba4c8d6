"""A foot pedal made of a FIFO, which carries the records that the kernel would send."""

import os
import time
from pathlib import Path

from gaze_teach_ros.devices.pedal import EV_KEY, EV_SYN, INPUT_EVENT, SYN_REPORT

KEY_B = 48
_EV_MSC, _MSC_SCAN, _USAGE_B = 4, 4, 0x70005


def key_records(stamp_ns: int, code: int, value: int) -> bytes:
    """One key edge: 1 is down, 0 up, 2 a repeat."""
    when = divmod(stamp_ns // 1000, 10**6)
    events = ((_EV_MSC, _MSC_SCAN, _USAGE_B), (EV_KEY, code, value), (EV_SYN, SYN_REPORT, 0))
    return b"".join(INPUT_EVENT.pack(*when, *event) for event in events)


class FifoPedal:
    """Plugged in for as long as it is open."""

    def __init__(self, fifo: Path) -> None:
        self._descriptor = os.open(fifo, os.O_RDWR)

    def write(self, records: bytes) -> None:
        os.write(self._descriptor, records)

    def step(self) -> None:
        now_ns = time.time_ns()
        self.write(key_records(now_ns, KEY_B, 1) + key_records(now_ns, KEY_B, 0))

    def close(self) -> None:
        os.close(self._descriptor)
