"""The scripted wearer at ALOHA: hands on the leaders, eyes on what the physics does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gaze_teach_ros.control.arms import SIDES, Side
from gaze_teach_ros.sim.aloha import reach
from gaze_teach_ros.sim.aloha.history import History
from gaze_teach_ros.sim.aloha.layout import lay_table
from gaze_teach_ros.sim.aloha.operator import Plan, choose_side, follow, plan_trial
from gaze_teach_ros.sim.aloha.scenery import ORIGIN_IN_ROOM, Scenery, object_pose, room_layout
from gaze_teach_ros.sim.aloha.world import World
from gaze_teach_ros.sim.wearer import Timeline, Wearer
from gaze_teach_ros.sim.wearer.geometry import Array, Pose
from gaze_teach_ros.sim.wearer.motion import Motion, Task, settle, turn_head
from gaze_teach_ros.sim.wearer.stage import Figure, Stage

_SEATS = {"leader": (0.0, -0.24, 0.42), "leader_follower": (0.0, -0.36, 0.46)}
_PERIOD_S = 0.02


@dataclass(frozen=True)
class _ArmMotion(Motion):
    history: History = field(kw_only=True)

    def effector(self, t_s: float) -> Array:
        side = SIDES[self.task.hand]
        grip = reach.grip_of(side, self.history.at(t_s).arm(side).tolist())
        return np.asarray(grip[:3] + ORIGIN_IN_ROOM)

    def pose(self, name: str, t_s: float) -> Pose:
        return object_pose(self.history.at(t_s), name)


class _Arms(Scenery):
    def __init__(self, history: History, distractors: bool) -> None:
        super().__init__(distractors)
        self._history = history

    def pose(self, stage: Stage, motion: Motion, t_s: float) -> None:
        self._history.wait_for(t_s)
        self.show(stage, self._history.at(t_s))

    def effector_body(self, hand: int) -> str:
        return f"{SIDES[hand]}/gripper_link"


class Teleoperator(Wearer):
    """`prepare` chooses `layout_seed`, and `perform` makes `plan`.

    The owner carries both out, and adds what happens to `history`.
    """

    def __init__(
        self,
        seed: int,
        device: str = "leader_follower",
        instructed: bool = False,
        sides: Sequence[Side] = SIDES,
        distractors: bool = False,
    ) -> None:
        self.world = World()
        self.world.reset(0, ())
        self.history = History(self.world.snapshot())
        self.sides, self._distractors = sides, distractors
        self.layout_seed = 0
        self.plan: Plan | None = None
        self.plan_start_s = self.plan_end_s = -math.inf
        self.seat = _SEATS[device]
        super().__init__(seed, device, instructed)

    def figure(self) -> Figure:
        return _Arms(self.history, self._distractors)

    def _settle(self, t_s: float, target: str, destination: str, before: Motion | None) -> Motion:
        if before is not None:
            self.layout_seed = int(self._rng.integers(10**6, 2**31))  # clear of numbered layouts
        layout = room_layout(self.layout_seed)
        hand = SIDES.index(choose_side(layout, target, self.sides))
        still = settle(self._rng, t_s, layout, Task(target, destination, hand, 0.0), before)
        return _ArmMotion(layout, still.task, still.hands, still.head_aim, history=self.history)

    def _script(self, t_s: float, ready: Motion, pick_s: float, place_s: float) -> Motion:
        task, layout = ready.task, lay_table(self.layout_seed)
        side = SIDES[task.hand]
        plan = plan_trial(self._rng, layout, task.target, task.destination, side, pick_s, place_s)
        start_s = max(t_s, self.plan_end_s)  # an operator may start a trial early
        self.plan, self.plan_start_s, self.plan_end_s = plan, start_s, start_s + plan.duration_s
        marks = plan.timeline
        timeline = Timeline(*(start_s + s for s in (marks.grasp_s, marks.release_s, marks.end_s)))
        head = turn_head(self._rng, t_s, ready, timeline)
        return replace(
            ready, task=replace(task, grip_m=plan.grip_m), head_aim=head, timeline=timeline
        )


class OfflineTeleoperator(Teleoperator):
    """Runs each trial's physics itself, at once and with no ROS. Every trial starts at START."""

    def prepare(self, t_s: float, target: str, destination: str) -> float:
        ready_s = super().prepare(t_s, target, destination)
        self.world.reset(self.layout_seed, self.sides)
        self.history.add(t_s, self.world.snapshot())
        self.plan_end_s = t_s
        return ready_s

    def perform(self, t_s: float) -> Timeline:
        timeline = super().perform(t_s)
        assert self.plan is not None
        for since_s, _ in follow(self.world, self.plan, _PERIOD_S):
            self.history.add(t_s + since_s, self.world.snapshot())
        return timeline
