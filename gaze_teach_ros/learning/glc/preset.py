"""GLC's settings. Imports no torch."""

import math
from typing import Annotated

from pydantic import Field, model_validator

from gaze_teach_ros.learning.presets import read_preset
from gaze_teach_ros.learning.schedule import Schedule
from gaze_teach_ros.yaml_files import Settings

CELL_PX = 4  # of the input, for each cell of a heat map

_Count = Annotated[int, Field(ge=1, le=32)]


class Network(Settings):
    """The defaults are the published model."""

    frames: int = Field(default=8, ge=2, le=64, multiple_of=2)
    size_px: int = Field(default=256, ge=32, le=1024, multiple_of=32)
    width: int = Field(default=96, ge=4, le=512, multiple_of=4)
    depths: tuple[_Count, _Count, _Count, _Count] = (1, 2, 11, 2)  # blocks in each stage
    key_strides: tuple[_Count, _Count, _Count, _Count] = (8, 4, 2, 1)
    drop_path: float = Field(default=0.2, ge=0, lt=0.5)  # the correlation block has twice this
    label_cells: int = Field(default=19, ge=3)  # the side of a label's Gaussian
    whole_frame: bool = False  # squeeze a frame into the square, or take its central square

    @property
    def cells(self) -> int:
        return self.size_px // CELL_PX


class Jitter(Settings):
    """How the view of a training clip varies. It is also mirrored half the time."""

    zoom: tuple[float, float] = (1.0, 1.25)
    stretch: float = Field(default=1.0, ge=1, le=4)  # the most that its shape changes, as a factor
    shift: float = Field(default=0.0, ge=0, le=0.5)  # how far it may leave the frame, as a share
    turn_deg: float = Field(default=0.0, ge=0, le=180)
    light: float = Field(default=0.0, ge=0, lt=1)  # the most that brightness changes, as a share
    erasures: int = Field(default=0, ge=0, le=100)  # the most patches that noise covers

    @model_validator(mode="after")
    def _zoom_is_a_range(self) -> "Jitter":
        if not 0.1 <= self.zoom[0] <= self.zoom[1] <= 8:
            raise ValueError("zoom must be the least and the most, between 0.1 and 8")
        return self


class Sampling(Settings):
    """The paper's Eq. 3."""

    ratio: float = Field(default=0.8, gt=0, le=1)  # of a phase, which a clip spans
    frame_rate_hz: float | None = Field(default=None, gt=0)  # none: as measured
    # Fixed ones, by phase and device.
    rates: dict[str, dict[str, Annotated[int, Field(ge=1)]]] = Field(default_factory=dict)

    def rate(self, length_s: float, measured_hz: float, frames: int) -> int:
        """Rounded half up."""
        exact = length_s * (self.frame_rate_hz or measured_hz) * self.ratio / frames
        return max(1, math.floor(exact + 0.5))


class Preset(Settings):
    network: Network = Network()
    jitter: Jitter = Jitter()
    sampling: Sampling = Sampling()
    schedule: Schedule
    reverse_kl: bool = True  # as published; false is KL(label || prediction)
    needs_pretraining: bool = False


def load_preset(source: str, **schedule: int | None) -> Preset:
    return read_preset(Preset, "gaze_model", source, **schedule)
