"""An evaluation on the robot, rollout by rollout. Nothing moves but on the operator's word."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gaze_teach_ros.control.arms import ArmState, GripperRange, Joints, Side
from gaze_teach_ros.control.chunks import ActionSchedule, Chunk, follower_targets, values_of
from gaze_teach_ros.control.guard import Command
from gaze_teach_ros.control.pilot import Pilot
from gaze_teach_ros.control.teleop import OPERATORS_STOP
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.evaluation import Evaluation, Rollout, outcomes
from gaze_teach_ros.study.events import TIME_LIMIT, Event, Kind, Word

_SAVING_S = 8.0  # longer than the recorder waits for a late stream


class Step(Word):
    AWAY = "away"  # from the start pose
    HOMING = "homing"
    LAYOUT = "layout"
    GRASPING = "grasping"  # by teleoperation, before a place
    GRASPED = "grasped"
    COUNTDOWN = "countdown"
    RUNNING = "running"
    SAVING = "saving"
    VERDICT = "verdict"
    PARKING = "parking"
    DONE = "done"
    CLOSED = "closed"


MOVES = ("home", "engage", "arm", "park")
ACTIONS = (*MOVES, "success", "failure", "redo", "finish", "stop")
_IN_MOTION = (Step.HOMING, Step.GRASPING, Step.PARKING)
_OFFERED = {
    Step.AWAY: ("home", "park", "finish"),
    Step.LAYOUT: ("arm", "park", "finish"),
    Step.GRASPED: ("arm", "home"),
    Step.VERDICT: ("success", "failure", "redo"),
    Step.DONE: ("park", "finish"),
}


@dataclass(frozen=True)
class Stance:
    """Which arms a policy drives, and where all the followers wait for it."""

    sides: tuple[Side, ...]
    home: dict[str, Joints]


class RolloutMachine:
    """`now_ns` is the wall clock, as in stamps. `emit` returns once its event is on the disk."""

    def __init__(
        self,
        evaluation: Evaluation,
        stances: dict[str, Stance],
        arms: Pilot,
        gripper: GripperRange,
        events: list[Event],
        emit: Callable[[Event], None],
        limit: int = 0,
    ) -> None:
        self.pedal_problem = "the pedal has not started"  # it stops every move
        self.policy_problem = "the policy has not started"  # it stops a rollout
        self.recorder_problem = "the recorder has not started"  # it keeps one from starting
        self.armed_ns, self.note = 0, ""
        self._evaluation, self._stances, self._arms, self._gripper = (
            evaluation,
            stances,
            arms,
            gripper,
        )
        self._events, self._emit_event = list(events), emit
        self._finished = set(outcomes(events))
        self._wanted = len(self._finished) + (limit or len(evaluation.rollouts))
        self._judged: Rollout | None = None  # the last one of this run
        self._due_s, self._bag, self._void = 0.0, "", ""
        self._schedule: ActionSchedule | None = None
        self.step, self.rollout = Step.AWAY, evaluation.rollouts[0]
        self._move_on()

    @property
    def finished(self) -> int:
        return len(self._finished)

    @property
    def stance(self) -> Stance:
        return self._stances[self.rollout.entrant.name]

    @property
    def obstacle(self) -> str:
        return self.pedal_problem or self.policy_problem or self.recorder_problem

    @property
    def actions(self) -> list[str]:
        offered = list(_OFFERED.get(self.step, ()))
        if self.step == Step.LAYOUT and self.rollout.entrant.task == "place":
            offered[0] = "engage"
        if self.step == Step.AWAY and self._void:  # or a policy that is always late never ends
            offered.append("failure")
        undoable = self._judged and self.step in (Step.AWAY, Step.DONE)
        return [*offered, *["redo"] * bool(undoable), "stop"]

    @property
    def remaining_s(self) -> float:
        """On the monotonic clock, so that setting the date cannot cut a countdown short."""
        return max(self._due_s - time.monotonic(), 0.0)

    def act(self, now_ns: int, action: str, text: str = "", number: int = 0) -> None:
        """With `number`, a click that comes late cannot land on the next rollout."""
        if action == "stop":
            self._halt(now_ns, OPERATORS_STOP)
        elif action not in self.actions or number not in (0, self.rollout.number):
            raise GazeTeachError(
                f"cannot {action} now: rollout {self.rollout.number} is at {self.step}"
            )
        elif action in MOVES:
            self._move(now_ns, action)
        elif action == "finish":
            self.step = Step.CLOSED
        else:
            self._judge(now_ns, Kind(action), text)

    def pedal(self, now_ns: int) -> None:
        if self.step == Step.GRASPING and self._arms.state == ArmState.FOLLOWING:
            self._arms.keep_grasp()
            self.step = Step.GRASPED
        else:
            self._halt(now_ns, "the pedal stopped the arms")

    def add_chunk(self, now_ns: int, armed_ns: int, chunk: Chunk) -> None:
        if self._schedule and armed_ns == self.armed_ns:
            try:
                self._schedule.add(chunk, now_ns)
            except GazeTeachError as error:
                self._halt(now_ns, str(error))

    def bag_closed(self, now_ns: int, name: str, summary: str, error: str) -> None:
        if name != self._bag or self.step not in (Step.RUNNING, Step.SAVING):
            return
        self._halt(now_ns, error, void=True)
        self._void = self._void or error
        if self._void:
            self.step, self.note = Step.AWAY, f"It does not count, and comes again: {self._void}"
            self._emit(now_ns, Kind.INTERRUPTED, self._void)
        else:
            self.step = Step.VERDICT
            self._emit(now_ns, Kind.SAVED, summary)

    def tick(self, now_ns: int) -> list[Command]:
        """Call it at the arms' rate. Returns what they were told."""
        if self.step == Step.RUNNING:
            return self._drive(now_ns)
        if self.step == Step.COUNTDOWN:
            self._count_down(now_ns)
        elif self.step in _IN_MOTION:
            self._watch_move(now_ns)
        elif self.step == Step.SAVING and not self.remaining_s:
            self.bag_closed(now_ns, self._bag, "", "the recorder did not save it")
        elif self.step in (Step.LAYOUT, Step.GRASPED) and self._arms.state != ArmState.HOLDING:
            self.step, self.note = Step.AWAY, self._arms.stop_reason
        return []

    def close(self, now_ns: int) -> None:
        self._halt(now_ns, "the run was stopped", void=True)
        self.bag_closed(now_ns, self._bag, "", "the run was stopped")
        if self.step == Step.VERDICT:
            self._emit(now_ns, Kind.INTERRUPTED, "the run was stopped before its verdict")
        self.step = Step.CLOSED

    def _move(self, now_ns: int, action: str) -> None:
        if problem := self.obstacle if action == "arm" else self.pedal_problem:
            raise GazeTeachError(problem)
        if action == "arm":
            self.step, self.armed_ns = Step.COUNTDOWN, now_ns
            self._due_s = time.monotonic() + self._evaluation.protocol.countdown_s
        elif action == "home":
            self._arms.home(self.stance.home)
            self.step = Step.HOMING
        elif action == "engage":
            self._arms.engage()
            self.step = Step.GRASPING
        else:
            self._arms.park()
            self.step = Step.PARKING
        self.note = ""

    def _watch_move(self, now_ns: int) -> None:
        if self.pedal_problem:
            self._halt(now_ns, self.pedal_problem)
        if self._arms.state == ArmState.STOPPED:
            self.note = self._arms.stop_reason
            self._move_on()
        elif self._arms.state == ArmState.PARKED:
            self._move_on()
        elif self._arms.state == ArmState.HOLDING:
            self.step = Step.LAYOUT

    def _count_down(self, now_ns: int) -> None:
        if self.obstacle:
            self._halt(now_ns, self.obstacle)
        elif not self.remaining_s:
            try:
                goals = self._arms.take_control(self.stance.sides)
            except GazeTeachError as refusal:
                self._halt(now_ns, str(refusal))
                return
            attempt = 1 + sum(
                (e.kind, e.trial) == (Kind.START, self.rollout.number) for e in self._events
            )
            self._bag, self._void = f"rollout{self.rollout.number:04d}_attempt{attempt}", ""
            self.step = Step.RUNNING
            self._due_s = time.monotonic() + self._evaluation.rule(self.rollout).time_limit_s
            self._emit(now_ns, Kind.START)
            standing = np.hstack([values_of(goal, self._gripper) for goal in goals])
            patience_ns = round(self._evaluation.protocol.patience_s * 1e9)
            self._schedule = ActionSchedule(standing, now_ns, patience_ns)

    def _drive(self, now_ns: int) -> list[Command]:
        assert self._schedule is not None
        if self._arms.state != ArmState.DRIVEN:  # a knock is the policy's own doing
            self._halt(now_ns, self._arms.stop_reason, void=not self._arms.strained)
        elif problem := self._arms.stale_problem or self.pedal_problem or self.policy_problem:
            self._halt(now_ns, problem, void=True)
        elif (values := self._schedule.at(now_ns)) is None:
            self._halt(now_ns, "the policy's next actions did not come in time", void=True)
        elif not self.remaining_s:
            self._halt(now_ns, TIME_LIMIT)
        else:
            return self._arms.drive(follower_targets(values, self.stance.sides, self._gripper))
        return []

    def _halt(self, now_ns: int, reason: str, void: bool = False) -> None:
        """A `void` rollout was ended by the rig, and says nothing about the policy."""
        self._arms.stop(reason)
        self.armed_ns, self._schedule = 0, None
        if self.step == Step.RUNNING:
            self.step, self.note, self._void = Step.SAVING, reason, reason * void
            self._due_s = time.monotonic() + _SAVING_S
            self._emit(now_ns, Kind.END, reason)
        elif self.step == Step.COUNTDOWN:
            self.note = f"The countdown was called off: {reason}"
            self.step = Step.GRASPED if self.rollout.entrant.task == "place" else Step.LAYOUT

    def _judge(self, now_ns: int, verdict: Kind, text: str) -> None:
        if verdict == Kind.REDO and not text.strip():
            raise GazeTeachError("say why it is to be redone: the report lists that")
        if verdict == Kind.REDO and self.step != Step.VERDICT:
            assert self._judged is not None
            self.rollout = self._judged
        self._emit(now_ns, verdict, text)
        self._judged = None if verdict == Kind.REDO else self.rollout
        self._finished, self.note, self._void = set(outcomes(self._events)), "", ""
        self._move_on()

    def _move_on(self) -> None:
        pending = (each for each in self._evaluation.rollouts if each.number not in self._finished)
        following = next(pending, None) if self.finished < self._wanted else None
        self.step, self.rollout = (Step.AWAY, following) if following else (Step.DONE, self.rollout)

    def _emit(self, now_ns: int, kind: Kind, text: str = "") -> None:
        number = self.rollout.number
        bags = (e.bag for e in reversed(self._events) if e.trial == number)
        event = Event(
            now_ns,
            kind,
            str(self.step),
            text,
            simulated=self._evaluation.rig != "real",
            trial=number,
            trial_count=len(self._evaluation.rollouts),
            bag=self._bag if kind == Kind.START else next(bags, self._bag),
        )
        self._emit_event(event)
        self._events.append(event)
