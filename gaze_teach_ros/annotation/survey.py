"""One pass over a trial's video: the camera's motion, and all that looks like each thing.

Nothing is decided here, so that later frames can tell a thing from its look-alikes. Positions are
in image widths.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.annotation.clip import Clip
from gaze_teach_ros.gaze.metric import distance_px
from gaze_teach_ros.vision.appearance import Appearance
from gaze_teach_ros.vision.picture import Picture
from gaze_teach_ros.vision.shapes import Blob, Points, transform, unknown
from gaze_teach_ros.vision.steady import Steadier, Steady

SAME_THING = 0.03  # Two points this near are on one thing.
_SAME_PLACE = 0.012
_SAME_SIZE = 1.35
_MIN_SIGHTINGS = 3
_MAX_SEEDS = 600


@dataclass(frozen=True)
class Survey:
    times_s: NDArray[np.float64]
    steady: Steady
    blobs: dict[str, list[list[Blob]]]  # For each thing and frame, in the pixels of a `Picture`.
    width_px: int  # Of those pictures.
    to_widths: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.times_s)

    def still(self, frame: int, points_px: Points) -> Points:
        return transform(self.steady.to_still[frame] @ self.to_widths, points_px)


def survey(clip: Clip, things: Mapping[str, Appearance]) -> Survey:
    markers = {thing.marker for thing in things.values() if thing.marker is not None}
    blobs: dict[str, list[list[Blob]]] = {name: [] for name in things}
    steadier, width_px, to_widths = Steadier(), 1, np.eye(3)
    for frame in clip.span:
        picture = Picture.of(clip.jpeg(frame), markers)
        if picture is not None:
            picture = picture.evenly_lit()
            width_px = picture.bgr.shape[1]
            to_widths = np.diag([1, 1, clip.size_px[0]]) @ picture.to_full / clip.size_px[0]
        steadier.add(picture.bgr if picture else None)
        for name, thing in things.items():
            blobs[name].append(picture.blobs(thing) if picture else [])
    stamps_ns = clip.stamps_ns[clip.span]
    times_s = (stamps_ns - stamps_ns[:1]) / 1e9
    return Survey(times_s, steadier.result(to_widths), blobs, width_px, to_widths)


@dataclass(frozen=True)
class Sightings:
    """Blobs from any frames, with a place for each in the still view."""

    frames: NDArray[np.intp]
    places: Points
    areas: NDArray[np.float64]  # In square widths.
    blobs: list[Blob]

    @classmethod
    def of(cls, seen: Survey, found: list[tuple[int, Blob, Points]]) -> "Sightings":
        """From the frame of each, its blob and its point in that picture."""
        return cls(
            np.array([frame for frame, _, _ in found], dtype=np.intp),
            np.reshape([seen.still(frame, point) for frame, _, point in found], (-1, 2)),
            np.array([blob.area_px for _, blob, _ in found]) / seen.width_px**2,
            [blob for _, blob, _ in found],
        )

    @classmethod
    def centres(cls, seen: Survey, thing: str) -> "Sightings":
        frames = enumerate(seen.blobs[thing])
        return cls.of(seen, [(n, blob, blob.centre) for n, blobs in frames for blob in blobs])

    @property
    def place(self) -> Points:
        return np.asarray(np.median(self.places, axis=0))

    @property
    def area(self) -> float:
        return float(np.median(self.areas))

    def some(self, chosen: NDArray[np.intp]) -> "Sightings":
        blobs = [self.blobs[n] for n in chosen]
        return Sightings(self.frames[chosen], self.places[chosen], self.areas[chosen], blobs)

    def path(self, frames: int) -> Points:
        path = unknown(frames)
        path[self.frames] = self.places
        return path

    def at_rest(self, size_ratio: float = _SAME_SIZE) -> list["Sightings"]:
        """Those that share a place and a size, the most often seen first."""
        seeds = np.arange(0, len(self.frames), len(self.frames) // _MAX_SEEDS + 1)
        sizes = np.log(self.areas)
        alike = distance_px(self.places[seeds, None], self.places) < _SAME_PLACE
        alike &= np.abs(sizes[seeds, None] - sizes) < np.log(size_ratio)
        counts, groups = alike.sum(axis=1), []
        while counts.max(initial=0) >= _MIN_SIGHTINGS:
            members = np.flatnonzero(alike[counts.argmax()])
            groups.append(self.some(members))
            counts -= alike[:, members].sum(axis=1)
            alike[:, members] = False
        return groups
