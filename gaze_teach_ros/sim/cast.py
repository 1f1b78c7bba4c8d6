"""The scripted participant's foot and the scripted operator's hands, for any simulated device."""

import math
import time
from collections.abc import Callable
from typing import Any, Protocol

from gaze_teach_ros import topics
from gaze_teach_ros.nodes.base import GraphNode
from gaze_teach_ros.nodes.convert import to_event
from gaze_teach_ros.sim.clock import DeviceClock
from gaze_teach_ros.sim.pedal import FifoPedal
from gaze_teach_ros.sim.wearer import Wearer
from gaze_teach_ros.srv import OperatorAction
from gaze_teach_ros.study.events import Event, Kind, State

_OPERATOR: dict[str, str] = {
    State.CALIBRATION: "calibrate",
    State.GAZE_CHECK: "check",
    State.PRACTICE: "next",
    State.PROFICIENCY: "success",
    State.REVIEW: "next",
}
_PAUSE_S = 0.4  # longer than the pedal's lock-out
_PAUSE_FOR_A_PERSON_S = 2.0
_AGAIN_S = 1.0
_LISTENING_S = 1.5


class Performer(Protocol):
    """The body that does the trials."""

    def prepare(self, event: Event) -> None: ...

    def perform(self, event: Event) -> None: ...

    def finish(self) -> bool | None:
        """The trial has ended. Did it succeed? None if this body cannot tell."""

    def is_busy(self) -> bool: ...


class Cast:
    """Reacts to the block's state as people would. Without `operator`, that part is the user's."""

    def __init__(
        self,
        node: GraphNode,
        wearer: Wearer,
        clock: DeviceClock,
        performer: Performer,
        pedal: FifoPedal,
        operator: bool,
    ) -> None:
        self._wearer, self._clock = wearer, clock
        self._performer, self._pedal = performer, pedal
        self._state, self._due_s = "", math.inf
        self._obstacle = "no word from the recorder"
        self._actions = {
            action: node.create_client(OperatorAction, topics.action_service(action))
            for action in {*_OPERATOR.values(), "failure", "step"}
            if operator
        }
        node.subscribe(topics.EVENT, lambda message: self._on_event(to_event(message)))
        node.subscribe(topics.RECORDER_STATUS, self._on_recorder)
        node.every(0.02, self._tick)

    def _on_recorder(self, status: Any) -> None:
        self._obstacle = status.obstacle

    def _on_event(self, event: Event) -> None:
        t_s = self._clock.time_of_s(event.stamp_ns)
        if event.state != State.GAZE_CHECK:
            self._wearer.put_sheet_away(t_s)
        if event.kind == Kind.CHECK_TARGET:
            self._wearer.look_at_sheet(t_s, event.text)
        elif event.kind == Kind.INSTRUCTION:
            self._performer.prepare(event)
            if self._wearer.has_desk_marker:
                self._wearer.look_at_desk_marker(t_s + _LISTENING_S)
        elif event.kind == Kind.START:
            self._performer.perform(event)
        elif event.kind == Kind.END:
            succeeded = self._performer.finish()
            if succeeded is not None and self._actions:
                verdict = self._actions["success" if succeeded else "failure"]
                verdict.call_async(OperatorAction.Request(trial=event.trial))
        if event.state != self._state:
            watched = not self._actions and event.state != State.MEASURING
            pause_s = _PAUSE_FOR_A_PERSON_S if watched else _PAUSE_S
            self._state, self._due_s = event.state, time.monotonic() + pause_s

    def _tick(self) -> None:
        if time.monotonic() >= self._due_s and (act := self._next_act()):
            self._due_s = time.monotonic() + _AGAIN_S
            act()

    def _next_act(self) -> Callable[[], object] | None:
        if self._state == State.MEASURING:
            return self._step()
        if self._obstacle and self._state != State.REVIEW:
            return None
        if self._state == State.INSTRUCTION and self._wearer.has_desk_marker:
            return None
        if self._state in (State.READY, State.INSTRUCTION):
            return self._step()
        return self._operate(_OPERATOR.get(self._state, ""))

    def _step(self) -> Callable[[], object] | None:
        """With a desk marker there is no pedal, and the operator moves the trial on."""
        if self._performer.is_busy():
            return None
        return self._operate("step") if self._wearer.has_desk_marker else self._pedal.step

    def _operate(self, action: str) -> Callable[[], object] | None:
        client = self._actions.get(action)
        if client and client.service_is_ready():
            return lambda: client.call_async(OperatorAction.Request())
        return None
