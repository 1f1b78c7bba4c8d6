"""Everything that goes through the Glasses 3's API: set-up, clock, health and calibration."""

import asyncio
import contextlib
import itertools
import time
from typing import Any

from gaze_teach_ros.devices.glasses3 import api
from gaze_teach_ros.devices.glasses3.backup import Backup
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.devices.glasses3.status import read_status, status_health
from gaze_teach_ros.devices.glasses3.timebase import Timebase
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.clock import RoundTrip
from gaze_teach_ros.health import Health, Level

CALIBRATION_DEADLINE_S = 15.0
_SYNC_TAG = "gaze_teach_sync"
_PERIOD_S, _FIRST_PERIOD_S, _FIRST_ROUNDS = 0.5, 0.04, 16
_ROUNDS_PER_STATUS = 10
_RETRY_S = 0.25


class Control:
    """Run its coroutines on one event loop."""

    def __init__(self, settings: GlassesSettings, timebase: Timebase) -> None:
        self.problem = "not connected yet"
        self.has_connected = False
        self.backup = Backup()
        self._settings, self._timebase = settings, timebase
        self._unit: api.Connection | None = None
        self._status: dict[str, Any] = {}
        self._backup_turn = asyncio.Lock()

    async def run(self) -> None:
        url = self._settings.api_url
        while True:
            try:
                async with api.connect(url) as unit:
                    await self._attend(unit)
            except GazeTeachError as error:
                self.problem = str(error)
            self._unit = None
            await asyncio.sleep(_RETRY_S)

    async def calibrate(self) -> None:
        if self._unit is None:
            raise GazeTeachError(f"the glasses are not connected ({self.problem})")
        if await self._unit.get("/system/storage.space-state") == "verylow":
            raise GazeTeachError("the SD card is full, which can hang a calibration: clear it")
        if not await self._unit.post("/calibrate!run", [], CALIBRATION_DEADLINE_S):
            raise GazeTeachError("the glasses found no calibration card, or no eyes: try again")

    async def finish(self) -> None:
        await self._backup_turn.acquire()  # for good, so that nothing starts another recording
        with contextlib.suppress(GazeTeachError):
            if self._unit:
                await self.backup.finish(self._unit)

    def health(self) -> list[Health]:
        if self.problem:
            return [Health("glasses", Level.ERROR, f"reconnecting: {self.problem}")]
        return status_health(self._status, self._settings.backup, self.backup.problem)

    async def _attend(self, unit: api.Connection) -> None:
        await unit.post("/settings.gaze-overlay", False)  # it would be burnt into the video
        await unit.post("/settings.mute-audio", not self._settings.audio)
        if await unit.get("/settings.mute-audio") == self._settings.audio:
            raise GazeTeachError("the microphone setting was refused: stop their recording")
        await unit.subscribe("/rudimentary:event", self._on_event)
        for number in itertools.count():
            if number % _ROUNDS_PER_STATUS == 0:
                self._status = await read_status(unit)
            self._unit, self.problem, self.has_connected = unit, "", True
            with contextlib.suppress(api.RejectedError):
                await self._synchronise(unit)
            if self._settings.backup:
                await self._keep_backup(unit)
            hurry = number < _FIRST_ROUNDS
            await asyncio.sleep(_FIRST_PERIOD_S if hurry else _PERIOD_S)

    async def _keep_backup(self, unit: api.Connection) -> None:
        async with self._backup_turn:
            try:
                await self.backup.keep_up(unit)
            except api.RejectedError as error:
                self.backup.problem = str(error)

    async def _synchronise(self, unit: api.Connection) -> None:
        await unit.post("/rudimentary!keepalive", [])
        # As text, since the unit's JSON may keep no more digits than a double has.
        await unit.post("/rudimentary!send-event", [_SYNC_TAG, {"sent": str(time.monotonic_ns())}])
        match await unit.get("/rudimentary.gaze-sample"):
            case {"timestamp": int() | float() as t_s, "data": dict() as gaze}:
                self._timebase.polled(gaze, round(t_s * 1e9))

    def _on_event(self, body: list[Any]) -> None:
        answered_ns = time.monotonic_ns()
        if body[1]["tag"] == _SYNC_TAG:
            sent_ns = int(body[1]["object"]["sent"])
            if 0 <= answered_ns - sent_ns < api.DEADLINE_S * 1e9:  # else another host sent it
                self._timebase.api_clock.add(RoundTrip(round(body[0] * 1e9), sent_ns, answered_ns))
