"""A VIVE Pro Eye on the scripted wearer's head, behind the real bridge, and the camera it shows."""

import contextlib
import math
import threading
from collections import deque
from collections.abc import Callable

import cv2
import numpy as np

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.headset import eye_data
from gaze_teach_ros.headset.bridge import Bridge
from gaze_teach_ros.headset.door import Door
from gaze_teach_ros.headset.geometry import Placement, field_of_view_deg
from gaze_teach_ros.headset.hardware import CameraFrame
from gaze_teach_ros.sim.clock import DeviceClock
from gaze_teach_ros.sim.glasses3.sources import ticks
from gaze_teach_ros.sim.wearer import GazeReading, SceneRenderer, Wearer
from gaze_teach_ros.sim.wearer.geometry import FOCAL_WIDTHS
from gaze_teach_ros.vision.jpeg import Image

SIZE_PX = (960, 540)
_FPS, _GAZE_HZ = 25, 120
_TIME_AT_ZERO_MS = 2**31 - 20_000  # the tracker's time wraps early in every run
_ORIGINS_MM = ((33.0, 2.0, -37.0), (-31.0, 1.0, -36.0), (1.0, 1.5, -36.5))
_TRACKED, _CLOSED = 31, 8


class Screen:
    """Keeps what is on display."""

    def __init__(self) -> None:
        self.showing: tuple[Image, Placement] | None = None

    def show(self, bgr: Image, placement: Placement) -> None:
        self.showing = (bgr, placement)

    def hide(self) -> None:
        self.showing = None

    def is_quitting(self) -> bool:
        return False


class Eyes:
    """Turns a point of the picture into SRanipal's rays to where that point floats."""

    def __init__(
        self, gaze: Callable[[float], GazeReading | None], screen: Screen, clock: DeviceClock
    ) -> None:
        self._gaze, self._screen, self._clock = gaze, screen, clock
        self._on_record: Callable[[bytes], None] | None = None
        threading.Thread(target=self._track, daemon=True).start()

    def start(self, on_record: Callable[[bytes], None]) -> None:
        self._on_record = on_record

    def stop(self) -> None:
        self._on_record = None

    def calibrate(self) -> None:
        self._clock.wait_until(self._clock.now_s() + 0.3)

    def _track(self) -> None:
        for number, t_s in enumerate(ticks(self._clock, _GAZE_HZ)):
            record = bytearray(eye_data.RECORD_BYTES)
            time_ms = (_TIME_AT_ZERO_MS + round(t_s * 1000) + 2**31) % 2**32 - 2**31
            eye_data.HEAD.pack_into(record, 0, number, time_ms)
            for offset, eye in zip(eye_data.EYE_OFFSETS, self._eyes(t_s), strict=True):
                eye_data.EYE.pack_into(record, offset, *eye)
            if on_record := self._on_record:
                on_record(bytes(record))

    def _eyes(self, t_s: float) -> list[tuple[float, ...]]:
        closed = (_CLOSED, 0, 0, 0, 0, 0, 0, -1, 0)
        reading, showing = self._gaze(t_s), self._screen.showing
        if reading is None or showing is None:
            return [closed] * 3
        (height, width), width_mm = showing[0].shape[:2], 1000 * showing[1].width_m
        left_mm, up_mm = (0.5 - reading.x) * width_mm, (0.5 - reading.y) * width_mm * height / width
        point_mm = (left_mm, up_mm, 1000 * showing[1].distance_m)

        def eye(origin_mm: tuple[float, ...], pupil_mm: float | None) -> tuple[float, ...]:
            reach_mm = math.dist(origin_mm, point_mm)
            direction = ((p - o) / reach_mm for p, o in zip(point_mm, origin_mm, strict=True))
            return closed if pupil_mm is None else (_TRACKED, *origin_mm, *direction, pupil_mm, 1)

        left, right = reading.pupil_left_mm, reading.pupil_right_mm
        return list(map(eye, _ORIGINS_MM, (left, right, left and right)))


class FrontCamera:
    def __init__(self, clock: DeviceClock) -> None:
        self._clock = clock
        self._newest: deque[tuple[float, Image]] = deque(maxlen=1)

    def expose(self, t_s: float, rgb: Image) -> None:
        self._newest.append((t_s, np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), np.uint8)))

    def read(self) -> CameraFrame | None:
        if not self._newest:
            return None
        t_s, bgr = self._newest.pop()
        age_ns = round((self._clock.now_s() - t_s) * 1e9)
        return CameraFrame(bgr, round(t_s * _FPS), age_ns, field_of_view_deg(1, FOCAL_WIDTHS))

    def stop(self) -> None:
        self._newest.clear()


class Headset:
    """The bridge on loopback, until `close`. `gaze` says where on the picture the wearer looks."""

    def __init__(
        self, gaze: Callable[[float], GazeReading | None], port: int = 0, secret: bytes = b""
    ) -> None:
        self.clock, self.screen = DeviceClock(drift_ppm=30), Screen()
        self.error: GazeTeachError | None = None
        self.camera = FrontCamera(self.clock)
        self.door = Door("127.0.0.1", port, secret, lambda _: None)
        eyes = Eyes(gaze, self.screen, self.clock)
        # Its clock is the device's too, so the relay has an offset and a drift to find.
        bridge = Bridge(self.door, self.screen, eyes, self.camera, lambda _: None, self._now_ns)
        self._threads = [threading.Thread(target=bridge.run, args=(self.clock.stopped,))]
        self._threads[0].start()

    def film(self, wearer: Wearer, on_picture: Callable[[float, Image], None]) -> None:
        """Start the wearer's camera, which gives each RGB picture with its time."""
        self._threads.append(threading.Thread(target=self._film, args=(wearer, on_picture)))
        self._threads[-1].start()

    def close(self) -> None:
        self.clock.stopped.set()
        for thread in self._threads:
            thread.join()
        self.door.close()

    def _now_ns(self) -> int:
        return round(self.clock.now_s() * 1e9)

    def _film(self, wearer: Wearer, on_picture: Callable[[float, Image], None]) -> None:
        try:
            with contextlib.closing(SceneRenderer(wearer, *SIZE_PX)) as renderer:
                for t_s in ticks(self.clock, _FPS):
                    if self.clock.now_s() - t_s < 2 / _FPS:  # a camera has no old frames to give
                        on_picture(t_s, renderer.render(t_s))
        except GazeTeachError as error:
            self.error = error
