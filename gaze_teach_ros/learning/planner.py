"""Turns what a rig senses into chunks of actions, on the robot and in simulation alike."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.control.chunks import Chunk
from gaze_teach_ros.learning.policy_settings import ARM_VALUES, PolicyDescription
from gaze_teach_ros.learning.recipes import View
from gaze_teach_ros.learning.senses import Senses

if TYPE_CHECKING:
    from gaze_teach_ros.learning.runtime import Floats, Runtime

# For a phase, a camera and a frame's stamp: where gaze is, in shares of the width and the height.
GazeAt = Callable[[str, str, int], NDArray[np.float64]]

_OPEN, _CLOSING = 0.55, 0.45  # a demonstration's grasp is marked halfway


class Stage(NamedTuple):
    runtime: "Runtime"
    description: PolicyDescription


class Planner:
    """For one rollout. With two stages, the pick hands over to the place once it has grasped.

    A chunk lasts until `patience_s` after the next is due, so the arms stop if that never comes.
    """

    def __init__(
        self, stages: Sequence[Stage], senses: Senses, gaze_at: GazeAt, patience_s: float, seed: int
    ) -> None:
        self._stages, self._senses, self._gaze_at = list(stages), senses, gaze_at
        self._patience_s, self._rng = patience_s, np.random.default_rng(seed)
        self._due_ns = 0  # the newest observation of the next chunk
        self._seen: list[Floats] = []
        self._opened = np.zeros(len(self.description.sides), bool)

    @property
    def description(self) -> PolicyDescription:
        return self._stages[0].description

    def step(self) -> Chunk | None:
        """Call it often. Encoding each observation as it arrives shortens the last wait."""
        about, shape = self.description, self.description.preset.model
        period_ns = round(1e9 / shape.rate_hz)
        sensed_ns = min(self._senses.newest_ns(about.cameras, about.sides).values())
        if sensed_ns - self._due_ns > period_ns:  # the first chunk, or inference has fallen behind
            self._due_ns, self._seen = sensed_ns, []
        stamps_ns = [self._due_ns - n * period_ns for n in reversed(range(shape.observations))]
        for stamp_ns in stamps_ns[len(self._seen) :]:
            if stamp_ns > sensed_ns:
                return None
            self._seen.append(self._see(stamp_ns))
        states = np.array([self._senses.state(about.sides, ns) for ns in stamps_ns], np.float32)
        noise = self._rng.standard_normal((shape.horizon, states.shape[1]), np.float32)
        horizon = self._stages[0].runtime.plan(np.array(self._seen), states, noise)
        actions = horizon[shape.observations - 1 :].astype(np.float64)
        lasting = shape.actions + math.ceil(self._patience_s * shape.rate_hz) + 1
        chunk = Chunk(self._due_ns, period_ns, actions.take(range(lasting), 0, mode="clip"))
        self._due_ns, self._seen = self._due_ns + shape.actions * period_ns, []
        self._hand_over_after_a_grasp(actions[: shape.actions + 1, ARM_VALUES - 1 :: ARM_VALUES])
        return chunk

    def _see(self, stamp_ns: int) -> "Floats":
        about, images = self.description, []
        size_px, view = about.preset.model.image_px, View(about.recipe, about.preset)
        for camera in about.cameras:
            frame_ns, image = self._senses.image(camera, stamp_ns, size_px)
            gaze_px = None
            if about.recipe == "focus":
                gaze_px = self._gaze_at(about.phase, camera, frame_ns) * size_px - 0.5
            images.append(view.plain(image, gaze_px))
        return self._stages[0].runtime.see(np.array(images))

    def _hand_over_after_a_grasp(self, openings: NDArray[np.float64]) -> None:
        self._opened |= (openings > _OPEN).any(axis=0)
        if len(self._stages) > 1 and (self._opened & (openings[-1] < _CLOSING)).any():
            del self._stages[0]
