"""How near predicted gaze comes to recorded gaze, or to the task's cue."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from gaze_teach_ros.annotation.store import Annotation
from gaze_teach_ros.learning.cache import Size
from gaze_teach_ros.learning.gaze_labels import GazeLabels
from gaze_teach_ros.learning.glc import scores
from gaze_teach_ros.learning.glc.clips import Episode, Pace
from gaze_teach_ros.learning.glc.predictor import GazePredictor
from gaze_teach_ros.learning.glc.view import from_source
from gaze_teach_ros.vision.shapes import Points

PAPER_WIDTH_PX = 320  # distances are given as at this width, as the augmentation's are
ON_CUE_PX = 30.0  # the radius that the augmentation leaves untouched


@dataclass(frozen=True)
class Errors:
    """Of the predictions, and of always guessing the centre of the frame."""

    frames: int
    error_px: float
    centre_error_px: float
    within: float  # the share within ON_CUE_PX
    centre_within: float


@dataclass(frozen=True)
class GazeAccuracy:
    errors: Errors
    f1: float
    recall: float
    precision: float
    angular_error_deg: float


def offsets_px(predicted_px: Points, wanted_px: Points, size_px: Size) -> Points:
    """Two columns, the prediction's distance and the centre's, for the frames that have both."""
    centre_px = (np.array(size_px) - 1) / 2
    both = np.stack([predicted_px - wanted_px, centre_px - wanted_px], 1)
    distances = np.linalg.norm(both, axis=-1) * PAPER_WIDTH_PX / size_px[0]
    return np.asarray(distances[np.isfinite(distances).all(1)])


def summarise(offsets: Sequence[Points]) -> Errors | None:
    if not any(map(len, offsets)):
        return None
    pooled = np.concatenate(offsets)
    return Errors(len(pooled), *pooled.mean(0).tolist(), *(pooled <= ON_CUE_PX).mean(0).tolist())


def cue_labels(annotation: Annotation, grasp_ns: int | None) -> GazeLabels:
    """The target until the grasp, then the destination."""
    grasp_ns = annotation.grasp_ns or grasp_ns
    placing = annotation.stamps_ns[:, None] >= (grasp_ns or np.inf)
    points = np.where(placing, annotation.destination, annotation.target)
    return GazeLabels(annotation.stamps_ns, points, annotation.size_px)


def gaze_accuracy(
    predictor: GazePredictor, episodes: Sequence[Episode], pace: Pace
) -> GazeAccuracy | None:
    """Over every frame of the phase that has gaze. F1 and the angle need it in the model's view."""
    network = predictor.description.network
    offsets, overlaps, angles_deg = [], [], []
    for episode in episodes:
        found, size_px = predictor.label(episode, pace, episode.span), episode.frames.source_size_px
        gaze_px = episode.gaze_px[episode.span]
        offsets.append(offsets_px(found.points_px, gaze_px, size_px))
        gaze = torch.tensor(from_source(gaze_px, network, size_px), dtype=torch.float32)
        maps, gaze = torch.tensor(found.heat_maps)[scores.in_view(gaze)], gaze[scores.in_view(gaze)]
        labels = scores.label_maps(gaze, network.cells, network.label_cells)
        overlaps.append(scores.overlaps(maps, labels))
        angles_deg += scores.angular_errors_deg(maps, gaze).tolist()
    if not angles_deg or (errors := summarise(offsets)) is None:
        return None
    return GazeAccuracy(errors, *scores.adaptive_f1(overlaps), float(np.mean(angles_deg)))
