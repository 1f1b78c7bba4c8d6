"""The scripted participant and operator at a running ALOHA graph."""

import math
import time
from typing import Any

import numpy as np
from std_msgs.msg import String
from std_srvs.srv import Trigger

from gaze_teach_ros import topics
from gaze_teach_ros.control.arms import START, ArmState
from gaze_teach_ros.nodes.base import GraphNode
from gaze_teach_ros.sim.aloha import hands, link
from gaze_teach_ros.sim.aloha.teleoperator import Teleoperator
from gaze_teach_ros.sim.aloha.world import READY_OPENING, Snapshot
from gaze_teach_ros.sim.clock import DeviceClock
from gaze_teach_ros.study.events import Event

_SQUEEZE_S, _LIFT_S = 0.5, 2.0
_AGAIN_S = 1.0
_AT_START_RAD = 0.1


class AlohaPerformer:
    """With `followers`, it first takes the teleoperation node through its opening moves."""

    def __init__(
        self,
        node: GraphNode,
        person: Teleoperator,
        clock: DeviceClock,
        followers: bool,
        operator: bool,
    ) -> None:
        self._person, self._clock = person, clock
        self._cues = node.create_publisher(String, link.CUE, link.CUE_QOS)
        self._busy_until_s = 0.0
        self._task: tuple[str, str] | None = None
        self._arm_state, self._again_s = "", 0.0
        self._engage = (
            node.create_client(Trigger, topics.arm_service("engage")) if operator else None
        )
        link.subscribe_to_state(node, self._on_state)
        if followers:
            node.subscribe(topics.ARM_STATUS, self._on_arms)
        else:
            self._hold_at_start(READY_OPENING, _LIFT_S)

    def prepare(self, event: Event) -> None:
        t_s = self._clock.time_of_s(event.stamp_ns)
        self._busy_until_s = self._person.prepare(t_s, event.target, event.destination)
        self._send(link.Cue(layout_seed=self._person.layout_seed))

    def perform(self, event: Event) -> None:
        person = self._person
        self._busy_until_s = person.perform(self._clock.time_of_s(event.stamp_ns)).end_s
        self._task, plan = (event.target, event.destination), person.plan
        assert plan is not None
        start_s = person.plan_start_s + self._monotonic_lead_s()
        self._send(hands.perform(plan, start_s, plan.duration_s))

    def finish(self) -> bool | None:
        task, self._task = self._task, None
        self._busy_until_s = self._person.plan_end_s
        self._person.world.restore(self._person.history.at(math.inf))
        return None if task is None else self._person.world.succeeded(*task)

    def is_busy(self) -> bool:
        if self._clock.now_s() < self._busy_until_s:
            return True
        now = self._person.history.at(math.inf)
        away_rad = max(np.abs(now.arm(side)[:6] - START).max() for side in self._person.sides)
        return self._task is None and bool(away_rad > _AT_START_RAD)

    def _on_state(self, t_s: float, snapshot: Snapshot) -> None:
        self._person.history.add(t_s - self._monotonic_lead_s(), snapshot)

    def _on_arms(self, status: Any) -> None:
        now_s, changed = self._clock.now_s(), status.state != self._arm_state
        if not changed and now_s < self._again_s:
            return
        self._arm_state, self._again_s = status.state, now_s + _AGAIN_S
        # After a knock it carries on, so that the run ends; a person's stop is theirs to undo.
        knocked = status.state == ArmState.STOPPED and "operator" not in status.message
        if (
            (status.state == ArmState.HOLDING or knocked)
            and self._engage
            and self._engage.service_is_ready()
        ):
            self._engage.call_async(Trigger.Request())
        elif status.state == ArmState.WAITING:
            self._hold_at_start(0.0, _SQUEEZE_S)
        elif status.state == ArmState.FOLLOWING and changed:
            self._hold_at_start(READY_OPENING, _SQUEEZE_S)
            self._busy_until_s = max(self._busy_until_s, now_s + _AGAIN_S)

    def _hold_at_start(self, opening: float, duration_s: float) -> None:
        for cue in hands.hold_at_start(self._person.sides, opening, duration_s):
            self._send(cue)

    def _send(self, cue: link.Cue) -> None:
        self._cues.publish(String(data=cue.model_dump_json()))

    def _monotonic_lead_s(self) -> float:
        return time.monotonic() - self._clock.now_s()
