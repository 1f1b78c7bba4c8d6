"""How a model is optimised. Imports no torch, so presets can be read without it."""

import math
from typing import Annotated

from pydantic import Field, model_validator

from gaze_teach_ros.yaml_files import Settings

_Fraction = Annotated[float, Field(ge=0, lt=1)]


class Schedule(Settings):
    """AdamW, with a linear warm-up and then a cosine. All of it shapes the result."""

    steps: int | None = Field(default=None, ge=1)  # if given, `epochs` is not used
    epochs: float | None = Field(default=None, gt=0)
    batch: int = Field(ge=1)  # over all processes
    learning_rate: float = Field(gt=0)
    floor_rate: float = Field(default=0.0, ge=0)  # where the warm-up starts and the cosine ends
    warmup_steps: int = Field(default=0, ge=0)
    warmup_share: _Fraction = 0.0  # of all steps; the longer warm-up of the two counts
    betas: tuple[_Fraction, _Fraction] = (0.9, 0.999)
    weight_decay: float = Field(default=0.0, ge=0)
    decay_vectors: bool = True  # whether biases and norms decay too
    muon: bool = False  # for matrices and kernels, in place of AdamW
    clip_norm: float | None = Field(default=None, gt=0)
    ema_power: float | None = Field(default=None, gt=0)  # none: no moving average of the weights
    ema_max: _Fraction = 0.9999
    seed: int = Field(default=0, ge=0, lt=2**32)
    validations: int = Field(default=10, ge=1)  # spread evenly, the last at the end
    validation_samples: int = Field(default=256, ge=1)

    @model_validator(mode="after")
    def _has_a_length(self) -> "Schedule":
        if self.steps is None and self.epochs is None:
            raise ValueError("give steps or epochs")
        return self

    def total_steps(self, samples: int) -> int:
        return self.steps or math.ceil((self.epochs or 0) * samples / self.batch)

    def rate_at(self, step: int, total_steps: int) -> float:
        """For the step that follows `step` finished ones."""
        warmup = max(self.warmup_steps, round(self.warmup_share * total_steps))
        if step < warmup:
            share = (step + 1) / warmup
        else:
            share = (1 + math.cos(math.pi * (step - warmup) / (total_steps - warmup))) / 2
        return self.floor_rate + share * (self.learning_rate - self.floor_rate)

    def ema_decay(self, step: int) -> float:
        """As in Diffusion Policy, the first two steps copy the weights."""
        return min(1 - math.pow(max(step, 1), -(self.ema_power or 0)), self.ema_max)
