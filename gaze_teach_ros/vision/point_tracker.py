"""Following one clicked point through any video, with no model of the scene.

Two cues vote, as in Staple (Bertinetto et al., 2016): a correlation filter, which knows the
thing's edges, and its colours, which survive a turn or a half-cover. The more the colours stand out
the more they count, so a grey video is tracked by edges.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from gaze_teach_ros.vision.jpeg import Image
from gaze_teach_ros.vision.palette import Field, Palette, segment, tones
from gaze_teach_ros.vision.shapes import Points

_CELLS = 64  # Across the window that is searched,
_THING = 16  # and across the thing in it.
_SIZES = (0.025, 0.07, 0.3)  # The least, the usual and the most, in image widths.
_LEARNING = 0.08
_RELEARN_COLOURS_EVERY = 5
_SEEN, _FOUND_AGAIN = 0.2, 0.45
_MAX_SLENDERNESS = 3.0

_Y, _X = np.mgrid[:_CELLS, :_CELLS].astype(np.float32) - _CELLS // 2
_RADIUS = np.hypot(_X, _Y)
_TAPER = np.exp(-0.5 * (_RADIUS / (1.1 * _THING)) ** 2)
_FOCUS = np.exp(-0.5 * (_RADIUS / (0.6 * _THING)) ** 2)
_NEARBY = np.exp(-0.5 * (_RADIUS / (1.6 * _THING)) ** 2)
_PEAK = fft.rfft2(np.exp(-0.5 * (_RADIUS / 1.5) ** 2))
_CORE, _AROUND = 0.4 * _THING > _RADIUS, _RADIUS > _THING


class PointTracker:
    def __init__(self, bgr: Image, point_px: Points) -> None:
        self._width_px = bgr.shape[1]
        self._centre = np.array(point_px, dtype=np.float64)
        self._size_px = _SIZES[1] * self._width_px
        self._velocity = np.zeros(2)
        self._frames = 0
        inside = self._outline(bgr)
        toned = self._window(bgr, self._centre)
        self._palette = Palette(toned, _CORE if inside is None else inside, _AROUND)
        vivid = np.hypot(*(np.median(toned[_CORE], axis=0) - np.median(toned[_AROUND], axis=0))[:2])
        self._compact = inside is not None
        self._vivid = self._compact and vivid > 0.05
        if self._is_blob(self._palette.likeness(toned), np.zeros(2)):
            # Its shaded sides count from now on, as they will in later frames.
            cell = _centroid(self._palette.likeness(toned), np.zeros(2))
            self._centre += cell * self._size_px / _THING
            toned = self._window(bgr, self._centre)
        self._offset = (point_px - self._centre) / self._size_px
        likeness = self._palette.likeness(toned)
        self._mass = float(likeness[~_AROUND].sum()) + 1e-6
        self._contrast = max(float(_colour_votes(likeness)[_CELLS // 2, _CELLS // 2]), 0.05)
        self._colour_weight = 0.6 if self._vivid else 0.3 * min(self._contrast / 0.5, 1.0)
        self._first = self._model = _model(toned, likeness)
        self._template = self._crop(bgr, self._centre, 1.5 * self._size_px, 3 * _THING // 2)

    def update(self, bgr: Image) -> tuple[Points, bool]:
        """The point, and whether it shows. A hidden point stays where it was last seen."""
        centre, score = self._search(bgr, self._centre + self._velocity)
        if score < _FOUND_AGAIN:
            elsewhere, its_score = self._search(bgr, self._anywhere(bgr))
            if its_score > max(_FOUND_AGAIN, 2 * score):
                centre, score, self._centre = elsewhere, its_score, elsewhere
        if score > _SEEN:
            self._velocity, self._centre = 0.7 * (centre - self._centre), centre
            self._learn(bgr, score)
        else:
            self._velocity *= 0.5
        return self._centre + self._offset * self._size_px, score > _SEEN

    def _outline(self, bgr: Image) -> NDArray[np.bool_] | None:
        """Centre on the clicked patch of colour, if it is a compact thing; returns its cells."""
        for share in (_SIZES[1], _SIZES[1] * 2.5):
            patch = segment(tones(self._view(bgr, share)), _CELLS // 2, _CELLS // 2)
            cells = np.column_stack([_X[patch], _Y[patch]])
            if np.abs(cells).max() < _CELLS // 2 - 1:
                break
        else:
            return None
        if len(cells) < 8:
            return None
        narrow, long = np.sqrt(np.linalg.eigvalsh(np.cov(cells.T)) + 1 / 12)
        if long > _MAX_SLENDERNESS * narrow:
            return None
        cell_px = share * self._width_px / _THING
        self._centre += cell_px * cells.mean(axis=0)
        self._resize(cell_px * 4 * np.sqrt(narrow * long))
        shift = cells.mean(axis=0) + _CELLS // 2
        zoom = self._size_px / _THING / cell_px
        inside = cv2.remap(
            patch.astype(np.uint8),
            (zoom * _X + shift[0]).astype(np.float32),
            (zoom * _Y + shift[1]).astype(np.float32),
            cv2.INTER_NEAREST,
        )
        return np.asarray(inside > 0)

    def _is_blob(self, likeness: Field, cell: Points) -> bool:
        """Whether colour alone shows its extent. A grey does only with nothing like it near."""
        if self._vivid or not self._compact:
            return self._vivid
        ring = np.abs(np.hypot(_X - cell[0], _Y - cell[1]) - 0.9 * _THING) < 2
        return bool((likeness[ring] > 0.4).mean() < 0.04)

    def _resize(self, size_px: float) -> None:
        self._size_px = float(np.clip(size_px / self._width_px, *_SIZES[::2])) * self._width_px

    def _search(self, bgr: Image, around: Points) -> tuple[Points, float]:
        toned = self._window(bgr, around)
        likeness = self._palette.likeness(toned)
        spectrum = fft.rfft2(_features(toned, likeness) * _TAPER)
        (numerator, energy), (first_numerator, first_energy) = self._model, self._first
        total = ((numerator + 0.2 * first_numerator) * spectrum).sum(axis=0)
        edges = fft.irfft2(total / (energy + 0.2 * first_energy))
        weight = self._colour_weight
        votes = (1 - weight) * edges + weight * _colour_votes(likeness) / self._contrast
        y, x = np.unravel_index(int((votes * _NEARBY).argmax()), votes.shape)
        cell = np.array([x + _vertex(votes[y], x), y + _vertex(votes[:, x], y)]) - _CELLS // 2
        if self._is_blob(likeness, cell):
            cell = _centroid(likeness, cell)
        return around + cell * self._size_px / _THING, float(votes[y, x])

    def _anywhere(self, bgr: Image) -> Points:
        """The likeliest place in the whole frame."""
        zoom = min(_THING / self._size_px / 2, 1.0)
        zoom = max(zoom, 1 / min(bgr.shape[:2]))
        small = np.asarray(
            cv2.resize(bgr, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), dtype=np.uint8
        )
        side = max(round(1.5 * self._size_px * zoom), 3)
        if self._vivid:
            likeness = self._palette.likeness(tones(small))
            votes, margin = _colour_votes(likeness, round(side / 1.5)), 0.0
        elif min(small.shape[:2]) > side:
            template = cv2.resize(self._template, (side, side), interpolation=cv2.INTER_AREA)
            matches = cv2.matchTemplate(small, template, cv2.TM_CCOEFF_NORMED)
            votes, margin = np.asarray(matches, dtype=np.float32), (side - 1) / 2
        else:
            return self._centre
        return np.asarray((np.array(cv2.minMaxLoc(votes)[3]) + margin + 0.5) / zoom - 0.5)

    def _learn(self, bgr: Image, score: float) -> None:
        toned = self._window(bgr, self._centre)
        likeness = self._palette.likeness(toned)
        rate = _LEARNING * min(score / 0.6, 1.0)
        (numerator, energy), (new_numerator, new_energy) = self._model, _model(toned, likeness)
        self._model = (
            numerator + rate * (new_numerator - numerator),
            energy + rate * (new_energy - energy),
        )
        self._frames += 1
        if self._frames % _RELEARN_COLOURS_EVERY == 0:
            self._palette.learn(toned, _CORE & (likeness > 0.4), _AROUND & (likeness < 0.9))
        if self._is_blob(likeness, np.zeros(2)):
            growth = np.sqrt(likeness[~_AROUND].sum() / self._mass)
            self._resize(self._size_px * np.clip(growth, 0.5, 2.0) ** (0.3 if growth > 1 else 0.1))

    def _window(self, bgr: Image, centre: Points) -> Field:
        return tones(self._crop(bgr, centre, self._size_px * _CELLS / _THING, _CELLS))

    def _view(self, bgr: Image, share: float) -> Image:
        return self._crop(bgr, self._centre, share * self._width_px * _CELLS / _THING, _CELLS)

    @staticmethod
    def _crop(bgr: Image, centre: Points, side_px: float, cells: int) -> Image:
        """With `centre` in cell `cells // 2`. Sampled finely, then averaged, against aliasing."""
        fine = 2 if side_px > 1.5 * cells else 1
        step = side_px / cells / fine
        x, y = centre - step * (fine * (cells // 2) + (fine - 1) / 2)
        crop = cv2.warpAffine(
            bgr,
            np.array([[step, 0, x], [0, step, y]]),
            (fine * cells,) * 2,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return np.asarray(cv2.resize(crop, (cells,) * 2, interpolation=cv2.INTER_AREA), np.uint8)


def _features(toned: Field, likeness: Field) -> Field:
    brightness = np.ascontiguousarray(toned[..., 2])
    dx, dy = cv2.Sobel(brightness, -1, 1, 0, ksize=1), cv2.Sobel(brightness, -1, 0, 1, ksize=1)
    slopes = np.abs(cv2.merge([dx, dy, 0.7 * (dx + dy), 0.7 * (dx - dy)]))
    edges = cv2.blur(np.sqrt(slopes), (3, 3))
    stack = np.dstack([toned, edges, 0.5 * likeness]).transpose(2, 0, 1)
    return np.asarray(stack - stack.mean(axis=(1, 2), keepdims=True), dtype=np.float32)


def _model(toned: Field, likeness: Field) -> tuple[NDArray[np.complex64], Field]:
    """A filter's numerator and denominator: it is to answer to the thing, not its surroundings."""
    features = _features(toned, likeness)
    thing, window = fft.rfft2(features * _FOCUS), fft.rfft2(features * _TAPER)
    energy = (np.abs(thing) * np.abs(window)).sum(axis=0)
    return _PEAK * thing.conj(), energy + 0.1 * energy.mean() + 1e-3


def _colour_votes(likeness: Field, side: int = _THING) -> Field:
    """High on a patch of the thing's colours and size; low inside a larger one."""
    inner, outer = (cv2.blur(likeness, (n | 1, n | 1)) for n in (3 * side // 4, 2 * side))
    return np.asarray(inner - outer, dtype=np.float32)


def _centroid(likeness: Field, cell: Points) -> Points:
    sure = np.where(likeness > 0.4, likeness, 0)
    for _ in range(2):
        weights = sure * (np.hypot(_X - cell[0], _Y - cell[1]) < 0.9 * _THING)
        if (total := weights.sum()) > 2:
            cell = np.array([(weights * _X).sum(), (weights * _Y).sum()]) / total
    return cell


def _vertex(line: NDArray[np.floating[Any]], at: np.intp) -> float:
    """Where, within half a cell, the parabola through a peak and its neighbours is highest."""
    before, peak, after = line.take([at - 1, at, at + 1], mode="clip")
    bend = before - 2 * peak + after
    return float(np.clip((before - after) / (2 * bend), -0.5, 0.5)) if bend < 0 else 0.0
