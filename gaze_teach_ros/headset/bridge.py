"""The bridge: pictures go to the display; gaze, and word of what was shown, come back."""

import itertools
import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.headset import lettering
from gaze_teach_ros.headset.door import Door
from gaze_teach_ros.headset.geometry import Placement
from gaze_teach_ros.headset.hardware import Display, EyeTracker, FrontCamera
from gaze_teach_ros.headset.link import Link, Message
from gaze_teach_ros.headset.watchdog import EyeWatchdog
from gaze_teach_ros.video import encode_jpeg
from gaze_teach_ros.vision.jpeg import Image, decode_reduced

ASSUMED_FOV_DEG = 70.0

_CAMERA_POLL_S, _IDLE_S = 0.004, 0.05
_CAMERA_RESTART_S = 3.0
_MAX_BACKLOG = 600  # messages; about three seconds' worth
_FULL_SIZE_PX = 2**16
_WAITING = "Waiting for the study to start."
_STALLED = "The video has stopped.\nPlease keep still."
_FROZEN = "the front camera is frozen: if restarting it does not help, restart SteamVR"


@dataclass(frozen=True)
class View:
    """What the relay asks the bridge to show."""

    front_camera: bool = False
    fov_deg: float | None = None
    distance_m: float = 2.0
    stall_s: float = 0.5
    jpeg_quality: int = 85
    caption: str = ""


class Bridge:
    """`run` belongs on the display's thread.

    Times on the link are `clock_ns`. Windows's monotonic clock ticks only every 16 ms.
    """

    def __init__(
        self,
        door: Door,
        display: Display,
        tracker: EyeTracker,
        camera: FrontCamera,
        log: Callable[[str], None],
        clock_ns: Callable[[], int] = time.perf_counter_ns,
    ) -> None:
        self._door, self._display, self._camera = door, display, camera
        self._log, self._clock_ns = log, clock_ns
        self._view: View | None = None
        self._newest: deque[Message] = deque(maxlen=1)
        self._arrived = threading.Event()
        self._to_record: queue.Queue[tuple[int, Image, int] | None] = queue.Queue(maxsize=8)
        self._numbers = itertools.count(1)
        self._size_px = (960, 540)
        self._notice = self._video_problem = self._camera_problem = ""
        self._logged = {"starting"}
        self._fresh_s = self._camera_started_s = 0.0
        self._eyes = EyeWatchdog(tracker, self._on_record)

    def run(self, stop: threading.Event) -> None:
        """Until stopped, or until SteamVR quits."""
        threading.Thread(target=self._send_for_recording, daemon=True).start()
        self._door.open(self._on_message)
        try:
            while not (stop.is_set() or self._display.is_quitting()):
                local = self._view and self._view.front_camera
                self._arrived.wait(_CAMERA_POLL_S if local else _IDLE_S)
                self._arrived.clear()
                self._refresh()
                self._log_problems()
        finally:
            self._to_record.put(None)
            self._camera.stop()
            self._eyes.close()

    def _on_message(self, link: Link, message: Message) -> None:
        if message.kind == "frame":
            link.send("received", number=message.fields["number"], at_ns=self._clock_ns())
            self._newest.append(message)
            self._arrived.set()
        elif message.kind == "ping":
            problems = {"eyes": self._eyes.problem, "video": self._video_problem}
            link.send("pong", sent_ns=message.fields["sent_ns"], at_ns=self._clock_ns(), **problems)
        elif message.kind == "view":
            before, view = self._view, View(**message.fields)
            if before is None or before.front_camera != view.front_camera:
                self._fresh_s = time.monotonic()  # a camera that is starting has not stalled
            self._view = view
        elif message.kind == "calibrate":
            self._eyes.calibrate(lambda problem: link.send("calibrated", problem=problem))

    def _on_record(self, record: bytes) -> None:
        self._send("gaze", record, at_ns=self._clock_ns())

    def _send(self, kind: str, payload: bytes = b"", /, **fields: Any) -> None:
        if link := self._door.link:
            link.send(kind, payload, **fields)

    def _refresh(self) -> None:
        view = self._view
        if self._eyes.calibrating:  # HTC's routine draws behind any overlay
            self._display.hide()
            self._send("blank", at_ns=self._clock_ns())
            self._notice, self._fresh_s = "", time.monotonic()
        elif view is None:
            self._show_notice(_WAITING)
        elif self._show_front_camera(view) if view.front_camera else self._show_relayed(view):
            self._fresh_s, self._notice, self._video_problem = time.monotonic(), "", ""
        elif time.monotonic() - self._fresh_s > view.stall_s:
            if view.front_camera:
                self._video_problem = self._camera_problem or _FROZEN
            else:
                self._video_problem = "no pictures are reaching the headset"
            self._show_notice(_STALLED if self._door.link else _WAITING)

    def _show_relayed(self, view: View) -> bool:
        self._camera.stop()
        if not self._newest:
            return False
        frame = self._newest.pop()
        if decoded := decode_reduced(frame.payload, _FULL_SIZE_PX):
            self._show(decoded.bgr, view, view.fov_deg, number=frame.fields["number"])
        return decoded is not None

    def _show_front_camera(self, view: View) -> bool:
        """It needs no link, so the wearer still sees when the network fails."""
        now_s = time.monotonic()
        if now_s - max(self._fresh_s, self._camera_started_s) > _CAMERA_RESTART_S:
            self._camera.stop()
            self._camera_started_s, self._camera_problem = now_s, ""
        try:
            frame = None if self._camera_problem else self._camera.read()
        except GazeTeachError as error:
            frame, self._camera_problem = None, str(error)
        if frame is None:
            return False
        number, capture_ns = next(self._numbers), self._clock_ns() - frame.age_ns
        source = {"number": number, "capture_ns": capture_ns, "sequence": frame.sequence}
        self._show(frame.bgr, view, view.fov_deg or frame.fov_deg, **source)
        if not self._to_record.full():
            self._to_record.put((number, frame.bgr, view.jpeg_quality))
        return True

    def _show(self, bgr: Image, view: View, fov_deg: float | None, **source: int) -> None:
        placement = Placement.spanning(fov_deg or ASSUMED_FOV_DEG, view.distance_m)
        caption = view.caption if self._door.link else ""
        self._display.show(lettering.captioned(bgr, caption) if caption else bgr, placement)
        self._size_px = (bgr.shape[1], bgr.shape[0])
        self._send(
            "shown",
            at_ns=self._clock_ns(),
            size_px=self._size_px,
            placement=asdict(placement),
            fov_known=bool(fov_deg),
            **source,
        )

    def _show_notice(self, text: str) -> None:
        if text != self._notice:
            placement = Placement.spanning(ASSUMED_FOV_DEG, View.distance_m)
            self._display.show(lettering.notice(text, self._size_px), placement)
            self._notice = text
            self._send("blank", at_ns=self._clock_ns())

    def _send_for_recording(self) -> None:
        while picture := self._to_record.get():
            number, bgr, quality = picture
            if (link := self._door.link) and link.backlog < _MAX_BACKLOG:
                link.send("picture", encode_jpeg(bgr, quality), number=number)

    def _log_problems(self) -> None:
        problems = {self._eyes.problem, self._video_problem if self._door.link else ""} - {""}
        for problem in problems - self._logged:
            self._log(f"Problem: {problem}.")
        if self._logged and not problems:
            self._log("Ready.")
        self._logged = problems
