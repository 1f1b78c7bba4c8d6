"""Keeps the eye tracker delivering, on a thread of its own: its calls take seconds."""

import queue
import threading
import time
from collections.abc import Callable

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.headset.eye_data import EyeData
from gaze_teach_ros.headset.hardware import EyeTracker

_STALL_S = 2.0
_NO_EYE_YET = "no eye has been tracked yet: put on the headset, give its consent and calibrate"
_SILENT = (
    "SRanipal gives no samples, so it is being restarted: check the link box, "
    "and finish the first-run consent and calibration in the headset"
)


class EyeWatchdog:
    """Raises if the tracker does not start. After a link box restart only a new start helps."""

    def __init__(self, tracker: EyeTracker, on_record: Callable[[bytes], None]) -> None:
        self.problem = _NO_EYE_YET  # it starts without complaint even if consent was skipped
        self._has_tracked = False
        self.calibrating = False
        self._tracker, self._on_record = tracker, on_record
        self._requests: queue.SimpleQueue[Callable[[str], None] | None] = queue.SimpleQueue()
        tracker.start(self._pass_on)
        self._heard_s = time.monotonic()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def calibrate(self, on_done: Callable[[str], None]) -> None:
        """`on_done` gets the reason for a failure, or ""."""
        self._requests.put(on_done)

    def close(self) -> None:
        self._requests.put(None)
        self._thread.join(_STALL_S)

    def _pass_on(self, record: bytes) -> None:
        self._has_tracked = self._has_tracked or bool(EyeData.parse(record).tracked_eyes)
        self._heard_s, self.problem = time.monotonic(), "" if self._has_tracked else _NO_EYE_YET
        self._on_record(record)

    def _watch(self) -> None:
        while True:
            try:
                on_done = self._requests.get(timeout=_STALL_S / 4)
            except queue.Empty:
                if time.monotonic() - self._heard_s > _STALL_S:
                    self._restart()
                continue
            if on_done is None:
                self._tracker.stop()
                return
            on_done(self._calibrate())

    def _restart(self) -> None:
        self.problem = _SILENT if self.problem in ("", _NO_EYE_YET) else self.problem
        self._tracker.stop()
        try:
            self._tracker.start(self._pass_on)
        except GazeTeachError as error:
            self.problem = str(error)
        self._heard_s = time.monotonic()

    def _calibrate(self) -> str:
        self.calibrating = True
        try:
            self._tracker.calibrate()
        except GazeTeachError as error:
            return str(error)
        finally:
            self.calibrating, self._heard_s = False, time.monotonic()
        return ""
