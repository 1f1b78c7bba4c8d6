"""What an emulated Glasses 3 sees. Each stream yields when the unit's clock reaches its time."""

import contextlib
import itertools
import math
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import av
from av.bitstream import BitStreamFilterContext

from gaze_teach_ros.devices.glasses3.card import CardRecording
from gaze_teach_ros.devices.glasses3.gaze_objects import GazeObject
from gaze_teach_ros.sim.clock import DeviceClock
from gaze_teach_ros.sim.wearer import GazeReading, SceneRenderer, Wearer
from gaze_teach_ros.sim.wearer.geometry import ASPECT, FOCAL_WIDTHS
from gaze_teach_ros.video import H264Encoder

_MAX_LAG_S = 2.0


class Source(Protocol):
    size_px: tuple[int, int]

    def gaze(self, clock: DeviceClock) -> Iterator[tuple[float, GazeObject]]: ...

    def video(self, clock: DeviceClock) -> Iterator[tuple[float, bytes]]: ...

    def viewer_arrived(self, t_s: float) -> None: ...


def ticks(clock: DeviceClock, rate_hz: float, phase_s: float = 0.0) -> Iterator[float]:
    """Every tick from now on. A slow consumer gets them late, and misses none."""
    for number in itertools.count(math.ceil(clock.now_s() * rate_hz)):
        if not clock.wait_until(t_s := number / rate_hz + phase_s):
            return
        yield t_s


def gaze_object(reading: GazeReading | None) -> GazeObject:
    if reading is None:
        return {}
    ray = [(0.5 - reading.x) / FOCAL_WIDTHS, (0.5 - reading.y) / (FOCAL_WIDTHS * ASPECT), 1.0]
    direction = [round(part / math.hypot(*ray), 4) for part in ray]

    def eye(origin_x_mm: float, pupil_mm: float | None) -> GazeObject:
        pose = {"gazeorigin": [origin_x_mm, -10.0, -25.0], "gazedirection": direction}
        return {} if pupil_mm is None else pose | {"pupildiameter": round(pupil_mm, 3)}

    return {
        "gaze2d": [round(reading.x, 4), round(reading.y, 4)],
        "gaze3d": [round(550 * part, 2) for part in direction],
        "eyeleft": eye(30.0, reading.pupil_left_mm),
        "eyeright": eye(-30.0, reading.pupil_right_mm),
    }


class WearerSource:
    """The simulated participant, whose time is the unit's."""

    size_px = (960, 540)

    def __init__(self, wearer: Wearer) -> None:
        self._wearer = wearer

    def gaze(self, clock: DeviceClock) -> Iterator[tuple[float, GazeObject]]:
        for t_s in ticks(clock, 50, phase_s=0.007):
            yield t_s, gaze_object(self._wearer.gaze(t_s))

    def video(self, clock: DeviceClock) -> Iterator[tuple[float, bytes]]:
        encoder = H264Encoder(*self.size_px)
        with contextlib.closing(SceneRenderer(self._wearer, *self.size_px)) as renderer:
            renderer.render(0.0)  # the first picture compiles the shaders
            for t_s in ticks(clock, 25):
                # On too slow a machine, frames go missing rather than fall ever further behind.
                if clock.now_s() - t_s < _MAX_LAG_S:
                    yield t_s, encoder.encode(renderer.render(t_s))

    def viewer_arrived(self, t_s: float) -> None:
        pass


class RecordedSource:
    """A folder from the SD card, played once from when the first viewer arrives."""

    def __init__(self, folder: Path) -> None:
        self._recording = CardRecording(folder)
        self.size_px = self._recording.size_px()
        self._start_s = math.inf
        self._started = threading.Event()

    def viewer_arrived(self, t_s: float) -> None:
        self._start_s = min(self._start_s, t_s + 0.1)
        self._started.set()

    def gaze(self, clock: DeviceClock) -> Iterator[tuple[float, GazeObject]]:
        for t_s, gaze in self._recording.gaze():
            if self._due(clock, t_s):
                yield self._start_s + t_s, gaze

    def video(self, clock: DeviceClock) -> Iterator[tuple[float, bytes]]:
        if self._recording.video_file is None:
            return
        with av.open(str(self._recording.video_file)) as container:
            stream = container.streams.video[0]
            annex_b = BitStreamFilterContext("h264_mp4toannexb", stream)
            for stored in container.demux(stream):
                if stored.pts is not None and stream.time_base is not None:
                    t_s = float(stored.pts * stream.time_base)
                    if self._due(clock, t_s):
                        yield self._start_s + t_s, b"".join(map(bytes, annex_b.filter(stored)))

    def _due(self, clock: DeviceClock, t_s: float) -> bool:
        while not self._started.wait(0.1):
            if clock.stopped.is_set():
                return False
        return clock.wait_until(self._start_s + t_s)
