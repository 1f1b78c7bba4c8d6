import contextlib

from gaze_teach_ros.devices.glasses3.driver import Glasses3
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.sim.glasses3.faults import Faults
from gaze_teach_ros.sim.glasses3.pattern import PatternSource
from gaze_teach_ros.sim.glasses3.unit import HOST, Glasses3Unit
from support.waiting import until


class Link(contextlib.ExitStack):
    """The real driver on the emulator."""

    def __init__(self, source=None, card=None, speed=1.0, settings=None, **faults):
        super().__init__()
        self.source = source or PatternSource()
        self.unit = Glasses3Unit(self.source, Faults(**faults), card, speed=speed)
        self.callback(self.unit.close)
        self.gaze, self.frames = [], []
        ports = {"api_port": self.unit.api_port, "rtsp_port": self.unit.rtsp_port}
        settings = GlassesSettings(**{"address": HOST} | ports | (settings or {}))
        self.driver = Glasses3(settings, self.gaze.append, self.frames.append)
        self.callback(self.driver.close)

    def flow(self, samples=25, frames=10):
        """Wait for that many more."""
        samples, frames = len(self.gaze) + samples, len(self.frames) + frames
        until(lambda: len(self.gaze) >= samples and len(self.frames) >= frames, "the streams")

    def health(self, name):
        return next((each for each in self.driver.health() if each.name == name), None)
