"""Learning an object's colour from one click."""

import cv2
import numpy as np

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.vision.appearance import Appearance, Colour
from gaze_teach_ros.vision.detect import colour_mask, to_hsv
from gaze_teach_ros.vision.jpeg import Image

_GREY_SATURATION = 0.2  # Below this, or in the dark, hue is noise.
_DARK_VALUE = 0.14
_MAX_IMAGE_SHARE = 0.2
_MIN_OWN_SHARE = 0.2  # Leaves room for a look-alike, or the other hand.


def teach_colour(image_bgr: Image, x_px: float, y_px: float) -> Appearance:
    """The colour of the object under a point, with room for shading and changes of light.

    Raises GazeTeachError if the point is outside the image or the colour does not stand out.
    """
    height, width = image_bgr.shape[:2]
    where = f"{x_px:g},{y_px:g}"
    if not (0 <= x_px < width and 0 <= y_px < height):
        raise GazeTeachError(
            f"The point {where} is outside the {width}x{height} image; "
            "give X,Y in pixels from its top left corner."
        )
    x, y = int(x_px), int(y_px)
    hsv = to_hsv(np.asarray(cv2.medianBlur(image_bgr, 3), dtype=np.uint8))
    # Grow a patch from the click alone, then fit the model to all of the patch.
    patch = _patch(colour_mask(hsv, _fit(hsv[y, x][None], widen=0.7)), x, y)
    colour = _fit(hsv[patch > 0], widen=1.0)

    mask = colour_mask(hsv, colour)
    matching, own = np.count_nonzero(mask), np.count_nonzero(_patch(mask | patch, x, y))
    if matching > _MAX_IMAGE_SHARE * mask.size or own < _MIN_OWN_SHARE * matching:
        raise GazeTeachError(
            f"The colour at {where} does not stand out: it covers {matching / mask.size:.1%} of "
            "the image; click a more vivid part of the object, or put a marker on it."
        )
    return Appearance(colour=colour)


def _patch(mask: Image, x: int, y: int) -> Image:
    """The part of a mask that is connected to a pixel."""
    labels = cv2.connectedComponents(mask)[1]
    return np.asarray(labels == labels[y, x], dtype=np.uint8)


def _fit(pixels_hsv: Image, widen: float) -> Colour:
    hue_rad = np.radians(2.0 * pixels_hsv[:, 0])
    (s_low, v_low), (saturation, value), (s_high, v_high) = np.percentile(
        pixels_hsv[:, 1:] / 255, [5, 50, 95], axis=0
    )
    if value < _DARK_VALUE:
        values = _limits(0, v_high + 0.08 * widen)
        return Colour(hue_deg=0, hue_tolerance_deg=180, saturation=(0, 1), value=values)
    if saturation < _GREY_SATURATION:
        return Colour(
            hue_deg=0,
            hue_tolerance_deg=180,
            saturation=_limits(0, s_high + 0.08 * widen),
            value=_limits(v_low - 0.12 * widen, v_high + 0.12 * widen),
        )
    mean_rad = np.angle(np.exp(1j * hue_rad).mean())
    spread_deg = np.degrees(np.percentile(np.abs(np.angle(np.exp(1j * (hue_rad - mean_rad)))), 95))
    return Colour(
        hue_deg=round(np.degrees(mean_rad)) % 360,
        hue_tolerance_deg=round(spread_deg + 10 * widen),
        saturation=_limits(min(s_low, saturation * (1 - 0.3 * widen)), s_high + 0.3 * widen),
        value=_limits(v_low * (1 - 0.5 * widen), 1),
    )


def _limits(low: float, high: float) -> tuple[float, float]:
    return round(max(float(low), 0.0), 2), round(min(float(high), 1.0), 2)
