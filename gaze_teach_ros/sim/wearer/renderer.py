"""Pictures from the wearer's scene camera."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.sim.wearer.geometry import FOCAL_WIDTHS
from gaze_teach_ros.sim.wearer.papers import desk_marker_mjcf
from gaze_teach_ros.sim.wearer.participant import Wearer
from gaze_teach_ros.sim.wearer.stage import Stage

_VISIBLE_SHARE = 2e-5  # Ten pixels at 960x540.


@dataclass(frozen=True)
class Visible:
    """Whether any part of each thing shows. For scoring only."""

    target: bool
    destination: bool
    effector: bool


class SceneRenderer:
    """Renders without a display. Create, use and close it on one thread, which owns the context."""

    def __init__(self, wearer: Wearer, width: int = 960, height: int = 540) -> None:
        self._wearer, self._figure = wearer, wearer.figure()
        marker = desk_marker_mjcf() if wearer.has_desk_marker else ""
        self._stage = Stage(wearer.seed, width, height, lambda rng: self._figure.mjcf(rng) + marker)
        self._fovy_deg = math.degrees(2 * math.atan(height / (2 * FOCAL_WIDTHS * width)))

    def render(self, t_s: float) -> NDArray[np.uint8]:
        """The RGB picture at `t_s`, of shape (height, width, 3)."""
        self._pose(t_s)
        picture = self._stage.picture()
        if (sheet := self._wearer.sheet) and sheet.from_s <= t_s < sheet.until_s:
            picture = np.ascontiguousarray(picture)
            sheet.paint(picture, self._wearer.head(t_s))
        return picture

    def visible(self, t_s: float) -> Visible:
        self._pose(t_s)
        task = self._wearer.motion(t_s).task
        bodies = (task.target, task.destination, self._figure.effector_body(task.hand))
        return Visible(*(share >= _VISIBLE_SHARE for share in self._stage.shares(bodies)))

    def close(self) -> None:
        self._stage.close()

    def _pose(self, t_s: float) -> None:
        motion = self._wearer.motion(t_s)
        self._figure.pose(self._stage, motion, t_s)
        for name in Wearer.OBJECTS:
            self._stage.place(name, motion.pose(name, t_s))
        self._stage.aim(self._wearer.head(t_s), self._fovy_deg)
