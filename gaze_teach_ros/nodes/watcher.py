"""The trial node's eyes: gaze against printed targets, and the headset's delay."""

from collections import deque
from typing import Any

import numpy as np

from gaze_teach_ros import topics
from gaze_teach_ros.gaze import targets
from gaze_teach_ros.gaze.looks import Look, LookFinder
from gaze_teach_ros.headset.geometry import field_of_view_deg
from gaze_teach_ros.nodes.base import GraphNode
from gaze_teach_ros.nodes.convert import stamp_ns

_MAX_FRAMES = 500_000  # the longest trial, at any camera's rate


class Watcher:
    """A headset says how wide its picture is, and so replaces `fov_deg`."""

    def __init__(self, node: GraphNode, fov_deg: float) -> None:
        self._fov_deg = fov_deg
        self._page: targets.Page | None = None
        self._finder = LookFinder()
        self._newest: deque[Any] = deque(maxlen=1)
        self._latencies_ms: deque[tuple[int, float]] = deque(maxlen=_MAX_FRAMES)
        self._drains = [
            node.collect(topics.FRAME_SHOWN, self._on_shown),
            node.collect(topics.SCENE, lambda image: self._newest.append(image)),
            node.collect(topics.GAZE, self._on_gaze),
        ]

    def looks(self, page: targets.Page | None) -> list[Look]:
        """What has come since the last call. Only its newest frame is searched."""
        if page != self._page:
            self._page, self._finder = page, LookFinder()
        self._drain()
        if page and self._newest:
            image = self._newest.pop()
            if sighting := targets.find(page, stamp_ns(image), memoryview(image.data)):
                self._finder.add_sighting(sighting)
        return self._finder.take(self._fov_deg)

    def relay_latency_ms(self, start_ns: int, end_ns: int) -> dict[str, float] | None:
        """From camera to display, over the frames shown between those times."""
        self._drain()
        shown_ms = [ms for ns, ms in self._latencies_ms if start_ns <= ns <= end_ns]
        if not shown_ms:
            return None
        median, p99 = np.percentile(shown_ms, [50, 99]).round(1).tolist()
        return {"median": median, "p99": p99}

    def _drain(self) -> None:
        for drain in self._drains:
            drain()

    def _on_shown(self, shown: Any) -> None:
        self._fov_deg = field_of_view_deg(shown.overlay_width_m, shown.overlay_distance_m)
        self._latencies_ms.append((stamp_ns(shown), shown.latency_ms))

    def _on_gaze(self, gaze: Any) -> None:
        if self._page:
            self._finder.add_gaze(stamp_ns(gaze), (gaze.x, gaze.y) if gaze.valid else None)
