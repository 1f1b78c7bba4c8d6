"""A video of one episode's phase, with the predicted gaze drawn on it."""

import cv2
import numpy as np

from gaze_teach_ros.learning.cache import resized_rgb
from gaze_teach_ros.learning.glc.accuracy import ON_CUE_PX, PAPER_WIDTH_PX
from gaze_teach_ros.learning.glc.clips import Footage
from gaze_teach_ros.learning.glc.predictor import Prediction
from gaze_teach_ros.learning.glc.preset import Network
from gaze_teach_ros.learning.glc.view import to_source
from gaze_teach_ros.mp4 import Take, write_text
from gaze_teach_ros.recording.trial_bag import TrialBag
from gaze_teach_ros.vision.shapes import Points

_WIDTH_PX = 640
_YELLOW, _CYAN = (255, 220, 0), (0, 255, 255)


def preview_frames(
    footage: Footage,
    topic: str,
    predicted: Prediction,
    cue_px: Points | None,
    network: Network,
) -> Take:
    """The heat map in yellow, a ring round the label and a cross on the cue, for every frame."""
    source_px, stamps_ns = footage.frames.source_size_px, footage.frames.stamps_ns
    scale = _WIDTH_PX / source_px[0]
    size_px = (_WIDTH_PX, 2 * round(source_px[1] * scale / 2))
    first_cells = np.array([[0.5, 0.5], [1.5, 1.5]]) / network.cells
    origin, onward = (to_source(first_cells, network, source_px) + 0.5) * scale - 0.5
    cells_to_picture = np.column_stack([np.diag(onward - origin), origin])
    rows = {int(stamps_ns[row]): row for row in footage.span}

    def pixel(point_px: Points) -> list[int]:
        return [int(each) for each in (point_px + 0.5) * scale]

    for stamp_ns, jpeg in TrialBag(footage.attempt.bag).pictures(topic):
        if stamp_ns not in rows or (rgb := resized_rgb(jpeg, size_px)) is None:
            continue
        heat = predicted.heat_maps[row := rows[stamp_ns]]
        alpha = cv2.warpAffine(0.45 * heat / heat.max(), cells_to_picture, size_px)
        picture = cv2.blendLinear(rgb, np.full_like(rgb, _YELLOW), 1 - alpha, alpha)
        radius_px = round(ON_CUE_PX * _WIDTH_PX / PAPER_WIDTH_PX)
        cv2.circle(picture, pixel(predicted.points_px[row]), radius_px, _YELLOW, 2, cv2.LINE_AA)
        if cue_px is not None and np.isfinite(cue_px[row]).all():
            cv2.drawMarker(picture, pixel(cue_px[row]), _CYAN, cv2.MARKER_CROSS, 16, 2)
        bgr = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), np.uint8)
        write_text(bgr, "SIMULATED" * footage.attempt.simulated, (8, 22))
        yield stamp_ns, bgr
