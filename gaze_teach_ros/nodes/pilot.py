"""Runs the rollouts, and commands the arms at their own rate. It never waits for inference."""

import functools
import gc
import itertools
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.duration import Duration
from std_srvs.srv import Trigger

from gaze_teach_ros import topics
from gaze_teach_ros.control.chunks import COMMAND_PERIOD_S, Chunk
from gaze_teach_ros.control.pilot import Pilot
from gaze_teach_ros.control.rollouts import ACTIONS, RolloutMachine, Stance, Step
from gaze_teach_ros.control.settings import ArmSettings
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.health import Level, Watchdog
from gaze_teach_ros.msg import RolloutStatus
from gaze_teach_ros.nodes.arms import ArmWiring, run_arms, serve_trigger
from gaze_teach_ros.nodes.base import GraphNode
from gaze_teach_ros.nodes.convert import event_message, header, stamp_ns, to_health, to_streams
from gaze_teach_ros.recording.streams import StreamReport, summarise
from gaze_teach_ros.srv import OperatorAction
from gaze_teach_ros.study.evaluation import EvaluationFolder
from gaze_teach_ros.study.events import Event, Kind
from gaze_teach_ros.yaml_files import Settings

_STATUS_TICKS = 5


class PilotParameters(Settings):
    folder: Path
    arms: ArmSettings
    leaders: bool
    stances: dict[str, Stance]
    limit: int = 0


class PilotNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("pilot", parameter_services=False)
        settings = self.read_settings(PilotParameters)
        folder = EvaluationFolder(settings.folder)
        self._journal, self._streams = folder.journal(), list[StreamReport]()
        self._events = self.publisher(topics.EVENT)
        self._status = self.publisher(topics.ROLLOUT_STATUS)
        wiring = self._wiring = ArmWiring(self, settings.arms, settings.leaders)
        arms = Pilot(settings.arms.under_a_policy(), wiring.port, settings.leaders)
        machine = self._machine = RolloutMachine(
            folder.frozen(),
            settings.stances,
            arms,
            settings.arms.grippers.follower,
            self._journal.events,
            self._emit,
            settings.limit,
        )
        self._pedal = Watchdog("the pedal", 1.2)
        self._policy = Watchdog("the policy", 0.5)
        self._recorder = Watchdog("the recorder", 2.0)
        self._observed_ns, self._ticks = 0, itertools.count()
        self.subscribe(topics.PEDAL, lambda _: machine.pedal(time.time_ns()))
        self._drains = [
            self.collect(topics.DIAGNOSTICS, self._on_diagnostics),
            self.collect(topics.POLICY_STATUS, self._on_policy),
            self.collect(topics.RECORDER_STATUS, self._on_recorder),
            self.collect(topics.ACTION_CHUNK, self._on_chunk),
        ]
        for action in ACTIONS:
            serve = functools.partial(self._serve, action)
            self.create_service(OperatorAction, topics.rollout_service(action), serve)
        stop = functools.partial(serve_trigger, lambda: machine.act(time.time_ns(), "stop"))
        self.create_service(Trigger, topics.arm_service("stop"), stop)
        self.every(COMMAND_PERIOD_S, self._tick)
        self._events.publish(event_message(Event(time.time_ns(), Kind.OPENED)))
        wiring.serve(arms)
        gc.freeze()  # a full collection over everything imported would stall the arms

    def close(self) -> None:
        try:
            self._machine.close(time.time_ns())
            self._publish_status()
            self._status.wait_for_all_acked(Duration(seconds=1))
        finally:
            self._wiring.close()

    def _emit(self, event: Event) -> None:
        streams = {"streams": list(map(asdict, self._streams))} if event.kind == Kind.SAVED else {}
        self._journal.append(event, **streams)
        self._events.publish(event_message(event))

    def _serve(self, action: str, request: Any, response: Any) -> Any:
        try:
            self._machine.act(time.time_ns(), action, request.text, request.trial)
            response.accepted = True
        except GazeTeachError as refusal:
            response.message = str(refusal)
        self._publish_status()
        return response

    def _on_diagnostics(self, message: Any) -> None:
        for health in to_health(message):
            if health.name == "pedal":
                self._pedal.feed(health.message * (health.level != Level.OK))

    def _on_policy(self, status: Any) -> None:
        loaded = status.rollout == self._machine.rollout.number
        self._policy.feed(status.problem if loaded else "the policy is loading")

    def _on_recorder(self, status: Any) -> None:
        self._recorder.feed(status.obstacle)
        if self._machine.step in (Step.RUNNING, Step.SAVING):
            self._streams = to_streams(status)
            summary = summarise(self._streams)
            self._machine.bag_closed(time.time_ns(), status.closed_bag, summary, status.error)

    def _on_chunk(self, message: Any) -> None:
        self._observed_ns, width = stamp_ns(message), 7 * len(self._machine.stance.sides)
        actions = np.array(message.actions)
        actions = actions.reshape(-1, 1 if len(actions) % width else width)
        chunk = Chunk(self._observed_ns, message.period_ns, actions)
        self._machine.add_chunk(time.time_ns(), message.armed_ns, chunk)

    def _tick(self) -> None:
        machine, before = self._machine, self._machine.step
        self._wiring.read_followers()
        for drain in self._drains:
            drain()
        machine.pedal_problem, machine.policy_problem = self._pedal.problem, self._policy.problem
        machine.recorder_problem = self._recorder.problem
        for command in machine.tick(time.time_ns()):
            self._wiring.publish(command, self._observed_ns)
        if next(self._ticks) % _STATUS_TICKS == 0 or machine.step != before:
            self._wiring.tick()
            self._publish_status()
        self.finished = machine.step == Step.CLOSED

    def _publish_status(self) -> None:
        machine = self._machine
        status = RolloutStatus(
            header=header(),
            state=str(machine.step),
            rollout=machine.rollout.number,
            finished=machine.finished,
            armed_ns=machine.armed_ns,
            remaining_s=machine.remaining_s * bool(machine.armed_ns),
            obstacle=machine.obstacle,
            note=machine.note,
            actions=machine.actions,
        )
        self._status.publish(status)


if __name__ == "__main__":
    run_arms(PilotNode)
