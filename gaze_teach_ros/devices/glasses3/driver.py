"""Tobii Pro Glasses 3: the stream and the control API together, through any number of drop-outs."""

import threading
import time
from collections.abc import Callable

from gaze_teach_ros.devices.glasses3.control import Control
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.devices.glasses3.stream import LiveStream
from gaze_teach_ros.devices.glasses3.timebase import Timebase
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.samples import GazeSample, SceneFrame
from gaze_teach_ros.health import Health, Level, StreamMeter
from gaze_teach_ros.loops import LoopThread
from gaze_teach_ros.study.events import Event


class Glasses3:
    """Starts at once, and calls `on_gaze` and `on_frame` from threads of its own."""

    def __init__(
        self,
        settings: GlassesSettings,
        on_gaze: Callable[[GazeSample], None],
        on_frame: Callable[[SceneFrame], None],
    ) -> None:
        self._settings, self._on_gaze, self._on_frame = settings, on_gaze, on_frame
        self._deadline_s = time.monotonic() + settings.start_timeout_s
        self._gaze_meter, self._scene_meter = StreamMeter("gaze"), StreamMeter("scene")
        self._timebase = Timebase()
        self._control = Control(settings, self._timebase)
        self._stream = LiveStream(settings, self._timebase, self._pass_gaze, self._pass_frame)
        self._loop = LoopThread()
        self._controlling = self._loop.start(self._control.run())
        self._threads = [
            threading.Thread(target=work, daemon=True)
            for work in (self._receive, self._stream.decode)
        ]
        for thread in self._threads:
            thread.start()

    def check(self) -> None:
        """Raise if the glasses were never reached in time. Later drop-outs are only waited for."""
        if self._controlling.done():
            self._controlling.result()
        if not all(thread.is_alive() for thread in self._threads):
            raise GazeTeachError("the stream's reader has crashed")
        settings = self._settings
        if time.monotonic() < self._deadline_s or self._stream.has_connected:
            return
        if not self._control.has_connected:
            raise GazeTeachError(
                f"cannot reach the glasses at {settings.address}, port {settings.api_port} "
                f"({self._control.problem}): switch them on, join their network, check --address"
            )
        if self._stream.problem:
            raise GazeTeachError(
                f"the glasses answer, but their stream on port {settings.rtsp_port} does not "
                f"({self._stream.problem}): check rtsp_port and the firewall"
            )

    def calibrate(self) -> None:
        self._loop.run(self._control.calibrate())

    def follow(self, event: Event) -> None:
        self._loop.call(self._control.backup.follow, event)

    def health(self) -> list[Health]:
        ended = self._stream.problem and f"reconnecting to the stream: {self._stream.problem}"
        drift: dict[str, float | str] = {"drift_ppm": round(self._timebase.api_clock.drift_ppm, 1)}
        if self._timebase.is_exact:
            clock = Health("clock", Level.OK, "synchronised", drift)
        else:
            clock = Health("clock", Level.WARN, "approximate until an eye is tracked", drift)
        meters = [meter.health(ended) for meter in (self._gaze_meter, self._scene_meter)]
        return [*meters, clock, *self._control.health()]

    def close(self) -> None:
        self._stream.stop.set()
        self._loop.run(self._control.finish())
        self._loop.close()
        for thread in self._threads:
            thread.join(4.0)

    def _receive(self) -> None:
        # Muting the microphone changes the stream, so that comes first.
        while not (self._control.has_connected or self._stream.stop.wait(0.01)):
            pass
        self._stream.receive()

    def _pass_gaze(self, sample: GazeSample) -> None:
        self._gaze_meter.add(sample.stamp_ns, sample.valid)
        self._on_gaze(sample)

    def _pass_frame(self, frame: SceneFrame) -> None:
        self._scene_meter.add(frame.stamp_ns)
        self._on_frame(frame)
