"""Resized frames on disk, in `cache/` beside the bags, so that a withdrawal removes them too.

A file is its frames as raw RGB, then their stamps, then a footer. Frames are read one at a time
and never mapped, so memory does not grow with the data. The folder can be deleted at any time.
"""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import replacing
from gaze_teach_ros.recording.reader import storage_files
from gaze_teach_ros.recording.trial_bag import TrialBag
from gaze_teach_ros.video import decode_jpeg
from gaze_teach_ros.vision.jpeg import Buffer, Image, decode_reduced

FOLDER = "cache"
Size = tuple[int, int]  # width, height

_VERSION = 1
_FOOTER = struct.Struct("<6q")  # frames, source width and height, then the bag's fingerprint


def resized_rgb(jpeg: Buffer, size_px: Size) -> Image | None:
    """What a model is given, in training and on the robot alike. None if the JPEG is damaged."""
    decoded = decode_reduced(jpeg, size_px[0])
    if decoded and decoded.bgr.shape[0] < size_px[1] and decoded.reduction > 1:
        decoded = decode_reduced(jpeg, -(-size_px[1] * decoded.bgr.shape[1] // len(decoded.bgr)))
    if decoded is None:
        return None
    bgr = cv2.resize(decoded.bgr, size_px, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8)


@dataclass(frozen=True, eq=False)
class Frames:
    """One topic of one bag, in order of capture. It holds no open file, so it can be pickled."""

    path: Path
    size_px: Size
    source_size_px: Size
    stamps_ns: NDArray[np.int64]
    slots: NDArray[np.intp]  # where each frame is in the file, which is in order of arrival

    def __len__(self) -> int:
        return len(self.stamps_ns)

    def read(self, frames: Iterable[int]) -> Image:
        """RGB, of shape (frames, height, width, 3)."""
        slots = self.slots[list(frames)].tolist()
        images = np.empty((len(slots), self.size_px[1], self.size_px[0], 3), np.uint8)
        with self.path.open("rb", buffering=0) as file:
            for image, slot in zip(images, slots, strict=True):
                file.seek(slot * image.nbytes)
                if file.readinto(image.data) != image.nbytes:
                    raise GazeTeachError(f"{self.path} was cut short: delete it, and run again")
        return images

    def within(self, from_ns: int, until_ns: int) -> range:
        return range(*np.searchsorted(self.stamps_ns, [from_ns, until_ns]).tolist())


def nearest(stamps_ns: NDArray[np.int64], wanted_ns: ArrayLike) -> NDArray[np.intp]:
    """The index of the closest of the sorted `stamps_ns` to each wanted time."""
    return np.asarray(np.searchsorted(stamps_ns[:-1] + np.diff(stamps_ns) // 2, wanted_ns))


def cache_path(bag: Path, name: str) -> Path:
    bag = bag.absolute()
    return bag.parent / FOLDER / bag.name / name


def fingerprint(bag: Path) -> tuple[int, int, int]:
    """Changes when the bag does, as after `gaze-teach recover`, or when our format does."""
    states = [path.stat() for path in storage_files(bag)]
    return _VERSION, sum(s.st_size for s in states), max(s.st_mtime_ns for s in states)


def source_size_px(bag: Path, topic: str) -> Size:
    for _, jpeg in TrialBag(bag).pictures(topic):
        if (image := decode_jpeg(jpeg)) is not None:
            return image.shape[1], image.shape[0]
    raise GazeTeachError(f"{bag} has no picture on {topic}: leave it out, or choose another camera")


def cached_frames(bag: Path, topic: str, size_px: Size) -> Frames:
    """Every whole frame of `topic`, stretched to `size_px`. The first call decodes them."""
    name = topic.removesuffix("/image/compressed").strip("/").replace("/", "-")
    path = cache_path(bag, f"{name}-{size_px[0]}x{size_px[1]}.frames")
    if (frames := _open(path, size_px, fingerprint(bag))) is None:
        write_cache(path, _content(bag, topic, size_px))
        frames = _open(path, size_px, fingerprint(bag))
    if not frames:
        raise GazeTeachError(f"{bag} has no whole picture on {topic}, or is still being written")
    return frames


def write_cache(path: Path, parts: Iterable[bytes]) -> None:
    """Whole or not at all, even if several processes write it at once."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial, partial.open("wb") as file:
            file.writelines(parts)
    except OSError as error:
        raise GazeTeachError(
            f"cannot write {path}: {error.strerror}. Training keeps its cache beside the bags: "
            "free some space, or copy them to where you can write"
        ) from None


def _content(bag: Path, topic: str, size_px: Size) -> Iterator[bytes]:
    footer = (*source_size_px(bag, topic), *fingerprint(bag))
    stamps_ns: dict[int, None] = {}
    for stamp_ns, jpeg in TrialBag(bag).pictures(topic):
        if stamp_ns not in stamps_ns and (image := resized_rgb(jpeg, size_px)) is not None:
            stamps_ns[stamp_ns] = None
            yield image.tobytes()
    yield np.array(list(stamps_ns), "<i8").tobytes()
    yield _FOOTER.pack(len(stamps_ns), *footer)


def _open(path: Path, size_px: Size, wanted: tuple[int, ...]) -> Frames | None:
    """None if the file is absent, stale or damaged."""
    if not path.is_file() or (length := path.stat().st_size - _FOOTER.size) < 0:
        return None
    frame_bytes = 3 * size_px[0] * size_px[1]
    with path.open("rb") as file:
        file.seek(length)
        count, width_px, height_px, *made_from = _FOOTER.unpack(file.read())
        if tuple(made_from) != wanted or length != count * (frame_bytes + 8):
            return None
        file.seek(count * frame_bytes)
        stamps_ns = np.frombuffer(file.read(8 * count), "<i8")
    slots = np.argsort(stamps_ns)
    return Frames(path, size_px, (width_px, height_px), stamps_ns[slots], slots)
