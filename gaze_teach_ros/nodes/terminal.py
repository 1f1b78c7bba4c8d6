"""Shows the instruction and takes the operator's keys. With no terminal, it prints events."""

import contextlib
import math
import re
import time
from typing import Any

from rich.console import Console
from rich.live import Live

from gaze_teach_ros import topics
from gaze_teach_ros.control.arms import arm_health
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.health import Health, Level
from gaze_teach_ros.msg import PedalPress
from gaze_teach_ros.nodes.actions import trial_actions
from gaze_teach_ros.nodes.base import GraphNode, run
from gaze_teach_ros.nodes.convert import header, to_event, to_health
from gaze_teach_ros.study.events import Event
from gaze_teach_ros.terminal import screen
from gaze_teach_ros.terminal.keys import Command, KeyReader
from gaze_teach_ros.terminal.tty import Terminal
from gaze_teach_ros.yaml_files import Settings

_KEY_SPACE = 57
_STARTING_S = 8.0  # parts come up one by one, and complain until they have


class TerminalParameters(Settings):
    keyboard_pedal: bool = False


class TerminalNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("terminal")
        keyboard_pedal = self.read_settings(TerminalParameters).keyboard_pedal
        self._event: Event | None = None
        self._health: dict[str, Health] = {}
        self._logged_levels: dict[str, Level] = {}
        self._started_s = time.monotonic()
        self._keys = KeyReader()
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._live: Live | None = None
        self._opened = contextlib.ExitStack()
        self._pedal = self.publisher(topics.PEDAL) if keyboard_pedal else None
        try:
            self._take_over(Terminal())
        except OSError:
            if keyboard_pedal:
                raise GazeTeachError("the keyboard can be the pedal only in a terminal") from None
        self.subscribe(topics.EVENT, self._on_event)
        self._obstacle, self._obstacle_s = "", math.inf
        self.every(
            0.25,
            self.collect(topics.DIAGNOSTICS, self._on_diagnostics),
            self.collect(topics.RECORDER_STATUS, self._on_recorder),
            self.collect(topics.ARM_STATUS, self._on_arms),
        )

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._opened.close()

    def _take_over(self, terminal: Terminal) -> None:
        self._opened.callback(terminal.close)
        self._console = Console(file=terminal.output, markup=False, highlight=False, emoji=False)
        live = Live(
            console=self._console, auto_refresh=False, transient=True, redirect_stderr=False
        )
        self._live = self._opened.enter_context(live)
        self._actions = trial_actions(self)
        self.every(0.02, lambda: self._on_keys(terminal.read()))

    def _on_keys(self, characters: str) -> None:
        for command in self._keys.feed(characters, time.monotonic()):
            self._send(command)
        if characters:
            self._draw()

    def _send(self, command: Command) -> None:
        if command.action == "pedal":
            if self._pedal:
                self._pedal.publish(PedalPress(header=header(), key_code=_KEY_SPACE))
            return
        if command.action == "stop" and "arms" not in self._health:
            return
        try:
            self._actions.call(command.action, command.text, command.trial, self._on_answer)
        except GazeTeachError as error:
            self._on_answer(False, str(error))

    def _on_answer(self, _: bool, message: str) -> None:
        if message:
            self._console.print(message, style="yellow")

    def _on_event(self, message: Any) -> None:
        self._event = to_event(message)
        self._draw()
        self._console.print(screen.log_line(self._event))

    def _on_arms(self, status: Any) -> None:
        health = arm_health(status.state, status.message)
        if health != self._health.get(health.name):
            self._health[health.name] = health
            self._draw()
            self._console.print(f"arms {health.message}")

    def _on_recorder(self, status: Any) -> None:
        """Says once what has long kept a trial from starting, whatever its figures do meanwhile."""
        kind, now_s = re.sub(r"\d", "", status.obstacle), time.monotonic()
        if kind != self._obstacle:
            self._obstacle, self._obstacle_s = kind, now_s
        elif kind and now_s - self._obstacle_s > _STARTING_S:
            self._obstacle_s = math.inf
            self._console.print(f"No trial can start: {status.obstacle}")

    def _on_diagnostics(self, message: Any) -> None:
        for health in to_health(message):
            self._health[health.name] = health
            changed = health.level != self._logged_levels.get(health.name, Level.OK)
            if changed and time.monotonic() - self._started_s > _STARTING_S:
                self._logged_levels[health.name] = health.level
                self._console.print(f"{health.level.name} {health.name}: {health.message}")
        self._draw()

    def _draw(self) -> None:
        if self._live:
            panel = screen.panel(self._event, self._health, self._keys)
            self._live.update(panel, refresh=True)


if __name__ == "__main__":
    run(TerminalNode, "terminal")
