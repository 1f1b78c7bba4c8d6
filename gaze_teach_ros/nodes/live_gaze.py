"""Publishes where the gaze model expects a person to look, for the console and for `focus`."""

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
        self._about = {each.name: descriptions(each) for each in self.evaluation.entrants}
        self._due_s = 0.0
        self.report_health(lambda: [self._meter.health("" if self._models else "loading")])
        self.start_thinking(_NICENESS)

    def think(self, status: Any) -> None:
        if not self._models:
            self._models = self._load()
        if time.monotonic() < self._due_s:
            return
        self._due_s = time.monotonic() + (
            _PERIOD_S if status.state == Step.RUNNING else _IDLE_PERIOD_S
        )
        name, shown = (
            self.evaluation.rollouts[status.rollout - 1].entrant.name,
            self.settings.shown_camera,
        )
        for about in self._about[name]:
            model = self._models[name].get(about.phase)
            for camera in {shown, *about.cameras * (about.recipe == "focus")}:
                if model and (frame_ns := self.senses.frames[camera].newest_ns):
                    with contextlib.suppress(GazeTeachError):  # a damaged frame; the next will do
                        self._publish(model, about.phase, camera, frame_ns)

    def _load(self) -> "dict[str, dict[str, LiveGaze]]":
        import torch  # it takes seconds, and the node must report meanwhile

        from gaze_teach_ros.learning.stages import live_gazes, load_gaze_models

        torch.set_num_threads(self.settings.threads)
        policies = [about for stages in self._about.values() for about in stages]
        sizes_px = {c: px for a in policies for c, px in zip(a.cameras, a.camera_px, strict=True)}
        # Each may serve any camera, or a missing heat map would give a policy away.
        anywhere = {"cameras": tuple(sizes_px), "camera_px": tuple(sizes_px.values())}
        models = {}
        for entrant in self.evaluation.entrants:
            loaded = load_gaze_models(entrant, self.settings.on)
            widened = [(model, about.model_copy(update=anywhere)) for model, about in loaded]
            models[entrant.name] = live_gazes(widened, self.senses)
        return models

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
