"""Serves the operator's console and the participant's display."""

import math
from typing import Any

from gaze_teach_ros import topics
from gaze_teach_ros.nodes.actions import trial_actions
from gaze_teach_ros.nodes.base import GraphNode, run
from gaze_teach_ros.nodes.convert import stamp_ns, to_event
from gaze_teach_ros.nodes.pages import PageHost
from gaze_teach_ros.web.console.desk import Desk, DeskSettings
from gaze_teach_ros.web.console.pages import Pages
from gaze_teach_ros.web.feed import Picture

_WAITING_FRAMES = 8
_POINTS = ("gaze", "target", "destination", "effector")


class ConsoleParameters(DeskSettings):
    listen: str
    port: int
    picture_topic: str = topics.SCENE


class ConsoleNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("console")
        settings = self._settings = self.read_settings(ConsoleParameters)
        desk = self._desk = Desk(settings)
        host = self._host = PageHost(self, trial_actions(self), settings.listen, settings.port)
        Pages(host.server, host.feed, desk, host.act)
        self._frames: dict[int, Any] = {}
        self._video: list[Any] = []
        self._said: dict[str, object] = {}
        self.subscribe(topics.EVENT, lambda event: self._host.change(desk.follow, to_event(event)))
        self.every(
            0.2,
            host.start(desk.gauges),
            self.collect(topics.RECORDER_STATUS, lambda said: self._set(obstacle=said.obstacle)),
            self.collect(topics.ARM_STATUS, self._on_arms),
            self._watch_if_wanted,
        )

    def close(self) -> None:
        self._host.close()

    def _set(self, **values: str) -> None:
        for name, value in values.items():
            if self._said.get(name) != value:
                self._said[name] = value
                self._host.change(setattr, self._desk, name, value)

    def _on_arms(self, status: Any) -> None:
        self._set(arm_state=status.state, arm_message=status.message)

    def _watch_if_wanted(self) -> None:
        """Video that no page is asking for is not even delivered here."""
        wanted = self._host.feed.wants_pictures
        if wanted and not self._video:
            self._video = [
                self.subscribe(self._settings.picture_topic, self._on_frame, depth=2),
                self.subscribe(topics.DISTANCE, self._on_distance, depth=2),
            ]
        while self._video and not wanted:
            self.destroy_subscription(self._video.pop())

    def _on_frame(self, image: Any) -> None:
        self._frames[stamp_ns(image)] = image.data
        # A frame waits for its points, but the operator must see even when none come.
        if len(self._frames) > _WAITING_FRAMES * self._settings.has_gaze:
            self._show(min(self._frames), {}, {})

    def _on_distance(self, distance: Any) -> None:
        if stamp_ns(distance) not in self._frames:
            return
        points = {name: getattr(distance, name) for name in _POINTS}
        known = {name: [p.x, p.y] for name, p in points.items() if math.isfinite(p.x + p.y)}
        scores = {
            "phase": distance.phase,
            "cue_px": _number(distance.cue_distance_px),
            "effector_px": _number(distance.effector_distance_px),
        }
        for phase, score in (("pick", distance.pick), ("place", distance.place)):
            scores[phase] = {
                "cue_px": _number(score.cue_mean_px),
                "effector_px": _number(score.effector_mean_px),
                "verdict": score.verdict,
            }
        self._show(stamp_ns(distance), known, scores)

    def _show(self, frame_ns: int, points: dict[str, Any], scores: dict[str, Any]) -> None:
        self._host.show(Picture(self._frames[frame_ns].tobytes(), {"points": points}, scores))
        self._frames = {ns: jpeg for ns, jpeg in self._frames.items() if ns > frame_ns}


def _number(value: float) -> int | None:
    return round(value) if math.isfinite(value) else None


if __name__ == "__main__":
    run(ConsoleNode, "console")
