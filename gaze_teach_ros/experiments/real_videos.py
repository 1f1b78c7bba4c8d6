"""Outside videos of a robot moving one coloured thing, and where that thing is in each frame.

The reference points are model-labelled: the centroid of the pixels that pass a colour rule, which
was written for each video and shares nothing with the tracker.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.annotation.track import read_video
from gaze_teach_ros.vision.jpeg import Image
from gaze_teach_ros.vision.shapes import Points

TOLERANCE_PX = 10
_VISIBLE_SHARE = 0.25  # Of the thing's area in the first frame.


def _blue(bgr: NDArray[np.int16]) -> NDArray[np.bool_]:
    blue, green, red = bgr.transpose(2, 0, 1)
    beyond_the_lamp = np.arange(bgr.shape[1]) >= 70
    return np.asarray((blue > red + 45) & (blue > green + 25) & beyond_the_lamp)


def _red(bgr: NDArray[np.int16]) -> NDArray[np.bool_]:
    return np.asarray(bgr[..., 2] > bgr[..., :2].max(axis=2) + 60)


VIDEOS: dict[str, Callable[[NDArray[np.int16]], NDArray[np.bool_]]] = {
    "video/franka_blocks/0001/0.mp4": _blue,
    "video/franka_blocks/0001/1.mp4": _blue,
    "aloha/aloha_sim_transfer_cube_human/top.mp4": _red,
}


@dataclass(frozen=True)
class Labelled:
    frames: list[Image]
    reference: Points  # NaN where the thing is not visible.

    @classmethod
    def read(cls, data_dir: Path, name: str) -> "Labelled":
        frames = list(read_video(data_dir / name))
        moments = [cv2.moments(VIDEOS[name](f.astype(np.int16)).astype(np.uint8)) for f in frames]
        sums = np.array([[each[key] for key in ("m10", "m01", "m00")] for each in moments])
        areas = np.where(sums[:, 2:] > _VISIBLE_SHARE * sums[0, 2], sums[:, 2:], np.nan)
        return cls(frames, sums[:, :2] / areas)

    def in_grey(self) -> "Labelled":
        greys = (cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in self.frames)
        return Labelled([np.dstack([grey] * 3).astype(np.uint8) for grey in greys], self.reference)

    def errors_px(self, points: Points) -> NDArray[np.float64]:
        """For each frame in which the thing is visible."""
        visible = np.isfinite(self.reference[:, 0])
        return np.asarray(np.linalg.norm(points - self.reference, axis=1)[visible])
