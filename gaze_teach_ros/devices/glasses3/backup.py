"""The copy of a block on the glasses' SD card, with its trials marked."""

import time
from collections import deque
from dataclasses import asdict

from gaze_teach_ros.devices.glasses3.api import Connection
from gaze_teach_ros.study.events import Event, Kind, State

MARK_TAG = "gaze_teach"
_MARKED = (Kind.START, Kind.GRASP, Kind.RELEASE, Kind.END)


class Backup:
    def __init__(self) -> None:
        self.problem = ""
        self._name = ""
        self._uuid: str | None = None
        self._marks: deque[Event] = deque(maxlen=1000)

    def follow(self, event: Event) -> None:
        # A recording keeps the calibration that it started with, so it waits for the trials.
        if event.state == State.READY:
            self._name = f"{event.participant} block {event.block}"
        if event.kind in _MARKED:
            self._marks.append(event)

    async def keep_up(self, unit: Connection) -> None:
        """Be recording, and send the marks that are waiting, perhaps since a disconnect."""
        if not self._name:
            return
        running = await unit.get("/recorder.uuid")
        if running is None or running != self._uuid:
            if running:  # left by a run that died; stopping keeps it
                await unit.post("/recorder!stop", [])
            if not await unit.post("/recorder!start", []):
                self.problem = "no backup is being recorded: check the SD card"
                return
            self.problem, self._uuid = "", await unit.get("/recorder.uuid")
            await unit.post("/recorder.visible-name", self._name)
        while self._marks:
            mark = asdict(self._marks[0]) | {"setup": "", "sent_ns": time.time_ns()}
            await unit.post("/recorder!send-event", [MARK_TAG, mark])
            self._marks.popleft()

    async def finish(self, unit: Connection) -> None:
        if self._uuid:
            await self.keep_up(unit)
            await unit.post("/recorder!stop", [])
