"""What each recipe does to a camera's frames, in training and on the robot."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.annotation.store import load_annotation
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.attempts import Attempt, Phase
from gaze_teach_ros.learning.augment import PAPER_WIDTH_PX, blend
from gaze_teach_ros.learning.fractals import MixingPictures
from gaze_teach_ros.learning.gaze_labels import GazeLabels, load_labels
from gaze_teach_ros.learning.pixmix import draw_pixmix, pixmix
from gaze_teach_ros.learning.policy_settings import PolicyPreset, Recipe
from gaze_teach_ros.vision.jpeg import Image
from gaze_teach_ros.vision.shapes import Points

LABELLED: tuple[Recipe, ...] = ("gaze", "oracle", "focus")


@dataclass(frozen=True)
class View:
    """Frames come in resized to the preset's `image_px`, with gaze in those pixels or NaN."""

    recipe: Recipe
    preset: PolicyPreset

    def plain(self, image: Image, gaze: NDArray[np.float64] | None = None) -> Image:
        """What the policy is given on the robot. Only `focus` uses gaze."""
        left, top = self._slack_px() // 2
        return self._cropped(image if gaze is None else self._focused(image, gaze), left, top)

    def augmented(
        self, images: Image, gaze: Points, pictures: MixingPictures, rng: np.random.Generator
    ) -> list[Image]:
        """One camera's frames of one window. They share a draw, but each has its own gaze."""
        settings, frames = self.preset.augmentation, list(images)
        left, top = rng.integers(self._slack_px() + 1)  # first, so that every recipe crops alike
        if self.recipe == "centre":
            gaze = np.tile((np.array(self.preset.model.image_px) - 1) / 2, (len(frames), 1))
        if self.recipe != "baseline":
            draw = draw_pixmix(rng, settings.pixmix)
            picture = pictures.draw(rng) if draw.needs_picture else frames[0]
            mixed = [pixmix(frame, picture, draw) for frame in frames]
            parts = zip(frames, mixed, gaze, strict=True)
            frames = (
                mixed if self.recipe == "pixmix" else [blend(*p, settings.fovea) for p in parts]
            )
        if self.recipe == "focus":
            jitter_px = settings.focus_jitter_px * images.shape[2] / PAPER_WIDTH_PX
            frames = list(map(self._focused, frames, rng.normal(gaze, jitter_px)))
        return [self._cropped(frame, left, top) for frame in frames]

    def _focused(self, image: Image, gaze: NDArray[np.float64]) -> Image:
        if self.recipe != "focus":
            return image
        return blend(image, _grey(image.shape), gaze, self.preset.augmentation.focus)

    def _slack_px(self) -> NDArray[np.int64]:
        return np.subtract(self.preset.model.image_px, self.preset.model.crop_px)

    def _cropped(self, image: Image, left: int, top: int) -> Image:
        width, height = self.preset.model.crop_px
        return image[top : top + height, left : left + width]


@functools.cache
def _grey(shape: Sequence[int]) -> Image:
    return np.full(shape, 128, np.uint8)


def recipe_labels(
    recipe: Recipe, attempt: Attempt, camera: str, phase: Phase, name: str
) -> GazeLabels:
    """Empty for a recipe that needs none."""
    if recipe not in LABELLED:
        return GazeLabels(np.empty(0, np.int64), np.empty((0, 2)), (1, 1))
    if recipe == "oracle":
        return _annotated_cue(attempt, camera, phase)
    for own in (phase, "whole"):
        if labels := load_labels(attempt.bag, camera, own, name):
            return labels
    raise GazeTeachError(
        f"{attempt.bag} has no gaze labels {name!r} for the {phase} on {camera}: "
        "run `gaze-teach label-gaze` first, or give --recipe baseline"
    )


def _annotated_cue(attempt: Attempt, camera: str, phase: Phase) -> GazeLabels:
    """The target in a pick and the destination in a place."""
    annotation = load_annotation(attempt.bag, camera=camera)
    if annotation is None or (phase == "whole" and annotation.grasp_ns is None):
        raise GazeTeachError(
            f"{attempt.bag} is not annotated on {camera}, which the oracle recipe needs: "
            f"run `gaze-teach annotate --camera {camera}` first"
        )
    placing = annotation.stamps_ns >= (annotation.grasp_ns or 0)
    placing = placing if phase == "whole" else np.full_like(placing, phase == "place")
    points = np.where(placing[:, None], annotation.destination, annotation.target)
    return GazeLabels(annotation.stamps_ns, points, annotation.size_px)
