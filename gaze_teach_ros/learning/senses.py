"""The last few seconds of a rig's cameras, joints and predicted gaze, by capture time."""

import bisect
import functools
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.control.arms import Side
from gaze_teach_ros.control.chunks import Values
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.cache import Size, nearest, resized_rgb
from gaze_teach_ros.learning.joints import Stream
from gaze_teach_ros.video import decode_jpeg
from gaze_teach_ros.vision.jpeg import Buffer, Image

Item = TypeVar("Item")
Frame = Callable[[], Buffer]  # gives the JPEG, so that a simulator need draw only those in use

_KEPT_NS = 8 * 10**9  # more than a gaze model's clip spans
_ASPECT_TOLERANCE = 0.02


class Recent(Generic[Item]):
    """One thread may add while others read."""

    def __init__(self) -> None:
        self._stamps_ns: list[int] = []
        self._items: list[Item] = []
        self._lock = threading.Lock()

    @property
    def newest_ns(self) -> int:
        """0 while it is empty."""
        with self._lock:
            return self._stamps_ns[-1] if self._stamps_ns else 0

    def add(self, stamp_ns: int, item: Item) -> None:
        with self._lock:
            if stamp_ns < max(self._stamps_ns[-1:], default=0) - 10**9:  # the clock was set back
                self._stamps_ns, self._items = [], []
            place = bisect.bisect(self._stamps_ns, stamp_ns)
            self._stamps_ns.insert(place, stamp_ns)
            self._items.insert(place, item)
            old = bisect.bisect(self._stamps_ns, stamp_ns - _KEPT_NS)
            del self._stamps_ns[:old], self._items[:old]

    def around(self, stamp_ns: int) -> tuple[NDArray[np.int64], list[Item]]:
        """The neighbours on either side, or the one that there is."""
        with self._lock:
            after = bisect.bisect(self._stamps_ns, stamp_ns)
            both = slice(max(after - 1, 0), after + 1)
            return np.array(self._stamps_ns[both], np.int64), self._items[both]

    def nearest(self, stamp_ns: int) -> tuple[int, Item]:
        stamps_ns, items = self.around(stamp_ns)
        closest = int(nearest(stamps_ns, stamp_ns))
        return int(stamps_ns[closest]), items[closest]


class Senses:
    """Pairs as training does: joints are interpolated, and a camera gives its nearest frame."""

    def __init__(self) -> None:
        self.frames: defaultdict[str, Recent[Frame]] = defaultdict(Recent)
        self.arms: defaultdict[Side, Recent[Values]] = defaultdict(Recent)
        self._fitting: set[tuple[str, Size]] = set()

    def add_jpeg(self, camera: str, stamp_ns: int, jpeg: bytes) -> None:
        self.frames[camera].add(stamp_ns, functools.partial(bytes, jpeg))

    def newest_ns(self, cameras: Sequence[str], sides: Sequence[Side]) -> dict[str, int]:
        """By what people call each stream."""
        newest_ns = {f"the camera {name}": self.frames[name].newest_ns for name in cameras}
        return newest_ns | {f"the {side} arm": self.arms[side].newest_ns for side in sides}

    def misfit(self, cameras: Sequence[str], trained_px: Sequence[Size]) -> str:
        """Another size will do, but a picture of another shape shows another scene."""
        for name, (width, height) in set(zip(cameras, trained_px, strict=True)) - self._fitting:
            frames = self.frames[name]
            if (image := decode_jpeg(bytes(frames.nearest(frames.newest_ns)[1]()))) is None:
                return f"the camera {name} sent a damaged picture"
            down, across = image.shape[:2]
            if abs(across * height / (down * width) - 1) > _ASPECT_TOLERANCE:
                return f"{name} gives {across}x{down}, and the policy learnt from {width}x{height}"
            self._fitting.add((name, (width, height)))
        return ""

    def image(self, camera: str, stamp_ns: int, size_px: Size) -> tuple[int, Image]:
        """The nearest frame's own stamp, and its picture."""
        frame_ns, frame = self.frames[camera].nearest(stamp_ns)
        if (image := resized_rgb(frame(), size_px)) is None:
            raise GazeTeachError(f"the camera {camera} sent a damaged picture")
        return frame_ns, image

    def state(self, sides: Sequence[Side], stamp_ns: int) -> Values:
        pairs = (self.arms[side].around(stamp_ns) for side in sides)
        wanted_ns = np.array([stamp_ns])
        return np.hstack([Stream(ns, np.array(rows)).at(wanted_ns)[0] for ns, rows in pairs])
