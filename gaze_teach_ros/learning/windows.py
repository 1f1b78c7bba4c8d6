"""A policy's samples: a few observations, and the actions from the oldest of them on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.learning.cache import Frames
from gaze_teach_ros.learning.episodes import Episode
from gaze_teach_ros.learning.fractals import MixingPictures
from gaze_teach_ros.learning.recipes import View
from gaze_teach_ros.vision.shapes import Points


@dataclass(frozen=True, eq=False)
class Sight:
    """One camera in one episode, with a row a step."""

    frames: Frames
    numbers: NDArray[np.intp]  # of the nearest frame
    gaze: Points  # in the cached frames' pixels


@dataclass(frozen=True, eq=False)
class Demonstration:
    episode: Episode
    sights: tuple[Sight, ...]


class PolicyWindows:
    """With no `pictures`, frames are as the robot will see them, for validation."""

    def __init__(
        self, demonstrations: Sequence[Demonstration], view: View, pictures: MixingPictures | None
    ) -> None:
        self.demonstrations, self._view, self._pictures = demonstrations, view, pictures
        shape, stride = view.preset.model, view.preset.data.starts_per_step
        self._offsets = stride * (np.arange(shape.horizon) - (shape.observations - 1))
        # As published, the actions to carry out are real; only those around them are padded.
        last = stride * (shape.actions - 1)
        counts = [max(len(each.episode.stamps_ns) - last, 1) for each in demonstrations]
        self._firsts = np.cumsum([0, *counts])

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def locate(self, index: int) -> tuple[Demonstration, NDArray[np.intp]]:
        """A window's episode, and its steps over the whole horizon."""
        number = int(np.searchsorted(self._firsts, index, "right")) - 1
        found = self.demonstrations[number]
        steps = index - self._firsts[number] + self._offsets
        return found, steps.clip(0, len(found.episode.stamps_ns) - 1)

    def sample(self, index: int, rng: np.random.Generator) -> dict[str, Any]:
        preset, (found, steps) = self._view.preset, self.locate(index)
        seen = steps[: preset.model.observations]
        states, actions = found.episode.states[seen], found.episode.actions[steps]
        state_noise = preset.augmentation.state_noise if self._pictures else 0.0
        sample = {
            "states": states,
            "actions": actions,
            "level": rng.integers(preset.model.lowest_level, preset.model.noise_levels),
            "noise": rng.standard_normal(actions.shape, np.float32),
            "state_noise": state_noise * rng.standard_normal(states.shape, np.float32),
        }
        images = np.empty((len(seen), len(found.sights), *preset.model.crop_px[::-1], 3), np.uint8)
        for camera, sight in enumerate(found.sights):
            frames, gaze = sight.frames.read(sight.numbers[seen]), sight.gaze[seen]
            if self._pictures:
                images[:, camera] = self._view.augmented(frames, gaze, self._pictures, rng)
            else:
                images[:, camera] = list(map(self._view.plain, frames, gaze))
        return sample | {"images": images}
