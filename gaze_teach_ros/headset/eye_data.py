"""SRanipal's `EyeData_v2` record, which crosses the link as it is."""

import math
import struct
from dataclasses import dataclass

RECORD_BYTES = 240
HEAD = struct.Struct("<4xii")  # frame sequence, time in ms
EYE = struct.Struct("<Q8f")
EYE_OFFSETS = (16, 64, 112)  # left, right, combined
ORIGIN, DIRECTION, PUPIL = 1, 2, 4

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Eye:
    """`msg/EyeRay.msg` without ROS: +x left, +y up, +z forward."""

    validity: int
    origin_mm: Vector
    direction: Vector
    pupil_mm: float
    openness: float

    @property
    def is_tracked(self) -> bool:
        # A closed eye still has bits set, and a good one need not have them all.
        finite = math.isfinite(sum(self.origin_mm) + sum(self.direction))
        return bool(self.validity & DIRECTION) and finite and any(self.direction)

    @property
    def known_pupil_mm(self) -> float:
        return self.pupil_mm if self.validity & PUPIL and self.pupil_mm > 0 else math.nan


@dataclass(frozen=True)
class EyeData:
    frame_sequence: int
    time_ms: int  # a wrapping int32 of unknown origin
    left: Eye
    right: Eye
    combined: Eye

    @classmethod
    def parse(cls, record: bytes) -> "EyeData":
        if len(record) != RECORD_BYTES:
            raise ValueError("an eye record has the wrong size")
        left, right, combined = (
            Eye(values[0] & 0xFF, values[1:4], values[4:7], values[7], values[8])
            for values in (EYE.unpack_from(record, offset) for offset in EYE_OFFSETS)
        )
        frame_sequence, time_ms = HEAD.unpack_from(record)
        return cls(frame_sequence, time_ms, left, right, combined)

    @property
    def tracked_eyes(self) -> list[Eye]:
        """The combined eye, or else whichever of the two are tracked."""
        eyes = [self.combined] if self.combined.is_tracked else [self.left, self.right]
        return [eye for eye in eyes if eye.is_tracked]
