"""Keeps the eye tracker delivering, on a thread of its own: its calls take seconds."""

import queue
import threading
import time
from collections.abc import Callable

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.headset.hardware import EyeTracker

_STALL_S = 2.0
_SILENT = (
    "SRanipal gives no samples, so it is being restarted: check the link box, "
    "and finish the first-run consent and calibration in the headset"
)


class EyeWatchdog:
    """Raises if the tracker does not start. After a link box restart only a new start helps."""

    def __init__(self, tracker: EyeTracker, on_record: Callable[[bytes], None]) -> None:
        self.problem = ""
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
        self._heard_s, self.problem = time.monotonic(), ""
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
        self.problem = self.problem or _SILENT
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
