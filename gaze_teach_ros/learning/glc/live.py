"""Gaze on a camera's newest frames."""

import functools

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.learning.cache import Size
from gaze_teach_ros.learning.glc.clips import Pace
from gaze_teach_ros.learning.glc.predictor import GazePredictor, Prediction
from gaze_teach_ros.learning.glc.view import to_source
from gaze_teach_ros.learning.policy_settings import PolicyDescription
from gaze_teach_ros.learning.senses import Senses
from gaze_teach_ros.vision.jpeg import Image

_CAMERA_HZ = 25.0  # it only rounds Eq. 3's sampling rate


class LiveGaze:
    """Its clips end now, and span as long as those that labelled the policy's demonstrations."""

    def __init__(self, predictor: GazePredictor, policy: PolicyDescription, senses: Senses) -> None:
        self._predictor, self._senses = predictor, senses
        self._camera_px = dict(zip(policy.cameras, policy.camera_px, strict=True))
        frames = predictor.description.network.frames
        sampling = predictor.description.sampling.model_copy(update={"frame_rate_hz": None})
        pace = Pace(policy.phase_s, _CAMERA_HZ, sampling.rate(policy.phase_s, _CAMERA_HZ, frames))
        self._ages_ns = np.linspace(pace.window_s(frames) * 1e9, 0, frames).astype(int).tolist()
        self._image = functools.lru_cache(8 * frames)(self._decode)

    def predict(self, camera: str, stamp_ns: int) -> Prediction:
        """For the frame of that stamp. The point is in shares of its width and height."""
        frames, source_px = self._senses.frames[camera], self._camera_px[camera]
        clip = [self._image(camera, frames.nearest(stamp_ns - ns)[0]) for ns in self._ages_ns]
        found = self._predictor.predict(np.array(clip)[None], source_px)
        return Prediction(_shares(found.points_px[0, -1], source_px), found.heat_maps[0, -1])

    def view(self, camera: str) -> NDArray[np.float64]:
        """The left, top, right and bottom of the heat map, in the same shares."""
        network, source_px = self._predictor.description.network, self._camera_px[camera]
        corners_px = to_source(np.array([[0.0, 0.0], [1.0, 1.0]]), network, source_px)
        return _shares(corners_px, source_px).ravel()

    def _decode(self, camera: str, frame_ns: int) -> Image:
        size_px = self._predictor.frame_size_px(self._camera_px[camera])
        return self._senses.image(camera, frame_ns, size_px)[1]


def _shares(points_px: NDArray[np.float64], size_px: Size) -> NDArray[np.float64]:
    return np.asarray((points_px + 0.5) / size_px)
