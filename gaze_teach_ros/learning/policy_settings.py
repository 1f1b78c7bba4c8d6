"""All that defines a policy and its training. Imports no torch."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field, PositiveInt, model_validator

from gaze_teach_ros.control.arms import GripperRange, Side
from gaze_teach_ros.learning.attempts import Phase
from gaze_teach_ros.learning.augment import Fovea
from gaze_teach_ros.learning.pixmix import PixMixSettings
from gaze_teach_ros.learning.presets import read_preset
from gaze_teach_ros.learning.schedule import Schedule
from gaze_teach_ros.yaml_files import Settings

Recipe = Literal["baseline", "gaze", "oracle", "pixmix", "centre", "focus"]
RECIPES: tuple[Recipe, ...] = get_args(Recipe)
ARM_VALUES = 7  # six angles in radians, then the gripper's opening from 0 to 1

_Pixels = Annotated[int, Field(ge=16, le=2048)]


class Architecture(Settings):
    """The defaults are the paper's Table 8, completed from Diffusion Policy's own settings."""

    image_px: tuple[_Pixels, _Pixels] = (320, 240)  # width, height
    crop_px: tuple[_Pixels, _Pixels] = (288, 216)
    rate_hz: float = Field(default=10.0, gt=0, le=100)
    observations: PositiveInt = 2
    horizon: PositiveInt = 16
    actions: PositiveInt = 8
    encoder: Literal["resnet", "plain"] = "resnet"
    encoder_widths: tuple[Annotated[int, Field(gt=0, multiple_of=16)], ...] = Field(
        default=(64, 128, 256, 512), min_length=1
    )
    encoder_blocks: PositiveInt = 2  # at each width of a ResNet; after the last of a plain one
    keypoints: PositiveInt = 32
    unet_widths: tuple[Annotated[int, Field(gt=0, multiple_of=8)], ...] = Field(
        default=(256, 512, 1024), min_length=1
    )
    kernel: PositiveInt = 5
    level_code: int = Field(default=128, ge=4, multiple_of=2)
    noise_levels: PositiveInt = 100
    lowest_level: int = Field(default=0, ge=0)  # lower ones are neither learnt nor sampled
    sampling_steps: PositiveInt = 8
    predicts: Literal["noise", "action"] = "noise"
    loss: Literal["squared", "absolute"] = "squared"

    @model_validator(mode="after")
    def _parts_fit(self) -> "Architecture":
        if any(crop > whole for crop, whole in zip(self.crop_px, self.image_px, strict=True)):
            raise ValueError("crop_px must fit inside image_px")
        if self.horizon % (multiple := 2 ** (len(self.unet_widths) - 1)):
            raise ValueError(f"with these unet_widths, horizon must be a multiple of {multiple}")
        if self.observations - 1 + self.actions > self.horizon:
            raise ValueError("horizon must be at least observations - 1 + actions")
        if self.sampling_steps > self.noise_levels - self.lowest_level:
            raise ValueError("sampling_steps must not exceed noise_levels - lowest_level")
        if self.kernel % 2 == 0:
            raise ValueError("kernel must be odd")
        return self


class Augmentation(Settings):
    fovea: Fovea = Fovea()
    pixmix: PixMixSettings = PixMixSettings()
    pictures: PositiveInt = 500  # fractals to generate, or files of a folder to keep in memory
    focus: Fovea = Fovea(sigma_px=30)  # beyond this, the `focus` recipe fades to grey
    focus_jitter_px: float = Field(default=4.0, ge=0)  # live gaze is rougher than the labels
    state_noise: float = Field(default=0.0, ge=0)  # in half ranges; it makes a policy use its eyes


class Windows(Settings):
    run_on_s: float = Field(default=2.0, ge=0)  # a pick includes the lift, a place the retreat
    starts_per_step: PositiveInt = 1  # more uses the frames between the policy's steps too
    min_range: float = Field(default=0.2, gt=0)  # normalisation stretches no smaller range further
    held_out_share: float = Field(default=0.1, ge=0, lt=1)


class PolicyPreset(Settings):
    model: Architecture = Architecture()
    augmentation: Augmentation = Augmentation()
    data: Windows = Windows()
    schedule: Schedule
    bfloat16: bool = True  # in training, on a CPU that has it; a GPU always uses 16 bits


class PolicyDescription(Settings):
    """A checkpoint's own account of what it must be fed, and of how it was made."""

    preset: PolicyPreset
    cameras: tuple[str, ...] = Field(min_length=1)
    sides: tuple[Side, ...] = Field(min_length=1)  # ARM_VALUES each, in states and actions alike
    gripper: GripperRange  # the follower's
    camera_px: tuple[tuple[PositiveInt, PositiveInt], ...]  # each camera's own width and height
    phase: Phase
    task: str = ""  # TARGET,DESTINATION, if the demonstrations say
    phase_s: float = Field(gt=0)  # its mean length in them
    start: tuple[float, ...]  # their mean first state
    recipe: Recipe
    gaze_models: tuple[str, ...] = ()  # that made its labels
    mixing_pictures: str = ""
    held_out: tuple[str, ...] = ()  # episodes, as PARTICIPANT/BAG
    simulated: bool = False

    @property
    def hand(self) -> Side:
        """The arm that holds the object when a place starts."""
        openings = self.start[ARM_VALUES - 1 :: ARM_VALUES]
        return min(zip(openings, self.sides, strict=True))[1]


def load_policy_preset(source: str, **schedule: Any) -> PolicyPreset:
    return read_preset(PolicyPreset, "policy", source, **schedule)
