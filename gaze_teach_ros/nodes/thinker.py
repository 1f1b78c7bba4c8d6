"""What the nodes that run a network share: the rig's senses, and a thread that works on them."""

import functools
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gaze_teach_ros import topics
from gaze_teach_ros.learning.senses import Senses
from gaze_teach_ros.msg import RolloutStatus
from gaze_teach_ros.nodes.base import GraphNode
from gaze_teach_ros.nodes.convert import stamp_ns
from gaze_teach_ros.study.evaluation import EvaluationFolder
from gaze_teach_ros.yaml_files import Settings

_ENDING_S = 3.0


class ThinkerParameters(Settings):
    folder: Path
    cameras: tuple[str, ...]
    on: str = "cpu"
    threads: int = 1
    shown_camera: str = ""  # in the console


class ThinkerNode(GraphNode):
    """`think` runs on its own thread, whenever a frame or the rollout's state has arrived."""

    def __init__(self, name: str) -> None:
        super().__init__(name, parameter_services=False)
        settings = self.settings = self.read_settings(ThinkerParameters)
        self.evaluation = EvaluationFolder(settings.folder).frozen()
        self.senses, self.rollout_status = Senses(), RolloutStatus()
        self.drains: Sequence[Any] = ()  # are called before each thought
        self._stirred, self._error = threading.Event(), list[BaseException]()
        self._thread: threading.Thread | None = None
        for camera in settings.cameras:
            self.subscribe(
                topics.camera(camera), functools.partial(self._on_frame, camera), depth=5
            )
        self.subscribe(topics.ROLLOUT_STATUS, self._on_status, depth=1)

    def think(self, status: Any) -> None:
        """For the newest state of a rollout."""

    def start_thinking(self, niceness: int) -> None:
        self._thread = threading.Thread(target=self._work, args=(niceness,), daemon=True)
        self._thread.start()

    def close(self) -> None:
        self.finished = True
        self._stirred.set()
        if self._thread:
            self._thread.join(_ENDING_S)

    def _on_frame(self, camera: str, image: Any) -> None:
        self.senses.add_jpeg(camera, stamp_ns(image), image.data.tobytes())
        self._stir()

    def _on_status(self, status: Any) -> None:
        self.rollout_status = status
        self._stir()

    def _stir(self) -> None:
        if self._error:
            raise self._error[0]
        for drain in self.drains:
            drain()
        self._stirred.set()

    def _work(self, niceness: int) -> None:
        os.nice(niceness)  # on Linux, of this thread and those that it starts
        try:
            while self._stirred.wait() and not self.finished:
                self._stirred.clear()
                if self.rollout_status.rollout:
                    self.think(self.rollout_status)
        except Exception as error:
            self._error.append(error)
