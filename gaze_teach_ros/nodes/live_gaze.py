"""Publishes where the gaze model expects a person to look, in each camera that a policy uses."""

import array
import contextlib
import time
from typing import TYPE_CHECKING, Any

import numpy as np

from gaze_teach_ros import topics
from gaze_teach_ros.control.rollouts import Step
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.health import StreamMeter
from gaze_teach_ros.learning.entrants import descriptions
from gaze_teach_ros.msg import PredictedGaze
from gaze_teach_ros.nodes.base import run
from gaze_teach_ros.nodes.convert import header
from gaze_teach_ros.nodes.thinker import ThinkerNode

if TYPE_CHECKING:
    from gaze_teach_ros.learning.glc.live import LiveGaze

_PERIOD_S = 0.075  # every other frame of a camera at 25 Hz
_IDLE_PERIOD_S = 0.19  # between rollouts
_NICENESS = 8  # below the policy's


class LiveGazeNode(ThinkerNode):
    def __init__(self) -> None:
        super().__init__("live_gaze")
        self._output, self._meter = self.publisher(topics.PREDICTED_GAZE), StreamMeter("gaze model")
        self._models: dict[str, dict[str, LiveGaze]] = {}
        self._cameras: dict[tuple[str, str], tuple[str, ...]] = {
            (entrant.name, about.phase): about.cameras
            for entrant in self.evaluation.entrants
            for about in descriptions(entrant)
        }
        self._due_s = 0.0
        self.report_health(lambda: [self._meter.health("" if self._models else "loading")])
        self.start_thinking(_NICENESS)

    def think(self, status: Any) -> None:
        if not self._models:
            from gaze_teach_ros.learning import stages  # torch takes seconds

            self._models = {
                each.name: stages.live_gazes(
                    stages.load_gaze_models(each, self.settings.on), self.senses
                )
                for each in self.evaluation.entrants
            }
        if time.monotonic() < self._due_s:
            return
        self._due_s = time.monotonic() + (
            _PERIOD_S if status.state == Step.RUNNING else _IDLE_PERIOD_S
        )
        entrant = self.evaluation.rollouts[status.rollout - 1].entrant
        for phase, model in self._models[entrant.name].items():
            for camera in self._cameras[entrant.name, phase]:
                if frame_ns := self.senses.frames[camera].newest_ns:
                    with contextlib.suppress(GazeTeachError):  # a damaged frame; the next will do
                        self._publish(model, phase, camera, frame_ns)

    def _publish(self, model: "LiveGaze", phase: str, camera: str, frame_ns: int) -> None:
        found = model.predict(camera, frame_ns)
        heat = np.rint(255 * found.heat_maps / found.heat_maps.max()).astype(np.uint8)
        x, y = found.points_px.tolist()
        message = PredictedGaze(
            header=header(frame_ns, camera),
            phase=phase,
            x=x,
            y=y,
            view=model.view(camera).astype(np.float32),
            heat_map=array.array("B", heat.tobytes()),
        )
        self._output.publish(message)
        self._meter.add(frame_ns)


if __name__ == "__main__":
    run(LiveGazeNode, "gaze model")
