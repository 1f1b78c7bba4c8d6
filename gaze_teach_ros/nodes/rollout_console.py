"""Serves the console of an evaluation, keeps each layout's picture, and logs to the terminal."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from gaze_teach_ros import topics
from gaze_teach_ros.control.rollouts import ACTIONS, Step
from gaze_teach_ros.files import replacing
from gaze_teach_ros.nodes.actions import Actions
from gaze_teach_ros.nodes.base import GraphNode, run
from gaze_teach_ros.nodes.convert import stamp_ns
from gaze_teach_ros.nodes.pages import PageHost
from gaze_teach_ros.study.evaluation import EvaluationFolder
from gaze_teach_ros.web.feed import Picture
from gaze_teach_ros.web.rollouts import RolloutPages, Status
from gaze_teach_ros.yaml_files import Settings

_PERIOD_S = 0.08
_GAZE_KEPT_NS = 3 * 10**9  # the published GLC takes seconds on a CPU


class RolloutConsoleParameters(Settings):
    folder: Path
    camera: str
    listen: str
    port: int


class RolloutConsoleNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("console")
        settings = self._settings = self.read_settings(RolloutConsoleParameters)
        self._folder = EvaluationFolder(settings.folder)
        self._rollouts = self._folder.frozen().rollouts
        actions = Actions(self, {action: topics.rollout_service(action) for action in ACTIONS})
        host = self._host = PageHost(self, actions, settings.listen, settings.port)
        pages = self._pages = RolloutPages(host.server, host.feed, self._folder, host.act)
        self._status, self._phase = Status(), ""
        self._frame: Any = None
        self._laid: Any = None  # the table, as the operator left it
        self._gazes: dict[str, Any] = {}
        self.subscribe(topics.ROLLOUT_STATUS, self._on_status)
        self._drains = [
            host.start(pages.gauges),
            self.collect(topics.EVENT, self._on_event),
            self.collect(topics.ARM_STATUS, lambda said: setattr(pages, "arm_state", said.state)),
            self.collect(topics.POLICY_STATUS, lambda said: setattr(self, "_phase", said.phase)),
            self.collect(topics.PREDICTED_GAZE, self._on_gaze),
            self.collect(topics.camera(settings.camera), self._on_frame),
        ]
        self.every(_PERIOD_S, self._tick)

    def close(self) -> None:
        self._tick()
        self._host.close()

    def _on_event(self, event: Any) -> None:
        if event.trial:
            said = ": ".join(filter(None, [event.kind, event.text]))
            print(f"rollout {event.trial}/{event.trial_count}: {said}", flush=True)

    def _on_status(self, message: Any) -> None:
        status = Status(*(getattr(message, each.name) for each in fields(Status)))
        if status.state == Step.RUNNING and self._laid:
            rollout = self._rollouts[status.rollout - 1]
            if not (path := self._folder.ghost_path(rollout.layout, rollout.environment)).exists():
                path.parent.mkdir(exist_ok=True)
                with replacing(path) as partial:
                    partial.write_bytes(self._laid.data)
            self._laid = None
        if status != self._status:
            self._status = status
            self._host.change(setattr, self._pages, "status", status)

    def _on_gaze(self, gaze: Any) -> None:
        if gaze.header.frame_id == self._settings.camera:
            self._gazes[gaze.phase] = gaze

    def _on_frame(self, image: Any) -> None:
        self._frame = image
        if self._status.state == Step.LAYOUT:
            self._laid = image

    def _tick(self) -> None:
        for drain in self._drains:
            drain()
        frame, self._frame = self._frame, None
        if frame and self._host.feed.wants_pictures:
            overlay = {"points": {}, "gaze": self._gaze_for(stamp_ns(frame))}
            self._host.show(Picture(frame.data.tobytes(), overlay))

    def _gaze_for(self, frame_ns: int) -> dict[str, Any] | None:
        fresh = {k: g for k, g in self._gazes.items() if frame_ns - stamp_ns(g) < _GAZE_KEPT_NS}
        if not fresh:
            return None
        gaze = fresh.get(self._phase) or fresh[min(fresh)]  # before a rollout, the pick's
        return {"at": [gaze.x, gaze.y], "view": gaze.view.tolist(), "heat": gaze.heat_map.tolist()}


if __name__ == "__main__":
    run(RolloutConsoleNode, "console")
