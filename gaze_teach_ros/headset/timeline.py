"""What the bridge reports, as gaze samples and scene frames in host time."""

import math
from collections import deque
from dataclasses import dataclass

from gaze_teach_ros.gaze.clock import ArrivalClock, ClockMap, Stamper
from gaze_teach_ros.gaze.samples import GazeSample, SceneFrame
from gaze_teach_ros.headset.eye_data import EyeData
from gaze_teach_ros.headset.geometry import Placement, gaze_pixel

_STEP_NS = 10**9


@dataclass(frozen=True)
class Shown:
    """A picture on the display. Its stamp is when it went up, since that is when it was seen."""

    stamp_ns: int
    sequence: int
    capture_ns: int
    skipped: int
    size_px: tuple[int, int]
    placement: Placement

    @property
    def latency_ms(self) -> float:
        return (self.stamp_ns - self.capture_ns) / 1e6

    def scene_frame(self, jpeg: bytes) -> SceneFrame:
        return SceneFrame(self.stamp_ns, jpeg, self.sequence, self.capture_ns, *self.size_px)


@dataclass(frozen=True)
class HeadsetSample:
    gaze: GazeSample
    eyes: EyeData
    shown: Shown | None  # None while the wearer saw a notice


class TrackerClock:
    """SRanipal's wrapping milliseconds, unwrapped and fitted to the times of their arrival."""

    def __init__(self) -> None:
        self._last: tuple[int, int] | None = None
        self._arrivals = ArrivalClock()

    def read(self, time_ms: int, arrived_ns: int) -> tuple[int, int]:
        """The tracker's own time, and that moment on the clock of `arrived_ns`."""
        last_ms, last_arrived_ns = self._last or (time_ms, arrived_ns)
        step_ms = (time_ms - last_ms + 2**31) % 2**32 - 2**31
        if step_ms < 0 or abs(step_ms * 10**6 - (arrived_ns - last_arrived_ns)) > _STEP_NS:
            self._arrivals = ArrivalClock()  # a restart gives its time a new origin
        self._last = (last_ms + step_ms, arrived_ns)
        device_ns = self._last[0] * 10**6
        self._arrivals.add(device_ns, arrived_ns)
        return device_ns, self._arrivals.to_host_ns(device_ns)


class Timeline:
    """Every `at_ns` is on the bridge's clock."""

    def __init__(self) -> None:
        self.clock = ClockMap()
        self._tracker = TrackerClock()
        self._displayed: deque[tuple[int, Shown | None]] = deque(maxlen=100)
        self._gaze_stamps, self._frame_stamps = Stamper(), Stamper()

    def restart(self) -> None:
        """The next bridge may be another process, with another clock."""
        self.clock, self._tracker = ClockMap(), TrackerClock()
        self._displayed.clear()

    def shown(
        self,
        at_ns: int,
        capture_ns: int,
        skipped: int,
        size_px: tuple[int, int],
        placement: Placement,
    ) -> Shown:
        stamp_ns, sequence = self._frame_stamps.next(self.clock.to_host_ns(at_ns))
        shown = Shown(stamp_ns, sequence, capture_ns, skipped, size_px, placement)
        self._displayed.append((at_ns, shown))
        return shown

    def blank(self, at_ns: int) -> None:
        self._displayed.append((at_ns, None))

    def sample(self, eyes: EyeData, at_ns: int) -> HeadsetSample:
        device_ns, taken_ns = self._tracker.read(eyes.time_ms, at_ns)
        stamp_ns, sequence = self._gaze_stamps.next(self.clock.to_host_ns(taken_ns))
        shown = next((each for ns, each in reversed(self._displayed) if ns <= taken_ns), None)
        point = gaze_pixel(eyes.tracked_eyes, shown.placement, shown.size_px) if shown else None
        x, y = point or (math.nan, math.nan)
        width, height = shown.size_px if shown else (0, 0)
        gaze = GazeSample(
            stamp_ns,
            x,
            y,
            valid=point is not None,
            in_image=0 <= x <= width and 0 <= y <= height,
            sequence=sequence,
            device_time_ns=device_ns,
            pupil_left_mm=eyes.left.known_pupil_mm,
            pupil_right_mm=eyes.right.known_pupil_mm,
        )
        return HeadsetSample(gaze, eyes, shown)
