"""The emulated unit's control API: the `g3api` WebSocket, and its REST twin."""

import asyncio
import contextlib
import itertools
import math
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

from aiohttp import web

from gaze_teach_ros.sim.clock import DeviceClock
from gaze_teach_ros.sim.glasses3.faults import Faults
from gaze_teach_ros.sim.glasses3.recorder import CardRecorder

_RUDIMENTARY_ORIGIN_S = 1234.5  # nothing says that it shares the origin of the RTSP stream
_KEEPALIVE_S = 6.0
_CALIBRATION_S = 0.3
_WRITABLE = ("/settings.gaze-overlay", "/settings.mute-audio", "/recorder.visible-name")


class ControlApi:
    """Use it from the event loop's thread; tests may change `properties` from any."""

    def __init__(
        self, clock: DeviceClock, faults: Faults, card: Path | None, size_px: tuple[int, int]
    ) -> None:
        self.recorder: CardRecorder | None = None
        self.sockets: dict[web.WebSocketResponse, dict[str, int]] = {}
        self.properties: dict[str, Any] = {
            "/system.version": "1.33+emulated",
            "/system.recording-unit-serial": "TG03B-000000000000",
            "/system/battery.level": 0.9,
            "/system/battery.remaining-time": 5400,
            "/system/battery.state": "good",
            "/system/storage.card-state": "available" if card else "not-inserted",
            "/system/storage.space-state": "good",
            "/system/storage.remaining-time": 36000,
            "/settings.gaze-frequency": 50,
            "/settings.gaze-overlay": False,
            "/settings.mute-audio": False,
            "/recorder.visible-name": None,
            "/recorder.uuid": None,
            "/rudimentary.gaze-sample": {},
        }
        self._clock, self._faults, self._card, self._size_px = clock, faults, card, size_px
        self._kept_alive_s = -math.inf
        self._signal_ids = itertools.count(1)
        self._random = random.Random(0)
        self._tasks: set[asyncio.Task[None]] = set()
        self._actions: dict[str, Callable[..., Any]] = {
            "/rudimentary!keepalive": self._keep_alive,
            "/rudimentary!send-event": self._echo_event,
            "/calibrate!run": lambda: not faults.calibration_fails,
            "/recorder!start": self._start_recording,
            "/recorder!stop": self.stop_recording,
            "/recorder!send-event": self._record_event,
        }

    def application(self) -> web.Application:
        application = web.Application()
        application.router.add_get("/websocket", self._serve_socket)
        application.router.add_route("*", "/rest{path:/.+}", self._serve_rest)
        return application

    def saw_gaze(self, t_s: float, gaze: dict[str, Any]) -> None:
        sample = {"timestamp": round(t_s + _RUDIMENTARY_ORIGIN_S, 6), "data": gaze}
        self.properties["/rudimentary.gaze-sample"] = sample if self._is_alive() else {}
        if self.recorder:
            self.recorder.add("gaze", t_s, gaze)

    def stop_recording(self) -> bool:
        recorder, self.recorder, self.properties["/recorder.uuid"] = self.recorder, None, None
        if recorder:
            recorder.close()
        return recorder is not None

    async def _serve_rest(self, request: web.Request) -> web.Response:
        body = await request.json() if request.method == "POST" else None
        try:
            return web.json_response(
                await self._do(request.method, request.match_info["path"], body)
            )
        except KeyError:
            raise web.HTTPNotFound from None

    async def _serve_socket(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(protocols=["g3api"])
        if socket.can_prepare(request).protocol != "g3api":
            raise web.HTTPBadRequest
        try:
            await socket.prepare(request)
        except ConnectionError:  # the driver has given up on this attempt
            raise web.HTTPBadRequest from None
        self.sockets[socket] = {}
        try:
            async for message in socket:
                if message.type == web.WSMsgType.TEXT:
                    self._spawn(self._answer(socket, message.json()))
        finally:
            del self.sockets[socket]
        return socket

    async def _answer(self, socket: web.WebSocketResponse, call: dict[str, Any]) -> None:
        await self._transit()
        answer: dict[str, Any] = {"id": call["id"]}
        try:
            if ":" in call["path"]:
                answer["body"] = self.sockets[socket][call["path"]] = next(self._signal_ids)
            else:
                answer["body"] = await self._do(call["method"], call["path"], call.get("body"))
        except KeyError:
            answer |= {"error": 404, "message": f"no such path: {call['path']}"}
        await self._send(socket, answer)

    async def _do(self, method: str, path: str, body: Any) -> Any:
        if path in self._faults.unanswered:
            await asyncio.Event().wait()
        if path == "/calibrate!run":
            await asyncio.sleep(_CALIBRATION_S)
        if "!" in path:
            return self._actions[path](*body)
        if method == "GET":
            return self.properties[path]
        if path in _WRITABLE:
            self.properties[path] = body
        return path in _WRITABLE

    def _is_alive(self) -> bool:
        return self._clock.now_s() - self._kept_alive_s < _KEEPALIVE_S

    def _keep_alive(self) -> bool:
        self._kept_alive_s = self._clock.now_s()
        return True

    def _echo_event(self, tag: str, content: Any) -> bool:
        if not self._is_alive():
            return False
        t_s = round(self._clock.now_s() + _RUDIMENTARY_ORIGIN_S, 6)
        for socket, signals in self.sockets.items():
            if signal := signals.get("/rudimentary:event"):
                body = [t_s, {"tag": tag, "object": content}]
                self._spawn(self._send(socket, {"signal": signal, "body": body}))
        return True

    def _start_recording(self) -> bool:
        if self.recorder or not self._card:
            return False
        unix_ns = self._clock.unix_ns(self._clock.now_s())
        self.recorder = CardRecorder(self._card, unix_ns, self._size_px)
        self.properties["/recorder.uuid"] = self.recorder.uuid
        return True

    def _record_event(self, tag: str, content: Any) -> bool:
        if self.recorder:
            self.recorder.add("event", self._clock.now_s(), {"tag": tag, "object": content})
        return self.recorder is not None

    async def _send(self, socket: web.WebSocketResponse, message: dict[str, Any]) -> None:
        await self._transit()
        with contextlib.suppress(ConnectionError):
            await socket.send_json(message)

    async def _transit(self) -> None:
        if self._faults.api_jitter_s:
            await asyncio.sleep(self._random.expovariate(1 / self._faults.api_jitter_s))

    def _spawn(self, work: Any) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
