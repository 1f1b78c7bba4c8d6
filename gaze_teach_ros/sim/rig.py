"""The simulated people. They reach the stack through a tracker, a pedal and ALOHA's leaders."""

import os
import time
from pathlib import Path
from typing import Literal

from gaze_teach_ros.control.arms import SIDES, Side
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.nodes.base import GraphNode, run
from gaze_teach_ros.sim import top_down
from gaze_teach_ros.sim.aloha.performer import AlohaPerformer
from gaze_teach_ros.sim.aloha.teleoperator import Teleoperator
from gaze_teach_ros.sim.cast import Cast, Performer
from gaze_teach_ros.sim.clock import DeviceClock
from gaze_teach_ros.sim.glasses2 import Glasses2Unit
from gaze_teach_ros.sim.glasses3.faults import Faults
from gaze_teach_ros.sim.glasses3.sources import WearerSource
from gaze_teach_ros.sim.glasses3.unit import Glasses3Unit
from gaze_teach_ros.sim.headset import Headset
from gaze_teach_ros.sim.pedal import FifoPedal
from gaze_teach_ros.sim.people import participant
from gaze_teach_ros.sim.wearer import Wearer
from gaze_teach_ros.study.events import Event
from gaze_teach_ros.yaml_files import Settings

_LINGER_S = 3.0
_NICENESS = 5


class RigParameters(Settings):
    seed: int
    instructed: bool
    operator: bool
    pedal: Path
    card: Path
    api_port: int  # or the bridge's
    rtsp_port: int  # or a Glasses 2's UDP port
    embodiment: Literal["hand", "umi", "leader", "leader_follower"] = "hand"
    sides: tuple[Side, ...] = SIDES
    glasses: bool = True
    model: Literal["glasses3", "glasses2"] = "glasses3"
    view: Literal["direct", "ego", "top_down"] = "direct"
    desk_marker: bool = False
    distractors: bool = False


class _WearerPerformer:
    def __init__(self, wearer: Wearer, clock: DeviceClock) -> None:
        self._wearer, self._clock = wearer, clock
        self._busy_until_s = 0.0

    def prepare(self, event: Event) -> None:
        t_s = self._clock.time_of_s(event.stamp_ns)
        self._busy_until_s = self._wearer.prepare(t_s, event.target, event.destination)

    def perform(self, event: Event) -> None:
        self._busy_until_s = self._wearer.perform(self._clock.time_of_s(event.stamp_ns)).end_s

    def finish(self) -> bool | None:
        return None

    def is_busy(self) -> bool:
        return self._clock.now_s() < self._busy_until_s


class RigNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("simulated_rig", parameter_services=False)
        settings = self.read_settings(RigParameters)
        wearer = participant(
            settings.embodiment,
            settings.seed,
            settings.instructed,
            settings.sides,
            settings.distractors,
            offline=False,
        )
        if isinstance(wearer, Teleoperator):
            os.nice(_NICENESS)  # the arms come first; the threads that render inherit this
        self._pedal = FifoPedal(settings.pedal)
        wearer.has_desk_marker = settings.desk_marker
        try:
            self._tracker = self._put_on_tracker(wearer, settings) if settings.glasses else None
        except OSError as error:
            raise GazeTeachError(f"{error.strerror}: choose another --sim-domain") from None
        clock = self._tracker.clock if self._tracker else DeviceClock()
        performer: Performer = _WearerPerformer(wearer, clock)
        if isinstance(wearer, Teleoperator):
            followers = settings.embodiment == "leader_follower"
            performer = AlohaPerformer(self, wearer, clock, followers, settings.operator)
        Cast(self, wearer, clock, performer, self._pedal, settings.operator)
        self.every(0.25, self._check)

    def close(self) -> None:
        if isinstance(self._tracker, Glasses3Unit):
            # The driver has yet to stop its recording.
            deadline_s = time.monotonic() + _LINGER_S
            while self._tracker.api.sockets and time.monotonic() < deadline_s:
                time.sleep(0.02)
        if self._tracker:
            self._tracker.close()
        self._pedal.close()

    def _check(self) -> None:
        if self._tracker and self._tracker.error:
            raise self._tracker.error

    def _put_on_tracker(
        self, wearer: Wearer, settings: RigParameters
    ) -> Glasses3Unit | Glasses2Unit | Headset:
        if settings.view == "direct":
            source, ports = WearerSource(wearer), (settings.api_port, settings.rtsp_port)
            if settings.model == "glasses2":
                return Glasses2Unit(source, *ports)
            return Glasses3Unit(source, Faults(drift_ppm=30), settings.card, *ports)
        headset = Headset(wearer.gaze, settings.api_port)
        if settings.view == "ego":
            headset.film(wearer, headset.camera.expose)
        else:
            wearer.fixed_camera = top_down.POSE
            headset.film(wearer, top_down.TopDownCamera(self, headset.clock).publish)
        return headset


if __name__ == "__main__":
    run(RigNode, "simulator")
