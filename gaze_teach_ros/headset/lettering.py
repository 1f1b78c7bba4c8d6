"""Words for a wearer who sees nothing but the overlay."""

import textwrap
import unicodedata

import cv2
import numpy as np

from gaze_teach_ros.vision.jpeg import Image

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_COLUMNS = 30
_WIDTH_SHARE = 0.5  # the lenses blur what is far from the centre
_GROUND, _INK = (48, 48, 48), (255, 255, 255)


def notice(text: str, size_px: tuple[int, int]) -> Image:
    """It replaces the picture: a frozen one would pass for the live table."""
    image = np.full((size_px[1], size_px[0], 3), _GROUND, np.uint8)
    _write(image, text, 0.5)
    return image


def captioned(bgr: Image, text: str) -> Image:
    image = bgr.copy()
    _write(image, text, 0.15)
    return image


def _write(image: Image, text: str, height_share: float) -> None:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    lines = [line for part in plain.splitlines() for line in textwrap.wrap(part, _COLUMNS)]
    height, width = image.shape[:2]
    scale = _WIDTH_SHARE * width / cv2.getTextSize("n" * _COLUMNS, _FONT, 1.0, 2)[0][0]
    pitch_px, weight = round(42 * scale), max(round(2 * scale), 1)
    top = round(height_share * height - pitch_px * len(lines) / 2)
    for number, line in enumerate(lines, 1):
        line_px = cv2.getTextSize(line, _FONT, scale, weight)[0][0]
        left, bottom = (width - line_px) // 2, top + number * pitch_px
        cv2.rectangle(
            image, (left - 8, bottom - pitch_px), (left + line_px + 8, bottom), _GROUND, -1
        )
        origin = (left, bottom - pitch_px // 4)
        cv2.putText(image, line, origin, _FONT, scale, _INK, weight, cv2.LINE_AA)
