"""The ROS side of the link, as a driver: it sends pictures, and delivers gaze and what was seen."""

import contextlib
import queue
import socket
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.clock import RoundTrip, wall_offset_ns
from gaze_teach_ros.headset.bridge import ASSUMED_FOV_DEG, View
from gaze_teach_ros.headset.eye_data import EyeData
from gaze_teach_ros.headset.geometry import Placement
from gaze_teach_ros.headset.link import (
    BROKEN,
    Link,
    Message,
    RefusedLinkError,
    introduce,
    is_loopback,
    read_secret,
)
from gaze_teach_ros.headset.sender import FrameSender
from gaze_teach_ros.headset.settings import FRONT_CAMERA, HeadsetSettings, ViewSettings
from gaze_teach_ros.headset.timeline import HeadsetSample, Shown, Timeline
from gaze_teach_ros.health import Health, Level, StreamMeter

_RETRY_S = _PING_S = 0.25
_CONNECT_S = 2.0
_FIRST_PINGS = 8
_CALIBRATION_S = 170.0
_SLOW_MS = 100.0


class Relay:
    """Starts at once and reconnects by itself. It calls back from a thread of its own."""

    def __init__(
        self,
        settings: HeadsetSettings,
        view: ViewSettings,
        on_sample: Callable[[HeadsetSample], None],
        on_shown: Callable[[Shown, bytes], None],
    ) -> None:
        self._settings, self._on_sample, self._on_shown = settings, on_sample, on_shown
        self._secret = read_secret(settings.secret_file)
        if not (self._secret or is_loopback(settings.address)):
            raise GazeTeachError(
                f"the bridge at {settings.address} needs a shared secret: copy its --secret-file "
                "to this PC, and name the copy in the rig's headset.secret_file"
            )
        self._camera = view.camera
        self._view = View(
            view.camera == FRONT_CAMERA,
            view.fov_deg,
            settings.distance_m,
            settings.stall_s,
            settings.jpeg_quality,
        )
        self._deadline_s = time.monotonic() + settings.start_timeout_s
        self._link: Link | None = None
        self._has_connected = self._refused = False
        self._link_problem, self._eye_problem, self._video_problem = "connecting", "", ""
        self._fov_known, self._round_trip_ms, self._offered_s = True, 0.0, 0.0
        self._sender, self._timeline = FrameSender(), Timeline()
        self._last_count: int | None = None
        self._unrecorded: deque[tuple[int, Shown]] = deque(maxlen=300)
        self._latencies_ms: deque[float] = deque(maxlen=50)
        self._calibrations: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._gaze_meter, self._scene_meter = StreamMeter("gaze"), StreamMeter("scene")
        self._stop = threading.Event()
        self._threads = [
            threading.Thread(target=work, daemon=True) for work in (self._connect, self._ping)
        ]
        for thread in self._threads:
            thread.start()

    def offer(self, capture_ns: int, jpeg: bytes) -> None:
        """A camera's frame, with its wall time. It never waits."""
        self._sender.offer(capture_ns, jpeg)
        self._offered_s = time.monotonic()

    def change_view(self, **changes: Any) -> None:
        view, self._view = self._view, replace(self._view, **changes)
        if view != self._view and (link := self._link):
            link.send("view", **asdict(self._view))

    def check(self) -> None:
        """Raise if the bridge was never reached. Later drop-outs are only waited for."""
        if not all(thread.is_alive() for thread in self._threads):
            raise GazeTeachError("the link's reader has crashed")
        if self._has_connected:
            return
        if self._refused:
            raise GazeTeachError(self._link_problem)
        if time.monotonic() > self._deadline_s:
            raise GazeTeachError(
                f"cannot reach the bridge at {self._settings.address}, port {self._settings.port} "
                f"({self._link_problem}): start `gaze-teach vive-bridge --listen ...` on the "
                "headset's PC, and let it through the firewall"
            )

    def calibrate(self) -> None:
        self._calibrations = queue.SimpleQueue()
        if not (link := self._link):
            raise GazeTeachError(f"the bridge is not connected ({self._link_problem})")
        link.send("calibrate")
        try:
            problem = self._calibrations.get(timeout=_CALIBRATION_S)
        except queue.Empty:
            problem = "the eye calibration never ended: close it in the headset, and try again"
        if problem:
            raise GazeTeachError(problem)

    def health(self) -> list[Health]:
        down = "" if self._link else f"reconnecting to the bridge: {self._link_problem}"
        silent = time.monotonic() - self._offered_s > self._view.stall_s
        video = self._video_problem
        if silent and not self._view.front_camera:
            video = f"the {self._camera} camera is frozen or off: check its cable and its driver"
        eyes = down or self._eye_problem
        return [
            Health("gaze", Level.ERROR, eyes) if eyes else self._gaze_meter.health(),
            self._scene_meter.health(down or video),
            self._display_health(down or video),
        ]

    def close(self) -> None:
        self._stop.set()
        if link := self._link:
            link.close()
        for thread in self._threads:
            thread.join(_CONNECT_S + 1)

    def _display_health(self, problem: str) -> Health:
        if problem:
            return Health("headset", Level.ERROR, problem)
        latencies_ms = sorted(self._latencies_ms.copy()) or [0.0]
        median_ms = latencies_ms[len(latencies_ms) // 2]
        values: dict[str, float | str] = {
            "latency_ms": round(median_ms, 1),
            "round_trip_ms": round(self._round_trip_ms, 2),
            "drift_ppm": round(self._timeline.clock.drift_ppm, 1),
        }
        if not self._fov_known:
            guess = f"assuming a {ASSUMED_FOV_DEG:.0f} degree view: give the rig's view its fov_deg"
            return Health("headset", Level.WARN, guess, values)
        level = Level.WARN if median_ms > _SLOW_MS else Level.OK
        return Health("headset", level, f"{median_ms:.0f} ms from camera to display", values)

    def _connect(self) -> None:
        address = (self._settings.address, self._settings.port)
        while not self._stop.is_set():
            try:
                link = Link(socket.create_connection(address, _CONNECT_S))
                with contextlib.closing(link):
                    self._converse(link)
            except RefusedLinkError as error:
                self._link_problem, self._refused = str(error), True
            except BROKEN as error:
                self._link_problem = str(getattr(error, "strerror", None) or error)
            self._link = None
            self._sender.connect(None)
            self._calibrations.put("the link to the bridge broke: calibrate again")
            self._stop.wait(_RETRY_S)

    def _converse(self, link: Link) -> None:
        introduce(link, self._secret)
        self._timeline.restart()
        self._unrecorded.clear()
        self._last_count = None
        for _ in range(_FIRST_PINGS):  # nothing can be dated before the clocks are tied
            link.send("ping", sent_ns=time.monotonic_ns())
            while (message := link.receive()).kind != "pong":
                if message.kind == "busy":
                    raise ConnectionError("another run is using the headset")
            self._handle(message)
        self._link, self._has_connected = link, True
        link.send("view", **asdict(self._view))
        self._sender.connect(lambda frame: link.send("frame", frame.jpeg, number=frame.number))
        while not self._stop.is_set():
            self._handle(link.receive())

    def _ping(self) -> None:
        while not self._stop.wait(_PING_S):
            if link := self._link:
                link.send("ping", sent_ns=time.monotonic_ns())

    def _handle(self, message: Message) -> None:
        kind, fields, payload = message
        if kind == "gaze":
            sample = self._timeline.sample(EyeData.parse(payload), fields["at_ns"])
            self._gaze_meter.add(sample.gaze.stamp_ns, sample.gaze.valid)
            self._on_sample(sample)
        elif kind == "received":
            self._sender.received()
        elif kind == "shown":
            self._note_shown(fields)
        elif kind == "picture":
            for number, shown in self._unrecorded:
                if number == fields["number"]:
                    self._deliver(shown, payload)
        elif kind == "blank":
            self._timeline.blank(fields["at_ns"])
        elif kind == "pong":
            trip = RoundTrip(fields["at_ns"], fields["sent_ns"], time.monotonic_ns())
            self._timeline.clock.add(trip)
            self._round_trip_ms = (trip.answered_ns - trip.sent_ns) / 1e6
            self._eye_problem, self._video_problem = fields["eyes"], fields["video"]
        elif kind == "calibrated":
            self._calibrations.put(fields["problem"])

    def _note_shown(self, fields: dict[str, Any]) -> None:
        relayed = None
        if self._view.front_camera and "capture_ns" in fields:
            capture_ns = self._timeline.clock.to_host_ns(fields["capture_ns"]) + wall_offset_ns()
        elif "capture_ns" not in fields and (relayed := self._sender.sent(fields["number"])):
            capture_ns = relayed.capture_ns
        else:  # left over from the run before
            self._timeline.blank(fields["at_ns"])
            return
        count = fields.get("sequence", fields["number"])
        skipped = 0 if self._last_count is None else max(count - self._last_count - 1, 0)
        self._last_count, self._fov_known = count, fields["fov_known"]
        (width, height), placement = fields["size_px"], Placement(**fields["placement"])
        shown = self._timeline.shown(
            fields["at_ns"], capture_ns, skipped, (width, height), placement
        )
        self._latencies_ms.append(shown.latency_ms)
        if relayed:
            self._deliver(shown, relayed.jpeg)
        else:
            self._unrecorded.append((fields["number"], shown))

    def _deliver(self, shown: Shown, jpeg: bytes) -> None:
        self._scene_meter.add(shown.stamp_ns)
        self._on_shown(shown, jpeg)
