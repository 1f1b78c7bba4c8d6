"""What the nodes that serve a console share."""

import asyncio
import functools
import os
import time
from collections.abc import Callable
from typing import Any

from gaze_teach_ros import topics
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.loops import LoopThread
from gaze_teach_ros.nodes.actions import Actions
from gaze_teach_ros.nodes.base import GraphNode
from gaze_teach_ros.nodes.convert import to_health
from gaze_teach_ros.web.address import TOKEN_VARIABLE
from gaze_teach_ros.web.console.gauges import Gauges
from gaze_teach_ros.web.feed import Feed, Picture
from gaze_teach_ros.web.server import PageServer

_ANSWER_S = 5.0


class PageHost:
    """Add routes to `server`, then `start`. The pages' state changes only through `change`."""

    def __init__(self, node: GraphNode, actions: Actions, listen: str, port: int) -> None:
        self.server, self.feed = PageServer(listen, port, os.getenv(TOKEN_VARIABLE, "")), Feed()
        self._node, self._actions, self._loop = node, actions, LoopThread()

    def start(self, gauges: Gauges) -> Callable[[], None]:
        """Returns a function to call often, which brings the gauges up to date."""

        def on_diagnostics(message: Any) -> None:
            source = message.status[0].hardware_id if message.status else ""
            self.change(gauges.report, source, to_health(message), time.monotonic())

        self._loop.run(self.server.start())
        return self._node.collect(topics.DIAGNOSTICS, on_diagnostics)

    def close(self) -> None:
        self._loop.run(self.server.close())
        self._loop.close()

    def change(self, function: Any, *arguments: Any) -> None:
        self._loop.call(self.feed.change, functools.partial(function, *arguments))

    def show(self, picture: Picture) -> None:
        self._loop.call(self.feed.show, picture)

    async def act(self, action: str, text: str, trial: int) -> None:
        answers: asyncio.Queue[tuple[bool, str]] = asyncio.Queue()
        self._actions.call(
            action, text, trial, lambda *answer: self._loop.call(answers.put_nowait, answer)
        )
        try:
            done, message = await asyncio.wait_for(answers.get(), _ANSWER_S)
        except asyncio.TimeoutError:
            raise GazeTeachError(f"{action} got no answer: look at the terminal") from None
        if not done:
            raise GazeTeachError(message)
