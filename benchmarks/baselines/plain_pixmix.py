"""PixMix and Eq. 1-2 as one would first write them, in Pillow and NumPy. Tests use it too."""

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

_ENHANCERS = {
    "colour": ImageEnhance.Color,
    "contrast": ImageEnhance.Contrast,
    "brightness": ImageEnhance.Brightness,
    "sharpness": ImageEnhance.Sharpness,
}


def operate(image, operation):
    name, level = operation
    if name in _ENHANCERS:
        return _ENHANCERS[name](image).enhance(0.1 + 1.8 * level)
    if name == "autocontrast":
        return ImageOps.autocontrast(image)
    if name == "equalise":
        return ImageOps.equalize(image)
    if name == "posterise":
        return ImageOps.posterize(image, 4 - int(4 * level))
    if name == "solarise":
        return ImageOps.solarize(image, 256 - int(256 * level))
    if name == "rotate":
        return image.rotate(int(30 * level), Image.Resampling.BILINEAR)
    matrix = {
        "shear_x": (1, 0.3 * level, 0, 0, 1, 0),
        "shear_y": (1, 0, 0, 0.3 * level, 1, 0),
        "translate_x": (1, 0, int(level * image.width / 3), 0, 1, 0),
        "translate_y": (1, 0, 0, 0, 1, int(level * image.height / 3)),
    }[name]
    return image.transform(image.size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)


def floats(image):
    return np.asarray(image, np.float32) / 255


def pixmix(rgb, picture, draw):
    """From bytes to floats between 0 and 1."""
    image = Image.fromarray(rgb)
    mixed = floats(operate(image, draw.first) if draw.first else image)
    for operation, multiplies, a, b in draw.rounds:
        other = floats(operate(image, operation) if operation else picture)
        if multiplies:
            mixed = (2 * mixed) ** a * np.maximum(2 * other, 1e-37) ** b / 2
        else:
            mixed = (a * (2 * mixed - 1) + b * (2 * other - 1) + 1) / 2
        mixed = mixed.clip(0, 1)
    return mixed


def augment(rgb, picture, draw, gaze, radius_px=30, sigma_px=100):
    rows, columns = np.ogrid[: rgb.shape[0], : rgb.shape[1]]
    distance = np.sqrt((columns - gaze[0]) ** 2 + (rows - gaze[1]) ** 2, dtype=np.float32)
    decay = np.exp(-((distance - radius_px) ** 2) / (2 * sigma_px**2))
    weight = np.where(distance <= radius_px, 1, decay)[..., None]
    weight /= weight.max()
    return weight * floats(rgb) + (1 - weight) * pixmix(rgb, picture, draw)
