"""The arms under a policy: to the start pose, from a teleoperated grasp, and on its targets."""

import functools
import time

from gaze_teach_ros.control.arms import ArmState, Joints, Side, follower
from gaze_teach_ros.control.guard import Command
from gaze_teach_ros.control.teleop import Teleop
from gaze_teach_ros.errors import GazeTeachError


class Pilot(Teleop):
    @property
    def strained(self) -> bool:
        return self._guard.strained

    @property
    def stale_problem(self) -> str:
        """Of any follower, since the guard lets neither move unless it knows where both are."""
        stale = (arm for arm in map(follower, self._settings.sides) if not self._measured(arm))
        return next((f"nothing fresh is arriving from {arm}" for arm in stale), "")

    def home(self, targets: dict[str, Joints]) -> None:
        """Call it only on the operator's word that hands are clear."""
        self._begin(ArmState.OPENING, functools.partial(self._home, targets))

    def keep_grasp(self) -> None:
        """Stop following. Unlike after a stop, the next command goes on from the last."""
        with self._lock:
            if self.state == ArmState.FOLLOWING:
                self.state = ArmState.HOLDING
                self._jobs.put(self._take_back_leaders)

    def take_control(self, sides: tuple[Side, ...]) -> list[Joints]:
        """Returns what each of those followers was last told."""
        with self._lock:
            goals = [goal for side in sides if (goal := self._guard.goal(follower(side)))]
            if self.state != ArmState.HOLDING or len(goals) < len(sides):
                raise GazeTeachError(f"the arms are {self.state}: bring them to the start again")
            self._require_ready()
            self.state = ArmState.DRIVEN
            return goals

    def drive(self, targets: dict[str, Joints]) -> list[Command]:
        with self._lock:
            driven = targets.items() if self.state == ArmState.DRIVEN else ()
            now_s = time.monotonic()
            commands = [c for arm, to in driven if (c := self._guard.command(arm, to, now_s))]
            for command in commands:
                self._port.send(command)
            return commands

    def _home(self, targets: dict[str, Joints]) -> None:
        self._prepare(targets)
        self._glide(targets)
        self._enter(ArmState.HOLDING)
