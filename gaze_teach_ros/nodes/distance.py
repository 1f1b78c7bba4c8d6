"""Publishes the paper's two gaze distances for every scene frame."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from std_srvs.srv import Trigger

from gaze_teach_ros import topics
from gaze_teach_ros.gaze.live import FrameDistance, LiveDistance
from gaze_teach_ros.gaze.pairing import Point
from gaze_teach_ros.gaze.samples import SCENE_FRAME_ID
from gaze_teach_ros.msg import GazeDistance, ImagePoint, PhaseScore
from gaze_teach_ros.nodes.base import GraphNode, message_type, run
from gaze_teach_ros.nodes.convert import header, stamp_ns, to_event
from gaze_teach_ros.study.events import Event, Kind
from gaze_teach_ros.study.setup import Setup
from gaze_teach_ros.vision.appearance import Appearance
from gaze_teach_ros.yaml_files import Settings


class DistanceParameters(Settings):
    appearance: dict[str, Appearance]  # until a trial's events bring their own
    effector: str
    min_coverage: float = 0.5
    snapshot_folder: Path = Path()
    replay: bool = False  # print each trial's verdicts, and keep to `appearance`


class DistanceNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("distance")
        settings = self._settings = self.read_settings(DistanceParameters)
        self._live = LiveDistance(settings.appearance, settings.effector, settings.min_coverage)
        self._latest_jpeg = b""
        self._unreported: Event | None = None
        self._distances = self.publisher(topics.DISTANCE)
        self.subscribe(topics.EVENT, lambda message: self._on_event(to_event(message)))
        self.subscribe(topics.GAZE, self._on_gaze)
        self.subscribe(topics.SCENE, self._on_frame)
        self.create_service(Trigger, topics.SNAPSHOT_SERVICE, self._save_snapshot)
        if settings.replay:
            resume = message_type("rosbag2_interfaces/srv/Resume")
            self._player = self.create_client(resume, "/rosbag2_player/resume")
            self._awaiting_player = self.every(0.5, self._start_player)

    def _start_player(self) -> None:
        """Discovery can take seconds. A player that hears this client knows our subscriptions."""
        if self._latest_jpeg:
            self._awaiting_player.cancel()
        elif self._player.service_is_ready() and self.count_publishers(topics.SCENE):
            self._player.call_async(self._player.srv_type.Request())

    def close(self) -> None:
        self._publish(self._live.flush())

    def _on_event(self, event: Event) -> None:
        if event.setup and not self._settings.replay:
            self._live.set_appearances(Setup.model_validate_json(event.setup).study.appearance)
        if event.kind == Kind.START:
            self._live.begin_trial(event.stamp_ns, event.target, event.destination)
        elif event.kind == Kind.GRASP:
            self._live.mark_grasp(event.stamp_ns)
        elif event.kind == Kind.RELEASE:
            self._live.mark_release(event.stamp_ns)
        elif event.kind in (Kind.END, Kind.INTERRUPTED):
            self._live.end_trial(event.stamp_ns)
            self._unreported = event if self._settings.replay else None

    def _on_gaze(self, gaze: Any) -> None:
        self._publish(self._live.add_gaze(stamp_ns(gaze), gaze.x, gaze.y, gaze.valid))

    def _on_frame(self, image: Any) -> None:
        self._latest_jpeg = image.data
        self._publish(self._live.add_frame(stamp_ns(image), memoryview(image.data)))

    def _publish(self, results: list[FrameDistance]) -> None:
        for result in results:
            self._distances.publish(_message(result))
            if self._unreported and result.stamp_ns > self._unreported.stamp_ns:
                for phase, score in (("pick", result.pick), ("place", result.place)):
                    print(
                        f"{self._unreported.bag} {phase}: {score.verdict} (cue "
                        f"{score.cue_mean_px:.0f} px, effector {score.effector_mean_px:.0f} px)",
                        flush=True,
                    )
                self._unreported = None

    def _save_snapshot(self, _: Any, response: Any) -> Any:
        path = self._settings.snapshot_folder / f"snapshot_{time.time_ns() // 10**6}.jpg"
        try:
            if self._latest_jpeg:
                path.write_bytes(self._latest_jpeg)
                response.success = True
            response.message = f"saved {path}" if response.success else "no frame has arrived"
        except OSError as error:
            response.message = f"cannot write {path}: {error.strerror}"
        return response


def _message(result: FrameDistance) -> Any:
    return GazeDistance(
        header=header(result.stamp_ns, SCENE_FRAME_ID),
        phase=result.phase,
        gaze=_point(result.gaze),
        target=_point(result.target),
        destination=_point(result.destination),
        effector=_point(result.effector),
        cue_distance_px=result.cue_distance_px,
        effector_distance_px=result.effector_distance_px,
        grasp_ns=result.grasp_ns or 0,
        release_ns=result.release_ns or 0,
        pick=PhaseScore(**asdict(result.pick)),
        place=PhaseScore(**asdict(result.place)),
    )


def _point(point: Point | None) -> Any:
    x_px, y_px = point or (float("nan"), float("nan"))
    return ImagePoint(x=x_px, y=y_px)


if __name__ == "__main__":
    run(DistanceNode, "gaze distance")
