"""Tobii Pro Glasses 2: gaze, video and calibration, through any number of drop-outs."""

import contextlib
import queue
import threading
import time
from collections.abc import Callable
from typing import Any

from gaze_teach_ros.devices.glasses2 import library
from gaze_teach_ros.devices.glasses2.live_data import LiveData
from gaze_teach_ros.devices.glasses2.video import TransportStream
from gaze_teach_ros.devices.glasses3.gaze_objects import SCENE_SIZE_PX, to_sample
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.clock import Stamper
from gaze_teach_ros.gaze.samples import GazeSample, SceneFrame
from gaze_teach_ros.health import Health, Level, StreamMeter
from gaze_teach_ros.video import JpegEncoder

_RETRY_S = 0.5
_SILENCE_S = 3.0
_SETTLE_S = 2.5  # how long the first samples may wait for the image size
_STATUS_S = 5.0
_MIN_STORAGE_S = 60
_LOW_BATTERY_PERCENT = 15
_NO_VIDEO = "gaze arrives but video does not: let UDP from the glasses through the firewall"


class Glasses2:
    """Starts at once, and calls `on_gaze` and `on_frame` from threads of its own."""

    def __init__(
        self,
        settings: GlassesSettings,
        on_gaze: Callable[[GazeSample], None],
        on_frame: Callable[[SceneFrame], None],
    ) -> None:
        library.library_controller()
        self._settings, self._on_gaze, self._on_frame = settings, on_gaze, on_frame
        self._deadline_s = time.monotonic() + settings.start_timeout_s
        self._gaze_meter, self._scene_meter = StreamMeter("gaze"), StreamMeter("scene")
        self._gaze_stamps, self._frame_stamps = Stamper(), Stamper()
        self._controller: Any = None
        self._problem, self._has_connected = "", False
        self._size_px: tuple[int, int] | None = None
        self._battery_percent: float | None = None
        self._stop = threading.Event()
        self._threads = [_start(self._connect), _start(self._watch_battery)]

    def check(self) -> None:
        """Raise if the glasses were never reached in time. Later drop-outs are only waited for."""
        if not all(thread.is_alive() for thread in self._threads):
            raise GazeTeachError("the stream's reader has crashed")
        if self._problem and not self._has_connected and time.monotonic() > self._deadline_s:
            raise GazeTeachError(
                f"cannot reach the Glasses 2 at {self._settings.address} ({self._problem}): "
                "switch them on, join their network, check --address"
            )

    def calibrate(self, patience_s: float = 30.0) -> None:
        if (unit := self._controller) is None:
            raise GazeTeachError(f"the glasses are not connected ({self._problem})")
        try:
            # With no room on the card, a calibration never ends.
            if (unit.get_storage_status().get("remaining_time") or 0) < _MIN_STORAGE_S:
                raise GazeTeachError("the SD card is missing or full: insert or clear it")
            project = unit.create_project("gaze_teach")
            calibration = unit.create_calibration(project, unit.create_participant(project))
        except (KeyError, TypeError, AttributeError):
            raise GazeTeachError("the glasses refuse to calibrate: check the SD card") from None
        unit.start_calibration(calibration)
        path, ends = f"/api/calibrations/{calibration}/status", ("calibrated", "failed", "stale")
        state = unit.wait_for_status(path, "ca_state", ends, patience_s)
        if state not in ends:
            raise GazeTeachError("the calibration never ended: clear the SD card, and try again")
        if state != "calibrated":
            raise GazeTeachError("the glasses found no calibration card, or no eyes: try again")

    def health(self) -> list[Health]:
        down = self._problem and f"reconnecting: {self._problem}"
        gaze = self._gaze_meter.health(down)
        reports = [gaze, self._scene_meter.health(down or _NO_VIDEO * (gaze.level != Level.ERROR))]
        if (percent := self._battery_percent) is not None:
            low = percent < _LOW_BATTERY_PERCENT
            text = f"{percent:.0f}%" + ": change it before the next block" * low
            level = Level.WARN if low else Level.OK
            reports.append(Health("battery", level, text, {"level": percent / 100}))
        return reports

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join(library.CALL_S + 1)

    def _connect(self) -> None:
        while not self._stop.is_set():
            try:
                self._stream()
            except (GazeTeachError, OSError) as error:
                self._problem = str(error)
            self._stop.wait(_RETRY_S)

    def _stream(self) -> None:
        arrivals: queue.SimpleQueue[tuple[bytes, int]] = queue.SimpleQueue()
        unit = library.connect(self._settings, lambda *arrival: arrivals.put(arrival))
        self._controller, self._has_connected = unit, True
        data, ended = LiveData(), threading.Event()
        video = TransportStream(ended)
        unit.start_streaming()
        helpers = [
            _start(library.read_datagrams, unit.video_socket, video.add, unit.is_streaming),
            _start(self._pass_frames, video, data),
        ]
        try:
            self._pass_gaze(arrivals, data)
        finally:
            self._controller = None
            ended.set()
            unit.close()
            for helper in helpers:
                helper.join()

    def _pass_gaze(self, arrivals: "queue.SimpleQueue[tuple[bytes, int]]", data: LiveData) -> None:
        started_s = heard_s = time.monotonic()
        while not self._stop.is_set():
            try:
                datagram, now_ns = arrivals.get(timeout=0.02)
                data.add(datagram, now_ns)
            except queue.Empty:
                now_ns = time.monotonic_ns()
            if self._size_px or now_ns / 1e9 > started_s + _SETTLE_S:
                for device_ns, gaze in data.take(now_ns):
                    stamps = self._gaze_stamps.next(data.clock.to_host_ns(device_ns))
                    sample = to_sample(gaze, self._size_px or SCENE_SIZE_PX, *stamps, device_ns)
                    self._gaze_meter.add(sample.stamp_ns, sample.valid)
                    self._on_gaze(sample)
                    self._problem, heard_s = "", now_ns / 1e9
            if now_ns / 1e9 > heard_s + _SILENCE_S:  # a restart also gives them a new clock
                raise GazeTeachError("no gaze is arriving; a firewall may be blocking UDP")

    def _pass_frames(self, video: TransportStream, data: LiveData) -> None:
        encoder = JpegEncoder(self._settings.jpeg_quality)
        for frame in video.frames():
            size_px = self._size_px = (frame.width, frame.height)
            # Video comes up to a second after its gaze, so only the device's time can pair them.
            if (device_ns := data.video_time_ns(frame.pts or 0)) is not None:
                host_ns = data.clock.to_host_ns(device_ns, time.monotonic_ns())
                stamp_ns, sequence = self._frame_stamps.next(host_ns)
                self._scene_meter.add(stamp_ns)
                jpeg = encoder.encode(frame)
                self._on_frame(SceneFrame(stamp_ns, jpeg, sequence, device_ns, *size_px))

    def _watch_battery(self) -> None:
        while not self._stop.wait(_RETRY_S if self._battery_percent is None else _STATUS_S):
            with contextlib.suppress(GazeTeachError, KeyError, TypeError, ValueError):
                if unit := self._controller:
                    self._battery_percent = float(unit.get_battery_level())


def _start(work: Callable[..., None], *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
