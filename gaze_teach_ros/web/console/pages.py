"""The routes of the console and the display. Everything here runs on the server's loop.

Each page is sent only the newest state, and a picture only when it has asked for one, so a slow
browser falls behind alone and nothing queues for it.
"""

import asyncio
import contextlib
import json
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from aiohttp import WSMsgType, web
from pydantic import Field, StrictInt, ValidationError

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.web.console.desk import Desk
from gaze_teach_ros.web.server import PageServer, page
from gaze_teach_ros.yaml_files import Settings

Act = Callable[[str, str, int], Awaitable[None]]  # action, text, trial; raises a refusal
BodyT = TypeVar("BodyT", bound=Settings)

_ANY_TIME = ("stop", "note")
_MOVING = ("engage", "park")
_REFRESH_S = 1.0
_UNWATCHED_S = 5.0


class _Action(Settings):
    action: str
    place: str = ""
    text: str = ""
    trial: int = Field(default=0, ge=0, le=65535)
    hands_clear: bool = False


class _Answer(Settings):
    block: int
    scale: str
    rating: StrictInt


class _Click(Settings):
    name: str
    x_px: float
    y_px: float


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    points: dict[str, Any]
    scores: dict[str, Any]


@dataclass(eq=False)
class _Viewer:
    stirred: asyncio.Event = field(default_factory=asyncio.Event)
    wish: str = ""  # "picture", or "scores" for those too
    shown: Picture | None = None


class Pages:
    def __init__(self, server: PageServer, desk: Desk, act: Act) -> None:
        self._wished_s = -math.inf
        self._desk, self._act = desk, act
        self._viewers: dict[_Viewer, bool] = {}  # true for the participant's
        self._picture: Picture | None = None
        server.app.add_routes(
            [
                web.get("/", page("console.html")),
                web.get("/display", page("display.html")),
                web.get("/console/live", self._console),
                web.get("/display/live", self._display),
                web.post("/console/action", self._action),
                web.post("/console/teach", self._teach),
                web.post("/display/answer", self._answer),
            ]
        )

    @property
    def wants_pictures(self) -> bool:
        """Safe from any thread."""
        waiting = any(viewer.wish for viewer in self._viewers.copy())
        return waiting or time.monotonic() - self._wished_s < _UNWATCHED_S

    def change(self, make_change: Callable[[], None]) -> None:
        make_change()
        # The participant's display first: the pedal's latency is theirs.
        for viewer in sorted(self._viewers, key=self._viewers.__getitem__, reverse=True):
            viewer.stirred.set()

    def show(self, picture: Picture) -> None:
        self._picture = picture
        for viewer in self._viewers:
            if viewer.wish:
                viewer.stirred.set()

    async def _console(self, request: web.Request) -> web.StreamResponse:
        def view() -> dict[str, Any]:
            displays = sum(self._viewers.values())
            return self._desk.console_view(time.monotonic()) | {"displays": displays}

        return await self._serve(request, view, is_display=False)

    async def _display(self, request: web.Request) -> web.StreamResponse:
        return await self._serve(request, self._desk.display_view, is_display=True)

    async def _serve(
        self, request: web.Request, view: Callable[[], dict[str, Any]], is_display: bool
    ) -> web.StreamResponse:
        socket = web.WebSocketResponse(compress=False, max_msg_size=100, heartbeat=20)
        await socket.prepare(request)
        viewer = _Viewer()
        self.change(lambda: self._viewers.update({viewer: is_display}))
        feeding = asyncio.create_task(self._feed(socket, viewer, view))
        try:
            async for message in socket:
                if message.type == WSMsgType.TEXT and not is_display:
                    viewer.wish, self._wished_s = message.data, time.monotonic()
                    viewer.stirred.set()
        finally:
            feeding.cancel()
            del self._viewers[viewer]
        return socket

    async def _feed(
        self, socket: web.WebSocketResponse, viewer: _Viewer, view: Callable[[], dict[str, Any]]
    ) -> None:
        sent, sent_s = None, 0.0
        with contextlib.suppress(ConnectionError):
            while viewer in self._viewers:
                viewer.stirred.clear()
                # Sent even when unchanged, since silence is how a page knows that we have hung.
                if (state := json.dumps(view())) != sent or time.monotonic() > sent_s + _REFRESH_S:
                    sent, sent_s = state, time.monotonic()
                    await socket.send_str(state)
                if viewer.wish and (picture := self._picture) and picture is not viewer.shown:
                    scores = picture.scores if viewer.wish == "scores" else None
                    viewer.wish, viewer.shown = "", picture
                    overlay = json.dumps({"points": picture.points, "scores": scores})
                    await socket.send_bytes(overlay.encode() + b"\n" + picture.jpeg)
                with contextlib.suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(viewer.stirred.wait(), _REFRESH_S / 2)

    async def _action(self, request: web.Request) -> web.Response:
        asked = await _body(request, _Action)
        if asked.action in _MOVING and not asked.hands_clear:
            raise GazeTeachError("confirm that all hands are clear")
        # An action that names its trial means the same whenever it arrives.
        timeless = asked.action in (*_ANY_TIME, *_MOVING) or asked.trial
        if not timeless and asked.place != self._desk.place:
            raise GazeTeachError("the block had already moved on, so nothing was done")
        await self._act(asked.action, asked.text, asked.trial)
        return web.json_response({})

    async def _answer(self, request: web.Request) -> web.Response:
        given = await _body(request, _Answer)
        self.change(lambda: self._desk.forms.answer(given.block, given.scale, given.rating))
        return web.json_response({})

    async def _teach(self, request: web.Request) -> web.Response:
        from gaze_teach_ros.study.teaching import teach_object  # OpenCV is slow to import

        click = _validated(_Click.model_validate, dict(request.query))
        arguments = (self._desk.folder, click.name, await request.read(), click.x_px, click.y_px)
        blobs = await asyncio.to_thread(teach_object, *arguments)
        return web.json_response([blob.outline.reshape(-1, 2).tolist() for blob in blobs])


async def _body(request: web.Request, model: type[BodyT]) -> BodyT:
    return _validated(model.model_validate_json, await request.read())


def _validated(validate: Callable[[Any], BodyT], content: Any) -> BodyT:
    try:
        return validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        raise GazeTeachError(": ".join(map(str, [*problem["loc"], problem["msg"]]))) from None
