"""A video of trials with the gaze, the three points and the distances drawn on."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.gaze.pairing import Point
from gaze_teach_ros.mp4 import write_mp4, write_text
from gaze_teach_ros.recording.trial_bag import TrialBag
from gaze_teach_ros.study.events import Event, Kind
from gaze_teach_ros.video import decode_jpeg

_WIDTH_PX = 960
_WHITE, _RED = (255, 255, 255), (40, 40, 255)
_MARKERS = {
    "target": ((0, 200, 255), cv2.MARKER_SQUARE),
    "destination": ((255, 220, 80), cv2.MARKER_DIAMOND),
    "effector": (_WHITE, cv2.MARKER_TILTED_CROSS),
}

Image = NDArray[np.uint8]


def write_overlay(trials: Iterable[TrialBag], path: Path) -> None:
    write_mp4(path, map(_frames, trials))


def _frames(trial: TrialBag) -> Iterator[tuple[int, Image]]:
    start, gaze = trial.event(Kind.START), trial.gaze_by_frame()
    for stamp_ns, jpeg in trial.pictures():
        if (image := decode_jpeg(jpeg)) is not None:
            yield stamp_ns, draw(image, trial.distances.get(stamp_ns), gaze.get(stamp_ns), start)


def draw(bgr: Image, distance: Any, gaze: Point | None, start: Event | None) -> Image:
    scale = _WIDTH_PX / bgr.shape[1]
    size_px = (_WIDTH_PX, 2 * round(scale * bgr.shape[0] / 2))
    image = np.asarray(cv2.resize(bgr, size_px, interpolation=cv2.INTER_AREA), dtype=np.uint8)

    def at(x_px: float, y_px: float) -> tuple[int, int] | None:
        return (round(scale * x_px), round(scale * y_px)) if math.isfinite(x_px + y_px) else None

    eye = gaze and at(*gaze)
    if distance is not None:
        cue = "target" if distance.phase == "pick" else "destination"
        for name, (colour, shape) in _MARKERS.items():
            if point := at(getattr(distance, name).x, getattr(distance, name).y):
                if eye and name in (cue, "effector") and distance.phase != "done":
                    cv2.line(image, eye, point, colour, 1, cv2.LINE_AA)
                cv2.drawMarker(image, point, colour, shape, 14, 2, cv2.LINE_AA)
    if eye:
        cv2.circle(image, eye, 12, _RED, 2, cv2.LINE_AA)
    _captions(image, distance, start)
    return image


def _captions(image: Image, distance: Any, start: Event | None) -> None:
    image[:30] //= 3
    image[-30:] //= 3
    bottom = image.shape[0] - 10
    if start:
        task = f"{start.participant}  trial {start.trial}  {start.target} > {start.destination}"
        write_text(image, task + "  SIMULATED" * start.simulated, (10, 20))
    cv2.circle(image, (570, 15), 7, _RED, 2, cv2.LINE_AA)
    write_text(image, "gaze", (584, 20))
    for x_px, (name, (colour, shape)) in zip((645, 735, 865), _MARKERS.items(), strict=True):
        cv2.drawMarker(image, (x_px, 15), colour, shape, 12, 2, cv2.LINE_AA)
        write_text(image, name, (x_px + 14, 20))
    if distance is not None and distance.phase != "idle":
        write_text(image, distance.phase.upper(), (10, bottom))
        for x_px, name in ((90, "pick"), (520, "place")):
            if (score := getattr(distance, name)).frames:
                means = f"cue {score.cue_mean_px:.0f} px, effector {score.effector_mean_px:.0f} px"
                write_text(image, f"{name}: {means} -> {score.verdict}", (x_px, bottom))
