"""How a camera's frame becomes the square that the model sees, and how points come back."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.learning.cache import Size
from gaze_teach_ros.learning.glc.preset import Jitter, Network
from gaze_teach_ros.vision.jpeg import Image
from gaze_teach_ros.vision.shapes import Points

_GREY = (115, 115, 115)  # zero, once normalised


def frame_size_px(network: Network, source_px: Size, zoom: float = 1.0) -> Size:
    """What to resize a camera's frames to, so that the view has the model's size at that zoom."""
    width_px, height_px = network.size_px * max(zoom, 1.0) / _extent(network, source_px)
    return round(width_px), round(height_px)


def plain_view(frames: Image, network: Network) -> Image:
    """Of frames that have `frame_size_px`."""
    side = network.size_px
    top, left = ((length - side) // 2 for length in frames.shape[-3:-1])
    return frames[..., top : top + side, left : left + side, :]


def to_source(points: Points, network: Network, source_px: Size) -> Points:
    """From shares of the plain view to the camera's pixels."""
    scale, corner = _placing(network, source_px)
    return np.asarray(points * scale + corner)


def from_source(points_px: Points, network: Network, source_px: Size) -> Points:
    scale, corner = _placing(network, source_px)
    return np.asarray((points_px - corner) / scale)


def jittered_view(
    frames: Image, shares: Points, network: Network, jitter: Jitter, rng: np.random.Generator
) -> tuple[Image, Points]:
    """One random view of all the frames. `shares` are of a frame, and come back as of the view."""
    size_px, side = np.array(frames.shape[2:0:-1]), network.size_px
    squeeze = jitter.stretch ** (rng.uniform(-0.5, 0.5) * np.array([1, -1]))
    extent = _extent(network, (size_px[0], size_px[1])) * squeeze / rng.uniform(*jitter.zoom)
    slack = np.abs(1 - extent) / 2 + jitter.shift * extent
    centre = 0.5 + rng.uniform(-slack, slack)
    turn_rad = math.radians(rng.uniform(-jitter.turn_deg, jitter.turn_deg))
    cosine, sine = math.cos(turn_rad), math.sin(turn_rad)
    mirror = np.array([rng.choice([-1, 1]), 1])
    linear = np.array([[cosine, -sine], [sine, cosine]]) * mirror / extent
    offset = 0.5 - linear @ centre

    # OpenCV counts from the middle of the first pixel.
    in_pixels = side * linear / size_px
    warp = np.column_stack([in_pixels, side * offset + in_pixels.sum(1) / 2 - 0.5])
    views = np.stack([cv2.warpAffine(f, warp, (side, side), borderValue=_GREY) for f in frames])
    if jitter.light:
        gain = 1 + rng.uniform(-jitter.light, jitter.light)
        views = cv2.convertScaleAbs(views.reshape(-1, side, 3), alpha=gain).reshape(views.shape)
    for _ in range(rng.integers(jitter.erasures + 1)):
        width, height = rng.integers(side // 16, side // 6 + 1, 2).tolist()
        left, top = rng.integers(side - np.array([width, height]) + 1)
        noise = cv2.resize(rng.integers(256, size=(2, 2, 3), dtype=np.uint8), (width, height))
        views[:, top : top + height, left : left + width] = noise
    on_frame = ((shares >= 0) & (shares < 1)).all(-1, keepdims=True)
    return views.astype(np.uint8, copy=False), np.where(
        on_frame, shares @ linear.T + offset, np.nan
    )


def _extent(network: Network, size_px: Size) -> NDArray[np.float64]:
    """The share of a frame's width and height that the plain view holds."""
    return np.ones(2) if network.whole_frame else min(size_px) / np.array(size_px, np.float64)


def _placing(network: Network, source_px: Size) -> tuple[Points, Points]:
    resized_px = np.array(frame_size_px(network, source_px))
    scale = source_px / resized_px
    return network.size_px * scale, (resized_px - network.size_px) // 2 * scale - 0.5
