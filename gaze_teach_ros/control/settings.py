"""The `arms` section of a rig file. Metres, with z up from the table top."""

import math
from typing import Any

from pydantic import Field, field_validator, model_validator

from gaze_teach_ros.control.arms import (
    FOLLOWER,
    GRIPPER_PRESETS,
    MAX_SPEED_RAD_S,
    SIDES,
    Grippers,
    Side,
)
from gaze_teach_ros.yaml_files import Settings

Six = tuple[float, float, float, float, float, float]
Three = tuple[float, float, float]


class Base(Settings):
    """Where a follower stands. With no yaw it reaches along +x."""

    position_m: Three
    yaw_rad: float = 0.0


class Safety(Settings):
    lower_rad: Six = Field(default=FOLLOWER.lower, validate_default=True)
    upper_rad: Six = Field(default=FOLLOWER.upper, validate_default=True)
    max_speed_rad_s: float = Field(default=MAX_SPEED_RAD_S, gt=0, le=MAX_SPEED_RAD_S)
    policy_speed_rad_s: float = Field(default=1.5, gt=0, le=MAX_SPEED_RAD_S)
    ramp_speed_rad_s: float = Field(default=0.8, gt=0, le=1.5)
    stale_s: float = Field(default=0.1, gt=0, le=0.5)
    stop_after_stale_s: float = Field(default=2.0, gt=0, le=10)
    max_tracking_error_rad: float = Field(default=0.35, gt=0, le=1.5)
    max_effort_ma: float = Field(default=2500, gt=0)
    strain_s: float = Field(default=0.5, gt=0, le=3)
    box_lower_m: Three = (-0.68, -0.45, 0.002)
    box_upper_m: Three = (0.68, 0.45, 0.8)
    wrist_height_m: float = Field(default=0.03, ge=0)
    clearance_m: float = Field(default=0.07, ge=0)

    @model_validator(mode="after")
    def _ranges_make_sense(self) -> "Safety":
        ranges = zip(FOLLOWER.lower, self.lower_rad, self.upper_rad, FOLLOWER.upper, strict=True)
        if not all(least - 1e-3 <= low < high <= most + 1e-3 for least, low, high, most in ranges):
            raise ValueError("lower_rad and upper_rad may only narrow the arm's own limits")
        if not all(a < b for a, b in zip(self.box_lower_m, self.box_upper_m, strict=True)):
            raise ValueError("box_lower_m must lie below box_upper_m on every axis")
        return self


class ArmSettings(Settings):
    sides: tuple[Side, ...] = Field(default=SIDES, min_length=1)
    grippers: Grippers = GRIPPER_PRESETS["aloha2"]
    left_base: Base = Base(position_m=(-0.469, 0, 0))
    right_base: Base = Base(position_m=(0.469, 0, 0), yaw_rad=math.pi)
    safety: Safety = Safety()

    @field_validator("sides", mode="before")
    @classmethod
    def _each_side_once(cls, given: Any) -> Any:
        names = [given] if isinstance(given, str) else given
        return sorted({str(name).lower() for name in names}) if isinstance(names, list) else names

    @field_validator("grippers", mode="before")
    @classmethod
    def _preset(cls, given: Any) -> Any:
        if isinstance(given, str) and given.lower() not in GRIPPER_PRESETS:
            raise ValueError(f"choose from {', '.join(GRIPPER_PRESETS)}, or give the four angles")
        return GRIPPER_PRESETS[given.lower()] if isinstance(given, str) else given

    def under_a_policy(self) -> "ArmSettings":
        """A policy that is lost may ask for any pose at once."""
        speed = min(self.safety.max_speed_rad_s, self.safety.policy_speed_rad_s)
        safety = self.safety.model_copy(update={"max_speed_rad_s": speed})
        return self.model_copy(update={"safety": safety})

    def base(self, side: Side) -> Base:
        return self.left_base if side == "left" else self.right_base
