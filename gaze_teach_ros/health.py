"""How a device or a stream is doing, as `/diagnostics` carries it."""

import time
from collections import deque
from dataclasses import dataclass, field
from enum import IntEnum

_WINDOW_NS = 2 * 10**9


class Level(IntEnum):
    OK = 0
    WARN = 1
    ERROR = 2


@dataclass(frozen=True)
class Health:
    name: str
    level: Level
    message: str
    values: dict[str, float | str] = field(default_factory=dict)


class Watchdog:
    """A part's own word on what is wrong with it, for as long as that word is fresh."""

    def __init__(self, part: str, patience_s: float) -> None:
        self._part, self._patience_s = part, patience_s
        self._said: tuple[str, float] | None = None

    def feed(self, problem: str) -> None:
        self._said = problem, time.monotonic()

    @property
    def problem(self) -> str:
        if self._said is None:
            return f"{self._part} has not started"
        problem, heard_s = self._said
        silent = time.monotonic() - heard_s > self._patience_s
        return f"{self._part} is not answering" if silent else problem


class StreamMeter:
    """Rate, latency and validity over the last two seconds. One thread adds, any may read."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._recent: deque[tuple[int, int, bool]] = deque(maxlen=1000)

    def add(self, stamp_ns: int, valid: bool = True) -> None:
        self._recent.append((time.monotonic_ns(), time.time_ns() - stamp_ns, valid))

    def health(self, why_silent: str = "") -> Health:
        since_ns = time.monotonic_ns() - _WINDOW_NS
        recent = [entry for entry in self._recent.copy() if entry[0] > since_ns]
        if not recent:
            return Health(self._name, Level.ERROR, why_silent or "nothing is arriving")
        rate_hz = len(recent) / (_WINDOW_NS / 1e9)
        latency_ms = max(entry[1] for entry in recent) / 1e6
        valid_share = sum(entry[2] for entry in recent) / len(recent)
        values: dict[str, float | str] = {
            "rate_hz": rate_hz,
            "latency_ms": round(latency_ms, 1),
            "valid_share": round(valid_share, 2),
        }
        if valid_share < 0.5:
            return Health(self._name, Level.WARN, "most samples are invalid", values)
        if latency_ms > 1500:
            return Health(self._name, Level.WARN, "arriving over 1.5 s late", values)
        return Health(self._name, Level.OK, f"{rate_hz:.0f} Hz", values)
