"""Keeps open pages up to date. Everything here runs on the server's loop.

Each page is sent only the newest state, and a picture only when it has asked for one, so a slow
browser falls behind alone and nothing queues for it.
"""

import asyncio
import contextlib
import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from aiohttp import WSMsgType, web

View = Callable[[], dict[str, Any]]

_REFRESH_S = 1.0
_UNWATCHED_S = 5.0


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    overlay: dict[str, Any]
    scores: dict[str, Any] | None = None  # only for a page that asks for them


@dataclass(eq=False)
class _Viewer:
    stirred: asyncio.Event = field(default_factory=asyncio.Event)
    wish: str = ""  # "picture", or "scores" for those too
    shown: Picture | None = None
    outdated: bool = True


class Feed:
    def __init__(self) -> None:
        self._wished_s = -math.inf
        self._viewers: dict[_Viewer, bool] = {}  # true for the participant's
        self._picture: Picture | None = None

    @property
    def displays(self) -> int:
        return sum(self._viewers.values())

    @property
    def wants_pictures(self) -> bool:
        """Safe from any thread."""
        waiting = any(viewer.wish for viewer in self._viewers.copy())
        return waiting or time.monotonic() - self._wished_s < _UNWATCHED_S

    def change(self, make_change: Callable[[], None]) -> None:
        make_change()
        # The participant's display first: the pedal's latency is theirs.
        for viewer in sorted(self._viewers, key=self._viewers.__getitem__, reverse=True):
            viewer.outdated = True
            viewer.stirred.set()

    def show(self, picture: Picture) -> None:
        self._picture = picture
        for viewer in self._viewers:
            if viewer.wish:
                viewer.stirred.set()

    async def serve(
        self, request: web.Request, view: View, is_display: bool = False
    ) -> web.StreamResponse:
        socket = web.WebSocketResponse(compress=False, max_msg_size=100, heartbeat=20)
        try:
            await socket.prepare(request)
        except ConnectionError:  # the page has gone again already
            raise web.HTTPBadRequest from None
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

    async def _feed(self, socket: web.WebSocketResponse, viewer: _Viewer, view: View) -> None:
        sent, sent_s = None, 0.0
        with contextlib.suppress(ConnectionError):
            while viewer in self._viewers:
                viewer.stirred.clear()
                # Sent even when unchanged, since silence is how a page knows that we have hung.
                due = time.monotonic() > sent_s + _REFRESH_S
                if viewer.outdated or due:
                    viewer.outdated = False
                    if (state := json.dumps(view())) != sent or due:
                        sent, sent_s = state, time.monotonic()
                        await socket.send_str(state)
                if viewer.wish and (picture := self._picture) and picture is not viewer.shown:
                    scores = picture.scores if viewer.wish == "scores" else None
                    viewer.wish, viewer.shown = "", picture
                    overlay = json.dumps(picture.overlay | {"scores": scores})
                    await socket.send_bytes(overlay.encode() + b"\n" + picture.jpeg)
                with contextlib.suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(viewer.stirred.wait(), _REFRESH_S / 2)
