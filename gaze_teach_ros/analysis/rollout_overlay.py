"""A video of recorded rollouts, with the predicted gaze and each verdict drawn on."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from gaze_teach_ros import topics
from gaze_teach_ros.mp4 import caption, write_mp4
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.reader import read_bag
from gaze_teach_ros.video import decode_jpeg
from gaze_teach_ros.vision.jpeg import Image

_WIDTH_PX = 640
_YELLOW = (0, 220, 255)


def write_rollout_overlay(path: Path, camera: str, bags: Iterable[tuple[Path, str, str]]) -> None:
    """Each bag comes with a line for the top and one for the bottom."""
    write_mp4(path, (_frames(camera, *each) for each in bags))


def _frames(camera: str, bag: Path, top: str, bottom: str) -> Iterator[tuple[int, Image]]:
    gaze = None
    for topic, _, data in read_bag(bag):
        if topic == topics.PREDICTED_GAZE:
            said = messages.decode(topic, data)
            gaze = said if said.header.frame_id == camera else gaze
        elif topic == topics.camera(camera):
            if (bgr := decode_jpeg(messages.decode(topic, data).data)) is None:
                continue
            size_px = _WIDTH_PX, 2 * round(_WIDTH_PX * len(bgr) / bgr.shape[1] / 2)
            image = np.asarray(cv2.resize(bgr, size_px, interpolation=cv2.INTER_CUBIC), np.uint8)
            if gaze:
                centre = round(gaze.x * size_px[0]), round(gaze.y * size_px[1])
                cv2.circle(image, centre, 24, _YELLOW, 2, cv2.LINE_AA)
            caption(image, top, bottom)
            yield messages.stamp_ns(data), image
