"""A whole clip with the camera's motion taken out.

`HeadMotion` adds up steps from frame to frame, which is quick but drifts, and a slow arm passes
for the table. Here each frame is matched with a key frame, against which whatever moves stands out.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.vision.jpeg import Image
from gaze_teach_ros.vision.shapes import Points, unknown

_CORNERS = 110
_MIN_CORNERS = 12
_RENEW_BELOW = 0.4  # Of the key frame's corners still in place.
_PATIENCE_FRAMES = 12  # How long something may fill the view before the key frame is given up.


@dataclass(frozen=True)
class Steady:
    """Maps between each frame and one still view. Paths have a row a frame, NaN where unknown."""

    to_still: NDArray[np.float64]  # Shape (frames, 3, 3).
    lost: NDArray[np.bool_]  # Frames that could not be matched.

    def still(self, path: Points) -> Points:
        return _each(self.to_still, path)

    def shown(self, still: Points) -> Points:
        """`still` is a path, or one point."""
        from_still = np.asarray(np.linalg.inv(self.to_still), dtype=np.float64)
        return _each(from_still, np.broadcast_to(still, (len(self.lost), 2)))

    def hold(self, sightings: Points) -> Points:
        """The path of a point at rest, from the frames in which it was seen."""
        return self.shown(bridged(self.still(sightings)))


def bridged(path: Points) -> Points:
    """With straight lines across its gaps, and its ends held."""
    frames = np.arange(len(path))
    if not (known := np.isfinite(path[:, 0])).any():
        return unknown(len(path))
    return np.column_stack([np.interp(frames, frames[known], axis[known]) for axis in path.T])


class Steadier:
    def __init__(self) -> None:
        self._to_still: list[NDArray[np.float64]] = []
        self._lost: list[bool] = []
        self._key: tuple[cv2.typing.MatLike, cv2.typing.MatLike] | None = None
        self._key_to_still = self._to_key = self._step = np.eye(3)

    def add(self, bgr: Image | None) -> None:
        """None stands for a damaged frame."""
        share = 0.0
        if bgr is not None:
            detail = _detail(bgr)
            share = self._match(detail)
            stuck = self._key is None or all(self._lost[-_PATIENCE_FRAMES:] or [False])
            if share < _RENEW_BELOW and (share or stuck):
                self._renew(detail)
        self._lost.append(not share and bool(self._lost))
        self._to_still.append(self._key_to_still @ self._to_key)

    def result(self, to_units: NDArray[np.float64]) -> Steady:
        """In the units that `to_units` turns the pictures' pixels into."""
        to_still = to_units @ np.reshape(self._to_still, (-1, 3, 3)) @ np.linalg.inv(to_units)
        return Steady(to_still, np.array(self._lost, dtype=bool))

    def _renew(self, detail: cv2.typing.MatLike) -> None:
        corners = cv2.goodFeaturesToTrack(
            detail, _CORNERS, 0.002, detail.shape[1] / 32, blockSize=5
        )
        if corners is not None and len(corners) >= _MIN_CORNERS:
            self._key = (detail, corners)
            self._key_to_still, self._to_key = self._key_to_still @ self._to_key, np.eye(3)

    def _match(self, detail: cv2.typing.MatLike) -> float:
        """Returns the share of the key frame's corners that agree; 0 if too few do."""
        if self._key is None:
            return 0.0
        key, corners = self._key
        guess, self._step = self._to_key @ self._step, np.eye(3)
        warped = cv2.warpPerspective(detail, guess, key.shape[::-1], borderValue=(128,))
        moved, status, error = cv2.calcOpticalFlowPyrLK(
            key,
            warped,
            corners,
            corners.copy(),
            winSize=(11, 11),
            maxLevel=3,
            criteria=(3, 8, 0.03),
        )
        found = (status.ravel() == 1) & (error.ravel() < 20)
        if found.sum() < _MIN_CORNERS:
            return 0.0
        rest, agree = cv2.findHomography(
            moved[found], corners[found], cv2.RANSAC, 1.5, maxIters=100
        )
        if rest is None or agree.sum() < _MIN_CORNERS or not 0.7 < np.linalg.det(rest) < 1.4:
            return 0.0
        to_key = rest @ guess
        # Only the shift is carried on: the rest of a step is mostly noise.
        centre = np.array([[key.shape[1] / 2, key.shape[0] / 2]])
        step = np.linalg.inv(self._to_key) @ to_key
        self._step[:2, 2] = (_each(step[None], centre) - centre)[0]
        self._to_key = to_key / to_key[2, 2]
        return float(agree.sum() / len(corners))


def _detail(bgr: Image) -> cv2.typing.MatLike:
    """What is left once shading is taken away, so that a change of light moves nothing."""
    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    return cv2.addWeighted(grey, 1.5, cv2.blur(grey, (25, 25)), -1.5, 128)


def _each(homographies: NDArray[np.float64], path: Points) -> Points:
    mapped = np.einsum("nij,nj->ni", homographies[..., :2], path) + homographies[..., 2]
    return np.asarray(mapped[:, :2] / mapped[:, 2:])
