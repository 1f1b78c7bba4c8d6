"""Runs each rollout's policy, and publishes its chunks of actions. It commands no arm."""

import array
import functools
import time
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros import topics
from gaze_teach_ros.control.arms import SIDES, Side, follower
from gaze_teach_ros.control.chunks import values_of
from gaze_teach_ros.control.rollouts import Step
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.health import Health, Level
from gaze_teach_ros.learning.entrants import descriptions
from gaze_teach_ros.learning.planner import Planner, Stage
from gaze_teach_ros.learning.senses import Recent
from gaze_teach_ros.msg import ActionChunk, PolicyStatus
from gaze_teach_ros.nodes.base import run
from gaze_teach_ros.nodes.convert import header, stamp_ns, to_reading
from gaze_teach_ros.nodes.thinker import ThinkerNode

_STALE_S = 0.5
_NICENESS = 5  # the arms and the recorder come first


class PolicyNode(ThinkerNode):
    def __init__(self) -> None:
        super().__init__("policy")
        self._about = {entrant.name: descriptions(entrant) for entrant in self.evaluation.entrants}
        self._gripper = next(iter(self._about.values()))[0].gripper
        self._stages: dict[str, list[Stage]] = {}
        self._gazes: defaultdict[tuple[str, str], Recent[NDArray[np.float64]]] = defaultdict(Recent)
        self._planner: tuple[int, Planner] | None = None  # and when its rollout was armed
        self._failure = (0, "")  # of a rollout that was armed then
        self._chunks = self.publisher(topics.ACTION_CHUNK)
        self._status = self.publisher(topics.POLICY_STATUS)
        self.drains = [
            self.collect(topics.joint_states(follower(side)), functools.partial(self._on_arm, side))
            for side in SIDES
            if any(side in about[0].sides for about in self._about.values())
        ]
        self.drains.append(self.collect(topics.PREDICTED_GAZE, self._on_gaze))
        self.every(0.1, self._publish_status)
        self.report_health(self._health)
        self.start_thinking(_NICENESS)

    def think(self, status: Any) -> None:
        if not self._stages:
            from gaze_teach_ros.learning.stages import load_stages  # torch takes seconds

            # All at once, or the wait for one would give it away.
            on, threads = self.settings.on, self.settings.threads
            self._stages = {e.name: load_stages(e, on, threads) for e in self.evaluation.entrants}
        if status.state != Step.RUNNING or self._problem(status):
            return
        rollout = self.evaluation.rollouts[status.rollout - 1]
        if self._planner is None or self._planner[0] != status.armed_ns:
            stages, patience_s = (
                self._stages[rollout.entrant.name],
                self.evaluation.protocol.patience_s,
            )
            planner = Planner(stages, self.senses, self._gaze_at, patience_s, rollout.layout)
            self._planner = status.armed_ns, planner
        try:
            chunk = self._planner[1].step()
        except GazeTeachError as error:
            self._failure = status.armed_ns, str(error)
            return
        if chunk:
            message = ActionChunk(
                header=header(chunk.start_ns),
                armed_ns=status.armed_ns,
                period_ns=chunk.period_ns,
                actions=array.array("d", chunk.actions.tobytes()),
            )
            self._chunks.publish(message)

    def _on_arm(self, side: Side, message: Any) -> None:
        if reading := to_reading(message):
            self.senses.arms[side].add(reading.stamp_ns, values_of(reading.joints, self._gripper))

    def _on_gaze(self, gaze: Any) -> None:
        self._gazes[gaze.phase, gaze.header.frame_id].add(
            stamp_ns(gaze), np.array([gaze.x, gaze.y])
        )

    def _gaze_at(self, phase: str, camera: str, frame_ns: int) -> NDArray[np.float64]:
        """Whatever has arrived: an action never waits for gaze."""
        return self._gazes[phase, camera].nearest(frame_ns)[1]

    def _problem(self, status: Any) -> str:
        if not (self._stages and status.rollout):
            return "the policy is loading"
        if status.armed_ns and self._failure[0] == status.armed_ns:
            return self._failure[1]
        # Of every policy alike, or a problem would tell whose turn it is.
        policies = [about for stages in self._about.values() for about in stages]
        newest_ns = {
            n: ns for a in policies for n, ns in self.senses.newest_ns(a.cameras, a.sides).items()
        }
        if any(about.recipe == "focus" for about in policies):
            newest_ns["the gaze model"] = self._oldest_gaze_ns(status.rollout)
        for name, heard_ns in newest_ns.items():
            if abs(time.time_ns() - heard_ns) > _STALE_S * 1e9:
                return f"nothing fresh is arriving from {name}"
        return next(
            filter(None, (self.senses.misfit(a.cameras, a.camera_px) for a in policies)), ""
        )

    def _oldest_gaze_ns(self, rollout: int) -> int:
        stages = self._about[self.evaluation.rollouts[rollout - 1].entrant.name]
        needed = [(a.phase, camera) for a in stages if a.recipe == "focus" for camera in a.cameras]
        anything_ns = max((each.newest_ns for each in list(self._gazes.values())), default=0)
        return min((self._gazes[key].newest_ns for key in needed), default=anything_ns)

    def _publish_status(self) -> None:
        status, phase = self.rollout_status, ""
        if self._planner and self._planner[0] == status.armed_ns:
            phase = self._planner[1].description.phase
        problem = self._problem(status)
        self._status.publish(
            PolicyStatus(header=header(), rollout=status.rollout, phase=phase, problem=problem)
        )

    def _health(self) -> list[Health]:
        problem = self._problem(self.rollout_status)
        return [Health("policy", Level.WARN if problem else Level.OK, problem or "ready")]


if __name__ == "__main__":
    run(PolicyNode, "policy")
