"""Pairing gaze samples with video frames by capture time."""

import bisect
import math
import statistics
from collections import deque
from itertools import pairwise
from typing import Generic, TypeVar

Frame = TypeVar("Frame")
Point = tuple[float, float]

_GIVE_UP_NS = 500_000_000
_GAZE_MEMORY_NS = 10_000_000_000
# These bound memory even if stamps stand still.
_MAX_SAMPLES = 12_000
_MAX_WAITING = 512


class GazePairer(Generic[Frame]):
    """Gives each frame the nearest valid gaze sample within half a frame, or None.

    Frames come back once each, in order, as soon as no later sample could be nearer, or once
    frames are 0.5 s past them. Half a frame is half the median of the latest frame intervals, so
    the very first frame waits for the second. Each stream must arrive in its own order.
    """

    def __init__(self) -> None:
        self._samples: list[tuple[int, Point]] = []
        self._gaze_ns: int | None = None
        self._waiting: deque[tuple[int, Frame]] = deque()
        self._frame_stamps_ns: deque[int] = deque(maxlen=10)
        self._half_frame_ns: int | None = None

    def add_gaze(
        self, stamp_ns: int, x_px: float, y_px: float, valid: bool
    ) -> list[tuple[Frame, Point | None]]:
        self._gaze_ns = stamp_ns
        if valid and math.isfinite(x_px) and math.isfinite(y_px):
            bisect.insort(self._samples, (stamp_ns, (x_px, y_px)))
        stale = bisect.bisect_left(self._samples, (stamp_ns - _GAZE_MEMORY_NS,))
        del self._samples[: max(stale, len(self._samples) - _MAX_SAMPLES)]
        return self._release()

    def add_frame(self, stamp_ns: int, frame: Frame) -> list[tuple[Frame, Point | None]]:
        self._waiting.append((stamp_ns, frame))
        self._frame_stamps_ns.append(stamp_ns)
        intervals_ns = [b - a for a, b in pairwise(self._frame_stamps_ns) if b > a]
        if intervals_ns:
            self._half_frame_ns = statistics.median_low(intervals_ns) // 2
        return self._release()

    def flush(self) -> list[tuple[Frame, Point | None]]:
        """Pair every waiting frame with the gaze there is, at the end of a recording."""
        return [self._pop() for _ in range(len(self._waiting))]

    def _release(self) -> list[tuple[Frame, Point | None]]:
        paired = []
        while self._waiting and self._settled(self._waiting[0][0]):
            paired.append(self._pop())
        return paired

    def _pop(self) -> tuple[Frame, Point | None]:
        stamp_ns, frame = self._waiting.popleft()
        return frame, self._nearest(stamp_ns)[1]

    def _settled(self, stamp_ns: int) -> bool:
        # The absolute value lets go of frames stranded by a clock that stepped back.
        overdue = abs(self._frame_stamps_ns[-1] - stamp_ns) >= _GIVE_UP_NS
        if overdue or len(self._waiting) > _MAX_WAITING:
            return True
        if self._gaze_ns is None or self._half_frame_ns is None:
            return False
        return self._gaze_ns >= stamp_ns + self._nearest(stamp_ns)[0]

    def _nearest(self, stamp_ns: int) -> tuple[int, Point | None]:
        """The best sample so far, and how close a later one would have to be to beat it."""
        limit_ns = self._half_frame_ns or 0
        after = bisect.bisect_left(self._samples, (stamp_ns,))
        around = [(abs(t - stamp_ns), p) for t, p in self._samples[max(after - 1, 0) : after + 1]]
        near = [candidate for candidate in around if candidate[0] <= limit_ns]
        return min(near, key=lambda candidate: candidate[0], default=(limit_ns, None))
