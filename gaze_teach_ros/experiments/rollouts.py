"""Rollouts with no ROS and no waiting, through the robot's own planner, schedule and guard."""

import functools
import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.control.arms import Side, follower
from gaze_teach_ros.control.chunks import (
    COMMAND_PERIOD_S,
    ActionSchedule,
    Chunk,
    follower_targets,
    values_of,
)
from gaze_teach_ros.control.guard import Guard
from gaze_teach_ros.control.readings import Reading
from gaze_teach_ros.control.settings import ArmSettings
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.experiments.footage import FRAME_NS, to_ns
from gaze_teach_ros.learning.planner import Planner, Stage
from gaze_teach_ros.learning.policy_settings import PolicyDescription
from gaze_teach_ros.learning.senses import Senses
from gaze_teach_ros.learning.stages import GazeModels, live_gazes, load_gaze_models, load_stages
from gaze_teach_ros.sim.aloha import judge
from gaze_teach_ros.sim.aloha.cameras import RobotCameras
from gaze_teach_ros.sim.aloha.world import Snapshot, World
from gaze_teach_ros.study.evaluation import Entrant, Protocol, Rollout
from gaze_teach_ros.study.events import TIME_LIMIT
from gaze_teach_ros.video import encode_jpeg

LATENCY_S = 0.1  # from a frame's capture to its chunk, whatever this machine takes
_TICK_NS = to_ns(COMMAND_PERIOD_S)
_START_NS, _JUDGING_NS = 10**10, 2 * 10**8
_GAZE_LAG_NS = 2 * FRAME_NS  # on the robot, the newest frame has no gaze yet
_SETTLING_S = 0.4
_ARMS = ArmSettings().under_a_policy()


@dataclass(frozen=True)
class Outcome:
    rollout: Rollout
    succeeded: bool
    cause: str  # of its end, if not success
    duration_s: float
    film: list[Snapshot]  # at the cameras' rate, if asked for


def roll_out(
    protocol: Protocol, rollouts: Sequence[Rollout], film: bool = False
) -> Iterator[Outcome]:
    """In this process, on one thread. The same rollout always ends the same way."""
    load, world = functools.lru_cache(1)(_load), World()
    with closing(RobotCameras()) as cameras:
        for rollout in rollouts:
            cameras.scenery.distractors = rollout.environment == "ood"
            run = _Run(protocol, rollout, *load(rollout.entrant), world, cameras)
            succeeded, cause, duration_s = run.finish()
            yield Outcome(rollout, succeeded, cause, duration_s, run.film * film)


def _load(entrant: Entrant) -> tuple[list[Stage], GazeModels]:
    return load_stages(entrant), load_gaze_models(entrant) if "focus" in entrant.recipe else []


class _Run:
    def __init__(
        self,
        protocol: Protocol,
        rollout: Rollout,
        stages: list[Stage],
        gaze_models: GazeModels,
        world: World,
        cameras: RobotCameras,
    ) -> None:
        self.film: list[Snapshot] = []
        self._protocol, self._task = protocol, rollout.entrant.task
        self._world, self._cameras, self._senses = world, cameras, Senses()
        abouts = [stage.description for stage in stages]
        self._first, self._objects = abouts[0], judge.objects_of(abouts[0].task)
        self._policies = abouts
        self._names = {name for about in abouts for name in about.cameras}
        self._gazes = live_gazes(gaze_models, self._senses)
        self._planner = Planner(
            stages, self._senses, self._gaze_at, protocol.patience_s, rollout.layout
        )
        self._guard = Guard(_ARMS, leaders=False)
        self._standing = _set_up(world, rollout.layout, self._first)

    def finish(self) -> tuple[bool, str, float]:
        limit_s, gripper = self._protocol.tasks[self._task].time_limit_s, _ARMS.grippers.follower
        patience_ns, on_the_way = to_ns(self._protocol.patience_s), deque[Chunk]()
        self._sense(_START_NS - FRAME_NS)
        schedule = ActionSchedule(self._standing, _START_NS, patience_ns)
        for about in self._policies:
            if problem := self._senses.misfit(about.cameras, about.camera_px):
                raise GazeTeachError(f"{problem}: evaluate it on its own rig")
        for now_ns in range(_START_NS, _START_NS + to_ns(limit_s), _TICK_NS):
            since_s = (now_ns - _START_NS) / 1e9
            self._sense(now_ns)
            try:
                on_the_way += filter(None, [self._planner.step()])
                while on_the_way and on_the_way[0].start_ns + to_ns(LATENCY_S) <= now_ns:
                    schedule.add(on_the_way.popleft(), now_ns)
            except GazeTeachError as error:
                return False, str(error), since_s
            if (values := schedule.at(now_ns)) is None or self._guard.stop_reason:
                return False, self._guard.stop_reason or "the actions ran out", since_s
            targets = follower_targets(values, self._first.sides, gripper)
            for side, (arm, target) in zip(self._first.sides, targets.items(), strict=True):
                if command := self._guard.command(arm, target, now_ns / 1e9):
                    self._world.command(side, values_of(command.joints, gripper))
            self._world.step(COMMAND_PERIOD_S)
            judging = (now_ns + _TICK_NS) % _JUDGING_NS == 0
            if judging and judge.has_succeeded(self._world, self._task, *self._objects):
                return True, "", since_s
        return False, TIME_LIMIT, limit_s

    def _sense(self, now_ns: int) -> None:
        snapshot = self._world.snapshot()
        for side in _ARMS.sides:
            *angles, opening = state = snapshot.arm(side)
            joints = (*map(float, angles), _ARMS.grippers.follower.angle_rad(float(opening)))
            self._guard.observe(follower(side), Reading(now_ns, joints), now_ns / 1e9)
            self._senses.arms[side].add(now_ns, state)
        if now_ns % FRAME_NS == 0:
            self.film.append(snapshot)
            for name in self._names:
                frame = functools.cache(functools.partial(self._photograph, snapshot, name))
                self._senses.frames[name].add(now_ns, frame)

    def _photograph(self, snapshot: Snapshot, camera: str) -> bytes:
        return encode_jpeg(self._cameras.render(snapshot, camera)[..., ::-1])

    def _gaze_at(self, phase: str, camera: str, frame_ns: int) -> NDArray[np.float64]:
        return self._gazes[phase].predict(camera, frame_ns - _GAZE_LAG_NS).points_px


def _set_up(world: World, layout: int, policy: PolicyDescription) -> NDArray[np.float64]:
    """Lays the table, and returns what the policy's arms were last told."""
    world.reset(judge.layout_seed(layout))
    told: dict[Side, NDArray[np.float64]] = {side: world.arm(side) for side in policy.sides}
    if policy.phase == "place":
        plan, duration_s = judge.scripted_grasp(layout, *judge.objects_of(policy.task), policy.hand)
        for tick in range(math.ceil(duration_s / COMMAND_PERIOD_S)):
            told[plan.side] = plan.at(tick * COMMAND_PERIOD_S)
            world.command(plan.side, told[plan.side])
            world.step(COMMAND_PERIOD_S)
    else:
        told = dict(zip(policy.sides, np.reshape(policy.start, (-1, 7)), strict=True))
        for side, state in told.items():
            world.put(side, state)
    world.step(_SETTLING_S)
    return np.hstack(list(told.values()))
