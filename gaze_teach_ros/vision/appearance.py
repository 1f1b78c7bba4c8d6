"""What an object looks like, as a lab writes it in YAML."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

Fraction = Annotated[float, Field(ge=0.0, le=1.0)]
Side = Literal["left", "right"]
PointKind = Literal["centre", "handle", "opening", "fingertips"]

_MARKER_COUNTS = {
    **{f"{n}x{n}_{count}": count for n in (4, 5, 6, 7) for count in (50, 100, 250, 1000)},
    "aruco_original": 1024,
    "apriltag_36h11": 587,
}


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Colour(_Frozen):
    """A box in hue, saturation and value. A tolerance of 180 takes any hue (black, white)."""

    hue_deg: float = Field(ge=0.0, le=360.0)
    hue_tolerance_deg: float = Field(default=15.0, gt=0.0, le=180.0)
    saturation: tuple[Fraction, Fraction] = (0.3, 1.0)
    value: tuple[Fraction, Fraction] = (0.15, 1.0)

    @field_validator("saturation", "value")
    @classmethod
    def _ascending(cls, limits: tuple[float, float]) -> tuple[float, float]:
        if limits[0] >= limits[1]:
            raise ValueError("write the range as [lowest, highest]")
        return limits


class Marker(_Frozen):
    """An ArUco marker. `marker: 7` is short for `marker: {id: 7}`."""

    id: int = Field(ge=0)
    dictionary: str = "4x4_50"

    @model_validator(mode="before")
    @classmethod
    def _from_bare_id(cls, given: object) -> object:
        return {"id": given} if isinstance(given, int | str) else given

    @model_validator(mode="after")
    def _in_dictionary(self) -> "Marker":
        count = _MARKER_COUNTS.get(self.dictionary)
        if count is None:
            raise ValueError(
                f"unknown dictionary {self.dictionary!r}; use one of {', '.join(_MARKER_COUNTS)}"
            )
        if self.id >= count:
            raise ValueError(f"dictionary {self.dictionary} has ids 0 to {count - 1}")
        return self


class Appearance(_Frozen):
    """How to find one object: by its colour or by a marker on it.

    `side` tells two look-alike objects apart, as the wearer sees them. `point` says which point
    of a coloured shape stands for the object: its centre, the middle of a utensil's handle, the
    opening of an upright container, or midway between a gripper's two taped fingertips.
    """

    colour: Colour | None = None
    marker: Marker | None = None
    side: Side | None = None
    point: PointKind = "centre"

    @model_validator(mode="after")
    def _one_method(self) -> "Appearance":
        if (self.colour is None) == (self.marker is None):
            raise ValueError("give either colour or marker")
        return self

    def with_colour_of(self, taught: "Appearance") -> "Appearance":
        """This object in a newly taught colour, keeping its `side` and `point`."""
        return Appearance(colour=taught.colour, side=self.side, point=self.point)
