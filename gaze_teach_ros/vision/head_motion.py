"""How the still parts of the scene move between frames as the head turns."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.vision.jpeg import Image
from gaze_teach_ros.vision.shapes import Blob

_CORNERS = 48
_MIN_CORNERS = 10
_HALF = np.array([[0.5, 0.0, -0.25], [0.0, 0.5, -0.25], [0.0, 0.0, 1.0]])
_TWICE = np.linalg.inv(_HALF)


class HeadMotion:
    """Sparse optical flow at half size, fitted with a homography, as most of a table is flat."""

    def __init__(self) -> None:
        self._previous: tuple[cv2.typing.MatLike, cv2.typing.MatLike] | None = None

    def update(self, bgr: Image, moving: Sequence[Blob]) -> NDArray[np.float64]:
        """The homography from the last frame to this one; the identity if it cannot be told."""
        grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
        grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        step = self._step(grey)
        still = np.full(grey.shape, 255, dtype=np.uint8)
        for blob in moving:
            hull = cv2.convexHull(blob.outline // 2)
            cv2.fillConvexPoly(still, hull, (0,))
            cv2.polylines(still, [hull], True, (0,), 9)
        corners = cv2.goodFeaturesToTrack(grey, _CORNERS, 0.002, grey.shape[1] / 24, mask=still)
        enough = corners is not None and len(corners) >= _MIN_CORNERS
        self._previous = (grey, corners) if enough else None
        return np.eye(3) if step is None else _TWICE @ step @ _HALF

    def _step(self, grey: cv2.typing.MatLike) -> NDArray[np.float64] | None:
        if self._previous is None:
            return None
        before, corners = self._previous
        moved, status, _ = cv2.calcOpticalFlowPyrLK(
            before, grey, corners, corners.copy(), winSize=(9, 9), maxLevel=2
        )
        tracked = status.ravel() == 1
        if tracked.sum() < _MIN_CORNERS:
            return None
        step, inliers = cv2.findHomography(
            corners[tracked], moved[tracked], cv2.RANSAC, 0.5, maxIters=40
        )
        if step is None or np.count_nonzero(inliers) < _MIN_CORNERS:
            return None
        return np.asarray(step, dtype=np.float64)
