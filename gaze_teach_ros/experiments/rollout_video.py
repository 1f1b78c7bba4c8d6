"""Simulated rollouts side by side, as the robot's oblique camera saw them."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from gaze_teach_ros.experiments.footage import FRAME_NS
from gaze_teach_ros.experiments.rollouts import Outcome
from gaze_teach_ros.mp4 import caption, write_mp4
from gaze_teach_ros.sim.aloha.cameras import RobotCameras
from gaze_teach_ros.vision.jpeg import Image

_WIDTH_PX, _HEIGHT_PX, _COLUMNS = 400, 300, 3
_LINGERING_FRAMES = 40
_EVERY = 2  # of the camera's frames


def write_rollout_video(path: Path, outcomes: Sequence[Outcome], captions: Sequence[str]) -> None:
    """The outcomes must have been filmed."""
    with closing(RobotCameras(width=_WIDTH_PX, height=_HEIGHT_PX)) as cameras:
        write_mp4(path, [_frames(cameras, outcomes, captions)])


def _frames(
    cameras: RobotCameras, outcomes: Sequence[Outcome], captions: Sequence[str]
) -> Iterator[tuple[int, Image]]:
    columns = len(outcomes) if len(outcomes) <= _COLUMNS else _COLUMNS - (len(outcomes) == 4)
    rows = math.ceil(len(outcomes) / columns)
    sheet = np.zeros((rows * _HEIGHT_PX, columns * _WIDTH_PX, 3), np.uint8)
    for frame in range(0, max(len(each.film) for each in outcomes) + _LINGERING_FRAMES, _EVERY):
        for number, (outcome, title) in enumerate(zip(outcomes, captions, strict=True)):
            if frame >= len(outcome.film) + _EVERY:
                continue
            cameras.scenery.distractors = outcome.rollout.environment == "ood"
            snapshot = outcome.film[min(frame, len(outcome.film) - 1)]
            tile = cameras.render(snapshot, "cam_low")[..., ::-1].copy()
            verdict = "success" if outcome.succeeded else "failure"
            caption(tile, title, "SIMULATED" + f"   {verdict}" * (frame >= len(outcome.film)))
            top, left = np.multiply(divmod(number, columns), (_HEIGHT_PX, _WIDTH_PX))
            sheet[top : top + _HEIGHT_PX, left : left + _WIDTH_PX] = tile
        yield frame * FRAME_NS, sheet
