"""Makes each follower follow its leader, one command for each reading."""

import functools
import gc
from typing import Any

from std_srvs.srv import Trigger

from gaze_teach_ros import topics
from gaze_teach_ros.control.arms import ArmState
from gaze_teach_ros.control.settings import ArmSettings
from gaze_teach_ros.control.teleop import OPERATORS_STOP, Teleop
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.nodes.arms import ArmWiring, run_arms, serve_trigger
from gaze_teach_ros.nodes.base import GraphNode
from gaze_teach_ros.study.events import Kind


class TeleopParameters(ArmSettings):
    park_only: bool = False  # park at once, then end


class TeleopNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("teleop", parameter_services=False)
        settings = self._settings = self.read_settings(TeleopParameters)
        wiring = self._wiring = ArmWiring(self, settings)
        teleop = self._teleop = Teleop(settings, wiring.port)
        self.subscribe(topics.EVENT, self._on_event)
        stop = functools.partial(teleop.stop, OPERATORS_STOP)
        for name, act in (("engage", teleop.engage), ("stop", stop), ("park", teleop.park)):
            serve = functools.partial(serve_trigger, act)
            wiring.side_node.create_service(Trigger, topics.arm_service(name), serve)
        self.every(0.05, self._tick)
        wiring.serve(teleop)
        gc.freeze()  # a full collection over everything imported would stall the arms

    def close(self) -> None:
        self._wiring.close()

    def _on_event(self, event: Any) -> None:
        if event.kind == Kind.SAVED:
            self._teleop.between_trials()

    def _tick(self) -> None:
        teleop = self._teleop
        self._wiring.tick()
        if self._settings.park_only:
            if teleop.state == ArmState.STOPPED:
                raise GazeTeachError(teleop.message)
            if teleop.state == ArmState.HOLDING:
                teleop.park()
            self.finished = teleop.state == ArmState.PARKED


if __name__ == "__main__":
    run_arms(TeleopNode)
