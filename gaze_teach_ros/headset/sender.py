"""Newest frame wins: one frame is on the network, one waits, and a newer one replaces that."""

import threading
from collections import deque
from collections.abc import Callable
from typing import NamedTuple


class Frame(NamedTuple):
    number: int
    capture_ns: int
    jpeg: bytes


class FrameSender:
    """Waiting for each receipt keeps stale frames out of the sockets' buffers too."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._send: Callable[[Frame], None] | None = None
        self._waiting: Frame | None = None
        self._in_flight = False
        self._offered = 0
        self._sent: deque[Frame] = deque(maxlen=64)

    def connect(self, send: Callable[[Frame], None] | None) -> None:
        with self._lock:
            self._send, self._waiting, self._in_flight = send, None, False

    def offer(self, capture_ns: int, jpeg: bytes) -> None:
        with self._lock:
            self._offered += 1
            self._waiting = Frame(self._offered, capture_ns, jpeg)
            self._advance()

    def received(self) -> None:
        with self._lock:
            self._in_flight = False
            self._advance()

    def sent(self, number: int) -> Frame | None:
        with self._lock:
            return next((frame for frame in reversed(self._sent) if frame.number == number), None)

    def _advance(self) -> None:
        if self._send and self._waiting and not self._in_flight:
            self._sent.append(self._waiting)
            self._send(self._waiting)
            self._waiting, self._in_flight = None, True
