"""The routes of the console and the display. Everything here runs on the server's loop."""

import asyncio
import time
from typing import Any

from aiohttp import web
from pydantic import StrictInt

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.web.console.desk import Desk
from gaze_teach_ros.web.feed import Feed
from gaze_teach_ros.web.requests import Act, Action, body_of, validated
from gaze_teach_ros.web.server import PageServer, page
from gaze_teach_ros.yaml_files import Settings

_ANY_TIME = ("stop", "note")
_MOVING = ("engage", "park")


class _Answer(Settings):
    block: int
    scale: str
    rating: StrictInt


class _Click(Settings):
    name: str
    x_px: float
    y_px: float


class Pages:
    def __init__(self, server: PageServer, feed: Feed, desk: Desk, act: Act) -> None:
        self._feed, self._desk, self._act = feed, desk, act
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

    async def _console(self, request: web.Request) -> web.StreamResponse:
        def view() -> dict[str, Any]:
            return self._desk.console_view(time.monotonic()) | {"displays": self._feed.displays}

        return await self._feed.serve(request, view, is_display=False)

    async def _display(self, request: web.Request) -> web.StreamResponse:
        return await self._feed.serve(request, self._desk.display_view, is_display=True)

    async def _action(self, request: web.Request) -> web.Response:
        asked = await body_of(request, Action)
        asked.require_hands_clear(_MOVING)
        # An action that names its trial means the same whenever it arrives.
        timeless = asked.action in (*_ANY_TIME, *_MOVING) or asked.trial
        if not timeless and asked.place != self._desk.place:
            raise GazeTeachError("the block had already moved on, so nothing was done")
        await self._act(asked.action, asked.text, asked.trial)
        return web.json_response({})

    async def _answer(self, request: web.Request) -> web.Response:
        given = await body_of(request, _Answer)
        self._feed.change(lambda: self._desk.forms.answer(given.block, given.scale, given.rating))
        return web.json_response({})

    async def _teach(self, request: web.Request) -> web.Response:
        from gaze_teach_ros.study.teaching import teach_object  # OpenCV is slow to import

        click = validated(_Click.model_validate, dict(request.query))
        arguments = (self._desk.folder, click.name, await request.read(), click.x_px, click.y_px)
        blobs = await asyncio.to_thread(teach_object, *arguments)
        return web.json_response([blob.outline.reshape(-1, 2).tolist() for blob in blobs])
