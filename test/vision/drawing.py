"""Flat drawn scenes, whose points are known exactly and owe nothing to the simulator."""

import colorsys

import cv2
import numpy as np

from gaze_teach_ros.vision.appearance import Appearance, Colour

WIDTH, HEIGHT = 960, 540
FRAME_NS = 40_000_000
SKIN_DEG, YELLOW_DEG, GREEN_DEG, BLUE_DEG = 18, 55, 125, 220


def bgr(hue_deg, saturation=0.7, value=0.8):
    return tuple(round(255 * c) for c in colorsys.hsv_to_rgb(hue_deg / 360, saturation, value))[
        ::-1
    ]


def coloured(hue_deg, **fields):
    return Appearance(colour=Colour(hue_deg=hue_deg), **fields)


def table(width=WIDTH, height=HEIGHT):
    """Grey, with enough grain for optical flow."""
    grain = np.random.default_rng(0).integers(170, 220, (height // 16, width // 16), np.uint8)
    grey = cv2.resize(grain, (width, height), interpolation=cv2.INTER_CUBIC)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def _pixel(point):
    return tuple(round(float(c)) for c in point)


def disc(image, centre, hue_deg, radius_px=16):
    return cv2.circle(image, _pixel(centre), radius_px, bgr(hue_deg), -1)


def marker(image, centre, number, dictionary=cv2.aruco.DICT_4X4_50, side_px=36):
    code = cv2.aruco.generateImageMarker(
        cv2.aruco.getPredefinedDictionary(dictionary), number, side_px
    )
    patch = np.pad(code, 6, constant_values=255)
    x, y = np.subtract(_pixel(centre), len(patch) // 2)
    image[y : y + len(patch), x : x + len(patch)] = patch[..., None]
    return image


def hand(image, pinch, side, gap_px=44):
    """An arm from below whose thumb and finger end either side of `pinch`."""
    outward = np.array([1 if side == "right" else -1, 1])

    def limb(start, end, thickness_px):
        ends = (_pixel(pinch + outward * np.array(offset)) for offset in (start, end))
        cv2.line(image, *ends, bgr(SKIN_DEG, 0.5), thickness_px)

    half_px = (gap_px + 14) / 2 / np.sqrt(2)
    limb((60, 60), (200, 560), 50)
    for sign in (1, -1):
        limb((60, 60), (25 + 24 * sign, 25 - 24 * sign), 14)
        limb((25 + 24 * sign, 25 - 24 * sign), (sign * half_px, -sign * half_px), 14)
    return image


def jpeg(image):
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
