"""The console of an evaluation on the robot. Nothing that it sends names a rollout's policy."""

import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from aiohttp import web

from gaze_teach_ros.control.arms import ArmState
from gaze_teach_ros.control.rollouts import MOVES, Step
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.evaluation import EvaluationFolder, Rollout
from gaze_teach_ros.web.console.gauges import Gauges
from gaze_teach_ros.web.feed import Feed
from gaze_teach_ros.web.requests import Act, Action, body_of
from gaze_teach_ros.web.server import PageServer, page

_TABLES = {"id": "no distractors", "ood": "with distractors"}
_GUIDANCE = {
    Step.AWAY: ("Bring the arms to the start", "They move slowly, and drop what they hold."),
    Step.HOMING: ("Moving to the start", "Keep clear. The pedal stops the arms."),
    Step.LAYOUT: ("Lay the table", "Put each object over its ghost."),
    Step.GRASPING: ("Getting the leaders ready", "Keep clear. The pedal stops the arms."),
    Step.GRASPED: ("Let go of the leaders", "The policy goes on from this grasp."),
    Step.COUNTDOWN: ("Keep clear", "The pedal calls it off."),
    Step.RUNNING: ("The policy is driving", "Press the pedal once the rule is met, or to stop it."),
    Step.SAVING: ("Saving", ""),
    Step.VERDICT: ("Was the rule met?", ""),
    Step.PARKING: ("Parking", "Keep clear. The pedal stops the arms."),
    Step.DONE: ("All done", "Park the arms, then finish."),
    Step.CLOSED: ("The run is over", "Everything is saved."),
}
_GRASPING: dict[str, tuple[str, str]] = {
    ArmState.WAITING: ("Take the leaders", "Close their grippers, and the followers will follow."),
    ArmState.FOLLOWING: ("Grasp the object", "Without lifting it, press the pedal."),
}
_NO_GHOST = (
    "This layout is new: arrange it as you like. It is photographed for the rollouts to come."
)
_ADD_DISTRACTORS = "Put each object over its ghost, then add the distractors."


@dataclass(frozen=True)
class Status:
    """`msg/RolloutStatus.msg` without ROS."""

    state: str = ""
    rollout: int = 1
    finished: int = 0
    remaining_s: float = 0.0
    obstacle: str = ""
    note: str = ""
    actions: list[str] = field(default_factory=list)


class RolloutPages:
    def __init__(self, server: PageServer, feed: Feed, folder: EvaluationFolder, act: Act) -> None:
        self.status, self.arm_state, self.gauges = Status(), "", Gauges()
        self._feed, self._folder, self._act = feed, folder, act
        self._evaluation = folder.frozen()
        server.app.add_routes(
            [
                web.get("/", page("rollouts.html")),
                web.get("/console/live", self._live),
                web.get("/console/ghost", self._ghost),
                web.post("/console/action", self._action),
            ]
        )

    @property
    def _rollout(self) -> Rollout:
        return self._evaluation.rollouts[self.status.rollout - 1]

    def _ghost_path(self) -> Path | None:
        """A layout's first rollout with distractors starts from its picture without."""
        paths = (self._folder.ghost_path(self._rollout.layout, e) for e in ("id", "ood"))
        known = [path for path in paths if path.exists()]
        return known[-1 if self._rollout.environment == "ood" else 0] if known else None

    def _view(self) -> dict[str, Any]:
        status, rollout, ghost = self.status, self._rollout, self._ghost_path()
        title, advice = _GUIDANCE[Step(status.state)] if status.state else ("Starting…", "")
        if status.state == Step.GRASPING:
            title, advice = _GRASPING.get(self.arm_state, (title, advice))
        own_ghost = self._folder.ghost_path(rollout.layout, rollout.environment)
        if status.state == Step.LAYOUT and ghost != own_ghost:
            advice = _ADD_DISTRACTORS if ghost else _NO_GHOST
        rule = self._evaluation.rule(rollout)
        return asdict(status) | {
            "place": self._place(),
            "total": len(self._evaluation.rollouts),
            "simulated": self._evaluation.rig != "real",
            "table": f"Layout {rollout.layout}, {_TABLES[rollout.environment]}",
            "rule": f"Within {rule.time_limit_s:g} s: {rule.rule}",
            "title": title,
            "advice": advice,
            "arms": self.arm_state,
            "ghost": str(ghost.stat().st_mtime_ns) if ghost and status.state == Step.LAYOUT else "",
            "gauges": self.gauges.view(time.monotonic()),
        }

    def _place(self) -> str:
        return f"{self.status.rollout}/{self.status.state}"

    async def _live(self, request: web.Request) -> web.StreamResponse:
        return await self._feed.serve(request, self._view)

    async def _ghost(self, _: web.Request) -> web.StreamResponse:
        if (path := self._ghost_path()) is None:
            raise web.HTTPNotFound
        return web.FileResponse(path)

    async def _action(self, request: web.Request) -> web.Response:
        asked = await body_of(request, Action)
        asked.require_hands_clear(MOVES)
        if asked.action != "stop" and asked.place != self._place():
            raise GazeTeachError("the run had already moved on, so nothing was done")
        await self._act(asked.action, asked.text, self.status.rollout)
        return web.json_response({})
