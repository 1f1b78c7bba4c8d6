"""The printed targets: the marker on the desk, and the sheet that is held up for a gaze check."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.gaze.targets import DESK, SHEET, Page
from gaze_teach_ros.sim.wearer.geometry import Array, Pose
from gaze_teach_ros.sim.wearer.world import geom

DESK_MARKER = np.array([0.0, 0.085, 0.002])
_SHEET_AHEAD_M = 0.4
_CELLS = 6


@dataclass(frozen=True)
class HeldSheet:
    """It stays where it was first held, square on to the camera."""

    camera: Pose
    from_s: float
    until_s: float = np.inf

    def point(self, x_mm: float, y_mm: float) -> Array:
        width_mm, height_mm = SHEET.size_mm
        right_m, up_m = (x_mm - width_mm / 2) / 1000, (height_mm / 2 - y_mm) / 1000
        return self.camera.to_world([right_m, _SHEET_AHEAD_M, up_m])

    def paint(self, rgb: NDArray[np.uint8], camera: Pose) -> None:
        """Nothing comes between it and the camera, so it needs no place in the 3-D scene."""
        page, (height, width) = _printed(SHEET), rgb.shape[:2]
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        seen = np.array([camera.project(self.point(*mm)) for mm in corners * SHEET.size_mm])
        # OpenCV counts from a pixel's centre.
        on_page = corners * page.shape[1::-1] - 0.5
        in_picture = width * seen + (width / 2 - 0.5, height / 2 - 0.5)
        warp = cv2.getPerspectiveTransform(on_page.astype("f4"), in_picture.astype("f4"))
        cv2.warpPerspective(page, warp, (width, height), rgb, borderMode=cv2.BORDER_TRANSPARENT)


def desk_marker_mjcf() -> str:
    (target,) = DESK.targets
    (x_m, y_m, z_m), cell_m = DESK_MARKER, DESK.side_mm / _CELLS / 1000
    paper = geom("box", (*np.divide(DESK.size_mm, 2000), 0.0005), (x_m, y_m, 0.0005), (1, 1, 1))
    cells = [
        geom(
            "box",
            (cell_m / 2, cell_m / 2, 0.0002),
            (x_m + (column - 2.5) * cell_m, y_m - (row - 2.5) * cell_m, z_m - 0.0004),
            (0.03, 0.03, 0.03),
        )
        for row, column in np.argwhere(target.pattern(_CELLS) == 0)
    ]
    dot = geom("cylinder", (0.4 * cell_m, 0.0002), (x_m, y_m, z_m), (1, 0, 0.08))
    return f"<worldbody>{paper}{''.join(cells)}{dot}</worldbody>"


@functools.cache
def _printed(page: Page) -> NDArray[np.uint8]:
    return np.ascontiguousarray(page.draw(px_per_mm=2)[..., ::-1])
