"""A trained GLC, ready to run on any camera."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from gaze_teach_ros import yaml_files
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.attempts import Selection
from gaze_teach_ros.learning.cache import Size
from gaze_teach_ros.learning.checkpoint import load_checkpoint
from gaze_teach_ros.learning.glc import scores
from gaze_teach_ros.learning.glc.clips import Footage, Pace
from gaze_teach_ros.learning.glc.fast import packed
from gaze_teach_ros.learning.glc.model import Glc
from gaze_teach_ros.learning.glc.preset import Network, Sampling
from gaze_teach_ros.learning.glc.view import frame_size_px, plain_view, to_source
from gaze_teach_ros.vision.jpeg import Image
from gaze_teach_ros.vision.shapes import Points
from gaze_teach_ros.yaml_files import Settings

KIND = "gaze"
_BATCH_PIXELS = 2**19  # one published clip, or many small ones


class Description(Settings):
    """What a checkpoint says of its model."""

    network: Network = Network()
    sampling: Sampling = Sampling()
    selection: Selection = Selection()  # the device, task and phase whose gaze it learnt
    pace: Pace | None = None  # of the clips that it learnt from
    simulated: bool = False


@dataclass(frozen=True, eq=False)
class Prediction:
    points_px: Points  # (..., 2), in the camera's own pixels
    heat_maps: NDArray[np.float32]  # (..., cells, cells), over the model's view


@dataclass(frozen=True)
class GazePredictor:
    model: Glc
    description: Description
    participants: tuple[str, ...] = ()

    @classmethod
    def load(cls, path: Path) -> "GazePredictor":
        checkpoint = load_checkpoint(path, KIND)
        description = yaml_files.validate(Description, checkpoint.description, path)
        model = Glc(description.network)
        checkpoint.load_into(model, path)
        return cls(model.eval(), description, tuple(checkpoint.participants))

    def quickened(self, int8: bool = False) -> "GazePredictor":
        """The same predictions sooner, on a CPU. With `int8`, only nearly the same."""
        if not self.model.classifier.weight.is_cuda:
            return replace(self, model=packed(self.model, int8))
        if int8:
            raise GazeTeachError("--int8 is for a CPU: leave it out, or add --on cpu")
        return self

    def frame_size_px(self, source_px: Size) -> Size:
        """The size to give `cache.resized_rgb` for that camera."""
        return frame_size_px(self.description.network, source_px)

    @torch.inference_mode()
    def predict(self, clips: Image, source_px: Size) -> Prediction:
        """For each frame of (clips, frames, height, width, 3), oldest first, at `frame_size_px`."""
        network = self.description.network
        views = torch.tensor(plain_view(clips, network), device=self.model.classifier.weight.device)
        maps = scores.heat_maps(self.model(views)).cpu()
        return Prediction(to_source(scores.peaks(maps).numpy(), network, source_px), maps.numpy())

    def label(self, footage: Footage, pace: Pace, wanted: range) -> Prediction:
        """For the `wanted` frames, each of which passes through the model about once."""
        network, frames = self.description.network, footage.frames
        stride = max(1, round((pace.sampling_rate * network.frames - 1) / (network.frames - 1)))
        parts = [wanted.start, footage.span.start, footage.span.stop, wanted.stop]
        clips = np.concatenate(
            [tiling(range(*parts[n : n + 2]), network.frames, stride) for n in range(3)]
        )
        points_px = np.empty((len(wanted), 2))
        maps = np.empty((len(wanted), network.cells, network.cells), np.float32)
        size = max(1, _BATCH_PIXELS // (network.frames * network.size_px**2))
        for chosen in np.split(clips, range(size, len(clips), size)):
            images = frames.read(chosen.flat)
            found = self.predict(
                images.reshape(*chosen.shape, *images.shape[1:]), frames.source_size_px
            )
            points_px[chosen - wanted.start] = found.points_px
            maps[chosen - wanted.start] = found.heat_maps
        return Prediction(points_px, maps)


def tiling(part: range, frames: int, stride: int) -> NDArray[np.intp]:
    """Interleaved clips, one a row, that cover `part` and never leave it."""
    stride = max(1, min(stride, -(-len(part) // frames)))
    block = frames * stride
    corners = np.minimum(np.arange(0, len(part), block), max(len(part) - block, 0))
    starts = np.unique(corners[:, None] + np.arange(stride))
    clips = np.minimum(starts[:, None] + stride * np.arange(frames), len(part) - 1)
    return np.asarray(part.start + clips)
