"""The scripted person at an evaluation: lays each table, grasps for a place, and judges."""

import math
import time
from pathlib import Path
from typing import Any

from std_msgs.msg import String

from gaze_teach_ros import topics
from gaze_teach_ros.control.arms import ArmState, Side, leader
from gaze_teach_ros.control.rollouts import ACTIONS, Step
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.entrants import descriptions
from gaze_teach_ros.msg import RolloutStatus
from gaze_teach_ros.nodes.base import GraphNode, run
from gaze_teach_ros.sim.aloha import judge, link
from gaze_teach_ros.sim.aloha.hands import hold_at_start, perform
from gaze_teach_ros.sim.aloha.world import READY_OPENING, World
from gaze_teach_ros.sim.pedal import FifoPedal
from gaze_teach_ros.srv import OperatorAction
from gaze_teach_ros.study.evaluation import EvaluationFolder, Rollout
from gaze_teach_ros.yaml_files import Settings

_PERIOD_S = 0.1
_PAUSE_S, _AGAIN_S = 0.5, 1.0
_SQUEEZE_S = 0.5
_MOST_REPEATS = 5
_NEXT: dict[str, str] = {Step.AWAY: "home", Step.GRASPED: "arm", Step.DONE: "finish"}


class ExaminerParameters(Settings):
    folder: Path
    pedal: Path
    sides: tuple[Side, ...]
    operator: bool  # without it, the buttons are the user's


class ExaminerNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("simulated_examiner", parameter_services=False)
        settings = self._settings = self.read_settings(ExaminerParameters)
        evaluation = EvaluationFolder(settings.folder).frozen()
        self._rollouts = evaluation.rollouts
        self._policies = {each.name: descriptions(each)[0] for each in evaluation.entrants}
        self._pedal, self._world = FifoPedal(settings.pedal), World()
        self._cues = self.create_publisher(String, link.CUE, link.CUE_QOS)
        self._actions = {
            action: self.create_client(OperatorAction, topics.rollout_service(action))
            for action in ACTIONS * settings.operator
        }
        self._status, self._arm_state = RolloutStatus(), ""
        self._due_s = self._grasped_s = math.inf
        self._grasp: tuple[float, link.Cue] | None = None  # and when it begins
        self._succeeded, self._repeats = False, 0
        self._newest_state = link.poll_state(self)
        self._drains = [
            self.collect(topics.ROLLOUT_STATUS, self._on_status),
            self.collect(topics.ARM_STATUS, self._on_arms),
        ]
        self.every(_PERIOD_S, self._tick)

    def close(self) -> None:
        self._pedal.close()

    @property
    def _rollout(self) -> Rollout:
        return self._rollouts[int(self._status.rollout) - 1]

    @property
    def _objects(self) -> tuple[str, str]:
        return judge.objects_of(self._policies[self._rollout.entrant.name].task)

    def _on_status(self, status: Any) -> None:
        before, self._status = self._status.state, status
        if status.state == before:
            return
        self._due_s, self._grasped_s = time.monotonic() + _PAUSE_S, math.inf
        if before == Step.SAVING:
            self._repeats = 0 if status.state == Step.VERDICT else self._repeats + 1
            if self._repeats == _MOST_REPEATS and self._settings.operator:
                raise GazeTeachError("one rollout keeps being cut short: is this machine too busy?")
        if status.state == Step.LAYOUT:
            seed, cluttered = (
                judge.layout_seed(self._rollout.layout),
                self._rollout.environment == "ood",
            )
            self._send(link.Cue(layout_seed=seed, distractors=cluttered))
            self._succeeded = False

    def _on_arms(self, status: Any) -> None:
        before, self._arm_state = self._arm_state, status.state
        if status.state == before:
            return
        if status.state == ArmState.WAITING:
            self._send(*hold_at_start(self._settings.sides, 0.0, _SQUEEZE_S))
        elif status.state == ArmState.FOLLOWING:
            hand = self._policies[self._rollout.entrant.name].hand
            plan, duration_s = judge.scripted_grasp(self._rollout.layout, *self._objects, hand)
            self._send(*hold_at_start(self._settings.sides, READY_OPENING, _SQUEEZE_S))
            start_s = time.monotonic() + _AGAIN_S
            self._grasp = start_s, perform(plan, start_s, duration_s)
            self._grasped_s = start_s + duration_s + _PAUSE_S
        elif status.state == ArmState.OPENING:
            self._send(*(link.Cue(arm=leader(side)) for side in self._settings.sides))

    def _tick(self) -> None:
        for drain in self._drains:
            drain()
        status, now_s = self._status, time.monotonic()
        if status.state == Step.RUNNING:
            self._watch()
        elif now_s >= self._grasped_s:
            self._grasped_s = math.inf
            self._pedal.step()
        elif self._grasp and now_s >= self._grasp[0] - 3 * _PERIOD_S:
            self._send(self._grasp[1])
            self._grasp = None
        elif now_s >= self._due_s and (client := self._actions.get(self._next_action())):
            self._due_s = now_s + _AGAIN_S
            client.call_async(OperatorAction.Request(trial=status.rollout))

    def _watch(self) -> None:
        if not self._succeeded and (snapshot := self._newest_state()):
            self._world.restore(snapshot)
            self._succeeded = judge.has_succeeded(
                self._world, self._rollout.entrant.task, *self._objects
            )
            if self._succeeded:
                self._pedal.step()

    def _next_action(self) -> str:
        if self._status.state == Step.VERDICT:
            return "success" if self._succeeded else "failure"
        if self._status.state == Step.LAYOUT:
            return str(self._status.actions[0])
        return _NEXT.get(self._status.state, "")

    def _send(self, *cues: link.Cue) -> None:
        for cue in cues:
            self._cues.publish(String(data=cue.model_dump_json()))


if __name__ == "__main__":
    run(ExaminerNode, "simulator")
