"""An episode as the exporters take it: its tables, and its pictures at full size."""

from dataclasses import dataclass

from gaze_teach_ros.annotation.clip import Clip
from gaze_teach_ros.control.arms import Side
from gaze_teach_ros.learning.cache import nearest, resized_rgb
from gaze_teach_ros.learning.episodes import Episode
from gaze_teach_ros.vision.jpeg import Image, decode_reduced


class Video:
    """A camera's frames, less the damaged ones."""

    def __init__(self, clip: Clip) -> None:
        self._clip, self.size_px = clip, clip.size_px
        self._whole = [n for n, (_, jpeg) in enumerate(clip) if decode_reduced(jpeg, 1)]
        self.stamps_ns = clip.stamps_ns[self._whole]

    def during(self, episode: Episode) -> list[int]:
        """The nearest frame to each step."""
        return [self._whole[number] for number in nearest(self.stamps_ns, episode.stamps_ns)]

    def rgb(self, frame: int) -> Image:
        image = resized_rgb(self._clip.jpeg(frame), self.size_px)
        assert image is not None
        return image


@dataclass(frozen=True)
class Exported:
    episode: Episode
    sides: tuple[Side, ...]
    rate_hz: int
    videos: dict[str, Video]
