"""A client for the Glasses 3's WebSocket API. Every call has a deadline."""

import asyncio
import contextlib
import itertools
import os
import socket
from collections.abc import AsyncIterator, Callable
from typing import Any

import aiohttp

from gaze_teach_ros.errors import GazeTeachError

DEADLINE_S = 3.0


class RejectedError(GazeTeachError):
    """The unit answered, with an error: its firmware may lack that path."""


class Connection:
    def __init__(self, websocket: aiohttp.ClientWebSocketResponse) -> None:
        self._websocket = websocket
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._handlers: dict[int, Callable[[list[Any]], None]] = {}

    async def get(self, path: str) -> Any:
        return await self._call({"path": path, "method": "GET"}, DEADLINE_S)

    async def post(self, path: str, body: Any, deadline_s: float = DEADLINE_S) -> Any:
        """Write a property, or run an action on a list of arguments. A refusal is `False`."""
        return await self._call({"path": path, "method": "POST", "body": body}, deadline_s)

    async def subscribe(self, path: str, handler: Callable[[list[Any]], None]) -> None:
        self._handlers[await self.post(path, None)] = handler

    async def listen(self) -> None:
        try:
            async for frame in self._websocket:
                with contextlib.suppress(ValueError, TypeError, LookupError, RecursionError):
                    self._dispatch(frame.json())
        finally:
            for answer in self._waiting.values():
                if not answer.done():
                    answer.set_exception(GazeTeachError("the connection closed"))

    def _dispatch(self, message: dict[str, Any]) -> None:
        if "signal" in message:
            self._handlers[message["signal"]](message["body"])
        elif not self._waiting[message["id"]].done():
            self._waiting[message["id"]].set_result(message)

    async def _call(self, request: dict[str, Any], deadline_s: float) -> Any:
        number, path = next(self._ids), request["path"]
        self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            await asyncio.wait_for(self._websocket.send_json(request | {"id": number}), deadline_s)
            answer = await asyncio.wait_for(self._waiting[number], deadline_s)
        except asyncio.TimeoutError:
            raise GazeTeachError(f"no answer to {path} in {deadline_s:g} s") from None
        except (OSError, aiohttp.ClientError):
            raise GazeTeachError("the connection closed") from None
        finally:
            self._waiting.pop(number).cancel()
        if "error" in answer:
            raise RejectedError(f"{path} failed: {answer.get('message')}")
        return answer.get("body")


@contextlib.asynccontextmanager
async def connect(url: str) -> AsyncIterator[Connection]:
    async with aiohttp.ClientSession() as session:
        try:
            opening = session.ws_connect(url, protocols=["g3api"])
            websocket = await asyncio.wait_for(opening, DEADLINE_S)
        except (asyncio.TimeoutError, OSError, aiohttp.ClientError) as error:
            raise GazeTeachError(_reason(error)) from None
        connection = Connection(websocket)
        listening = asyncio.create_task(connection.listen())
        try:
            yield connection
        finally:
            listening.cancel()


def _reason(error: Exception) -> str:
    cause = getattr(error, "os_error", error)
    if isinstance(cause, socket.gaierror):
        return "its name does not resolve; add .local to it, or give the IP address"
    if isinstance(cause, OSError) and cause.errno:
        return os.strerror(cause.errno).lower()
    return "no answer" if isinstance(cause, asyncio.TimeoutError) else "it is no Glasses 3"
