"""What a real lab adds to the simulated scene: clutter, changing light, things in the way."""

import colorsys
import math

import av
import cv2
import numpy as np

from gaze_teach_ros.sim.aloha.umi import UmiWearer
from gaze_teach_ros.sim.people import participant
from gaze_teach_ros.sim.wearer import Wearer
from gaze_teach_ros.sim.wearer.geometry import Pose, minimum_jerk, rotation
from gaze_teach_ros.sim.wearer.motion import Motion
from gaze_teach_ros.sim.wearer.stage import Figure, Stage
from gaze_teach_ros.sim.wearer.table import Layout
from gaze_teach_ros.sim.wearer.world import body, geom
from gaze_teach_ros.video import H264Encoder, JpegEncoder, live_decoder
from gaze_teach_ros.vision.jpeg import Image

_DISTRACTORS = 6
_CLEAR_M = 0.11  # From any object of the task.


class _Clutter:
    """Blocks of any colour, the objects' own included, laid anew with the table."""

    def __init__(self, figure: Figure, seed: int) -> None:
        self._figure, self._rng = figure, np.random.default_rng([seed, 2])
        self._layout: Layout | None = None

    def mjcf(self, rng: np.random.Generator) -> str:
        blocks = []
        for number in range(_DISTRACTORS):
            rgb = colorsys.hsv_to_rgb(*self._rng.uniform([0.0, 0.5, 0.5], 1.0))
            half_m = self._rng.uniform([0.012, 0.012, 0.006], [0.028, 0.028, 0.02]).tolist()
            blocks.append(body(f"clutter{number}", geom("box", half_m, (0, 0, half_m[2]), rgb)))
        return f"{self._figure.mjcf(rng)}<worldbody>{''.join(blocks)}</worldbody>"

    def pose(self, stage: Stage, motion: Motion, t_s: float) -> None:
        self._figure.pose(stage, motion, t_s)
        if motion.layout is self._layout:
            return
        self._layout = motion.layout
        taken = np.array([placement.position for placement in motion.layout.values()])
        for number in range(_DISTRACTORS):
            place = taken[0]
            while np.linalg.norm(taken - place, axis=1).min() < _CLEAR_M:
                place = self._rng.uniform([-0.38, 0.2, 0.0], [0.38, 0.58, 0.0])
            stage.place(f"clutter{number}", Pose(place, rotation(self._rng.uniform(0, math.pi))))
            taken = np.vstack([taken, place])

    def effector_body(self, hand: int) -> str:
        return self._figure.effector_body(hand)


class _UntidyWearer(Wearer):
    def figure(self) -> Figure:
        return _Clutter(super().figure(), self.seed)


class _UntidyUmiWearer(UmiWearer):
    def figure(self) -> Figure:
        return _Clutter(super().figure(), self.seed)


def among_distractors(embodiment: str, seed: int, instructed: bool) -> Wearer:
    if embodiment == "hand":
        return _UntidyWearer(seed, "wearable", instructed)
    if embodiment == "umi":
        return _UntidyUmiWearer(seed, instructed)
    return participant(embodiment, seed, instructed, distractors=True)


class RoughCamera:
    """One trial's pictures. The light changes at some moment, and in half of the trials a dark
    shape, like a sleeve, crosses the view. All then goes through the glasses' H.264.
    """

    def __init__(
        self, rng: np.random.Generator, size_px: tuple[int, int], start_s: float, end_s: float
    ) -> None:
        self._size_px = size_px
        warmth = rng.uniform(-0.07, 0.07, (2, 1)) * [1, 0, -1]
        self._gains = rng.uniform(0.55, 1.15, (2, 1)) * (1 + warmth)
        self._change_s = rng.uniform(start_s, end_s)
        self._crossing_s = rng.uniform(start_s - 0.5, end_s) if rng.random() < 0.5 else math.inf
        self._crossing_lasts_s = rng.uniform(0.8, 1.6)
        self._heights = rng.uniform(0.3, 0.8, 2)
        self._direction = rng.choice([-1, 1])
        self._encoder, self._decoder = H264Encoder(*size_px), live_decoder("h264")
        self._jpeg = JpegEncoder()

    def jpeg(self, t_s: float, rgb: Image) -> bytes:
        before, after = self._gains
        gains = before + minimum_jerk((t_s - self._change_s) / 0.3) * (after - before)
        rgb = np.asarray(cv2.transform(rgb, np.diag(gains)), dtype=np.uint8)
        if 0 <= (done := (t_s - self._crossing_s) / self._crossing_lasts_s) <= 1:
            width_px, height_px = self._size_px
            x_px = width_px * (0.5 + self._direction * 1.2 * (done - 0.5))
            y_px = height_px * np.interp(done, (0, 1), self._heights)
            axes_px = (round(0.06 * width_px), round(0.2 * width_px))
            cv2.ellipse(rgb, (round(x_px), round(y_px)), axes_px, 15, 0, 360, (45, 45, 50), -1)
        (frame,) = self._decoder.decode(av.Packet(self._encoder.encode(rgb)))
        return self._jpeg.encode(frame)
