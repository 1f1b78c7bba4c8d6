"""Publishes each deliberate press of a foot pedal."""

import threading

from gaze_teach_ros import topics
from gaze_teach_ros.devices.pedal import Pedal, PedalSettings, Press
from gaze_teach_ros.health import Health, Level
from gaze_teach_ros.msg import PedalPress
from gaze_teach_ros.nodes.base import GraphNode, run
from gaze_teach_ros.nodes.convert import header


class PedalNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("pedal")
        self._pedal = Pedal(self.read_settings(PedalSettings))
        self._presses = self.publisher(topics.PEDAL)
        self._stop = threading.Event()
        self._reader = threading.Thread(target=self._pedal.run, args=(self._publish, self._stop))
        self._reader.start()
        self.report_health(self._health)

    def close(self) -> None:
        self._stop.set()
        self._reader.join()

    def _publish(self, press: Press) -> None:
        self._presses.publish(PedalPress(header=header(press.stamp_ns), key_code=press.key_code))

    def _health(self) -> list[Health]:
        problem = self._pedal.problem
        return [Health("pedal", Level.ERROR if problem else Level.OK, problem or "connected")]


if __name__ == "__main__":
    run(PedalNode, "pedal")
