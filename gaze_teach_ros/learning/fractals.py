"""PixMix's mixing pictures: generated from a seed, or read from a folder."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.cache import Size
from gaze_teach_ros.vision.jpeg import Image

_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png", ".webp")
_MARGIN = 256 / 224  # PixMix crops its pictures at random by this much
_MIN_CONTRAST, _MIN_MEAN = 20, 50  # black would saturate a negative power

Field = NDArray[np.float32]


class MixingPictures:
    """Each is made when first needed. At most `count` stay in memory, whatever a folder holds."""

    def __init__(
        self, size_px: Size, count: int, seed: int = 0, folder: Path | None = None
    ) -> None:
        self._size_px, self._count, self._seed = size_px, count, seed
        self._full_px = (round(size_px[0] * _MARGIN), round(size_px[1] * _MARGIN))
        self._files = _picture_files(folder) if folder else []
        self._held: dict[int, Image] = {}

    def __len__(self) -> int:
        return len(self._files) or self._count

    @property
    def origin(self) -> str:
        return f"{len(self)} " + ("from a folder" if self._files else f"from seed {self._seed}")

    def picture(self, number: int) -> Image:
        if (found := self._held.get(number)) is None:
            rng = np.random.default_rng([self._seed, number])
            found = self._read(self._files[number]) if self._files else fractal(rng, self._full_px)
            if number < self._count:
                self._held[number] = found
        return found

    def draw(self, rng: np.random.Generator) -> Image:
        picture, (width, height) = self.picture(int(rng.integers(len(self)))), self._size_px
        top, left = (
            rng.integers(len(picture) - height + 1),
            rng.integers(picture.shape[1] - width + 1),
        )
        return picture[top : top + height, left : left + width]

    def _read(self, path: Path) -> Image:
        data = np.fromfile(path, np.uint8)
        if not len(data) or (bgr := cv2.imdecode(data, cv2.IMREAD_COLOR)) is None:
            raise _no_picture(path)
        resized = cv2.resize(bgr, self._full_px, interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.cvtColor(resized, cv2.COLOR_BGR2RGB), np.uint8)


def _picture_files(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in _SUFFIXES)
    if not files:
        raise GazeTeachError(
            f"{folder} holds no picture ({', '.join(_SUFFIXES)}): "
            "give another folder, or none for generated fractals"
        )
    if odd := next((path for path in files if not cv2.haveImageReader(str(path))), None):
        raise _no_picture(odd)  # now, and not hours into training
    return files


def _no_picture(path: Path) -> GazeTeachError:
    return GazeTeachError(f"{path} is no whole picture: remove it, and run again")


def fractal(rng: np.random.Generator, size_px: Size) -> Image:
    """A Julia set, an iterated function system or warped noise, in random colours."""
    kind = (_julia, _iterated_maps, _warped_noise)[rng.integers(3)]
    while True:
        field = kind(rng, size_px)
        shades = (255 * (field - field.min()) / max(np.ptp(field), 1e-6)).astype(np.uint8)
        stops = rng.integers(256, size=(1, rng.integers(3, 10), 3), dtype=np.uint8)
        palette = cv2.resize(stops, (256, 1))
        picture = np.asarray(cv2.LUT(cv2.merge([shades] * 3), palette), np.uint8)
        means, spreads = cv2.meanStdDev(picture)
        if spreads.mean() >= _MIN_CONTRAST and means.mean() >= _MIN_MEAN:
            return picture


def _julia(rng: np.random.Generator, size_px: Size, iterations: int = 40) -> Field:
    """The smooth escape count. Constants near the Mandelbrot set's cardioid give most detail."""
    turn = np.exp(2j * np.pi * rng.random(2))
    constant = np.complex64((turn[0] / 2 - turn[0] ** 2 / 4) * rng.uniform(1.0, 1.15))
    rows, columns = np.mgrid[: size_px[1], : size_px[0]]
    plane = (columns - size_px[0] / 2 + 1j * (rows - size_px[1] / 2)) / size_px[0]
    z = (plane * turn[1] * rng.uniform(0.6, 3) + complex(*rng.normal(0, 0.3, 2))).astype("c8")
    count = np.zeros(z.shape, np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(iterations):
            z *= z
            z += constant
            count += np.fmax(1 - (z.real**2 + z.imag**2) / 16, 0)  # fmax drops those now NaN
    return np.sqrt(count)


def _iterated_maps(rng: np.random.Generator, size_px: Size, steps: int = 40) -> Field:
    """The log density of many points that each follow random contracting maps."""
    count, walkers = rng.integers(2, 9), max(size_px[0] * size_px[1] // 16, 64)
    # As complex numbers, z -> a z + b conj(z) + c is any affine map; it contracts if |a| + |b| < 1.
    sizes = rng.uniform([[0.6], [0.0], [0.3]], [[1.0], [0.35], [1.0]], (3, count))
    sizes[:2] /= count**0.5  # or the copies would overlap into a plain cloud
    a, b, c = sizes * np.exp(2j * np.pi * rng.random((3, count)))
    z, visited = np.zeros(walkers, complex), []
    for chosen in rng.integers(count, size=(steps, walkers)):
        z = a[chosen] * z + b[chosen] * z.conj() + c[chosen]
        visited.append(z)
    points = np.concatenate(visited[steps // 4 :])
    rows, columns = (
        ((part - part.mean()) / (3.5 * part.std() + 1e-9) * length + length / 2).astype(int)
        % length
        for part, length in ((points.imag, size_px[1]), (points.real, size_px[0]))
    )
    density = np.bincount(rows * size_px[0] + columns, minlength=size_px[0] * size_px[1])
    shades = np.log1p(density.reshape(size_px[::-1]), dtype=np.float32)
    return np.asarray(cv2.GaussianBlur(shades, (0, 0), size_px[0] / 150))  # or it is speckle


def _warped_noise(rng: np.random.Generator, size_px: Size) -> Field:
    def noise() -> Field:
        total = np.zeros(size_px[::-1], np.float32)
        for cells in (4, 8, 16, 32, 64):
            coarse = rng.standard_normal((cells, cells), np.float32) / cells
            total += cv2.resize(coarse, size_px, interpolation=cv2.INTER_CUBIC)
        return total

    rows, columns = np.indices(size_px[::-1], np.float32)
    reach_px = float(rng.uniform(0.05, 0.4) * size_px[0])
    x, y = columns + reach_px * noise(), rows + reach_px * noise()
    return np.asarray(cv2.remap(noise(), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))
