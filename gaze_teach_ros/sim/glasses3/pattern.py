"""A source whose every sample and frame says when it was captured, for checking stamps."""

from collections.abc import Iterator

import numpy as np

from gaze_teach_ros.devices.glasses3.gaze_objects import GazeObject
from gaze_teach_ros.gaze.samples import GazeSample, SceneFrame
from gaze_teach_ros.sim.clock import DeviceClock
from gaze_teach_ros.sim.glasses3.sources import ticks
from gaze_teach_ros.video import H264Encoder
from gaze_teach_ros.vision.jpeg import decode_reduced

_GAZE_HZ, _FPS = 50, 25


class PatternSource:
    """Gaze counts samples in its two coordinates. Video is one second of a bar that grows."""

    def __init__(self, size_px: tuple[int, int] = (400, 224)) -> None:
        self.size_px = width, height = size_px
        self.frame_stride = 1  # more than 1 slows the video, as lying still does
        self.eyes_seen = True
        encoder = H264Encoder(width, height, _FPS)
        self._second = []
        for number in range(_FPS):
            picture = np.random.default_rng(number).integers(0, 32, (height, width, 3), np.uint8)
            picture[:, : number * width // _FPS] += 200
            self._second.append(encoder.encode(picture))

    def gaze(self, clock: DeviceClock) -> Iterator[tuple[float, GazeObject]]:
        for t_s in ticks(clock, _GAZE_HZ):
            point = [part / 1000 for part in divmod(round(t_s * _GAZE_HZ), 1000)]
            yield t_s, {"gaze2d": point} if self.eyes_seen else {}

    def video(self, clock: DeviceClock) -> Iterator[tuple[float, bytes]]:
        for t_s in ticks(clock, _FPS):
            if (number := round(t_s * _FPS)) % self.frame_stride == 0:
                yield t_s, self._second[number % _FPS]

    def viewer_arrived(self, t_s: float) -> None:
        pass

    def gaze_error_ms(self, sample: GazeSample, clock: DeviceClock) -> float:
        high, low = (
            round(1000 * v / n) for v, n in zip((sample.x, sample.y), self.size_px, strict=True)
        )
        return (sample.stamp_ns - clock.host_ns((1000 * high + low) / _GAZE_HZ)) / 1e6

    def frame_error_ms(self, frame: SceneFrame, clock: DeviceClock) -> float:
        """Within half a second either way, as the video repeats."""
        decoded = decode_reduced(frame.jpeg, 200)
        assert decoded is not None
        phase_s = round(_FPS * float((decoded.bgr > 116).mean())) / _FPS
        true_s = round(clock.time_of_s(frame.stamp_ns) - phase_s) + phase_s
        return (frame.stamp_ns - clock.host_ns(true_s)) / 1e6
