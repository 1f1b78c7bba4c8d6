"""The working end effector's path: the smoothest one through all that looks like it and moves."""

import itertools

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import grey_closing

from gaze_teach_ros.annotation.survey import SAME_THING, Sightings, Survey
from gaze_teach_ros.gaze.metric import distance_px
from gaze_teach_ros.vision import hands
from gaze_teach_ros.vision.appearance import Appearance
from gaze_teach_ros.vision.shapes import Blob, Points, unknown

_SPEED_PER_S = 1.8  # Image widths. To move this fast costs a path all that a sighting earns.
_MAX_GAP_S = 1.5
_IDLE_SHARE = 0.45  # What rests in one place for this much of a trial is not doing the work.
_IDLE_WORTH = 0.02
_LONE_TAPE_WORTH = 0.7
_TAPE_AREA = 0.007**2
_TAPE_SPAN = 0.11
_SPAN_PER_TAPE = 7.0  # For a robot's camera, which is nearer than the eyes.
_MAX_BLOBS = 6
_WHOLE, _COVERED_S = 0.7, 0.6


def find_effectors(
    seen: Survey, appearance: Appearance, through: tuple[int, Points] | None = None
) -> list[Points]:
    """The likeliest paths in the still view, each NaN where it was not seen.

    `through` is a frame and a place that a person has vouched for.
    """
    if appearance.marker is not None:
        found = Sightings.centres(seen, "effector")
        worths = np.where(_idle(seen, found), _IDLE_WORTH, 1.0)
    elif appearance.point == "fingertips":
        found, worths = _grippers(seen)
    else:
        return _hands(seen, appearance)
    if through is not None:
        nearness = 1 - distance_px(found.places, through[1]) / SAME_THING
        worths += len(seen) * (found.frames == through[0]) * np.clip(nearness, -1.0, 1.0)
    chain = _best_chain(seen, found, worths)
    # While the working one is hidden for long, the idle one must not stand in for it.
    breaks = np.flatnonzero(np.diff(seen.times_s[found.frames[chain]]) > _COVERED_S) + 1
    runs = [run for run in np.split(chain, breaks) if (worths[run] > _IDLE_WORTH).any()]
    return [found.some(np.concatenate([chain[:0], *runs])).path(len(seen))]


def across_gaps(times_s: NDArray[np.float64], path: Points) -> Points:
    """With a smooth curve across each short gap."""
    known = np.isfinite(path[:, 0])
    if known.sum() < 2:
        return path
    filled = PchipInterpolator(times_s[known], path[known], extrapolate=False)(times_s)
    for before, after in itertools.pairwise(np.flatnonzero(known)):
        if times_s[after] - times_s[before] > _MAX_GAP_S:
            filled[before + 1 : after] = np.nan
    return np.where(known[:, None], path, filled)


def _hands(seen: Survey, appearance: Appearance) -> list[Points]:
    """Both, since an idle hand that the image's edge cuts seems to move."""
    blobs = [
        (frame, blob)
        for frame, blobs in enumerate(seen.blobs["effector"])
        for blob in hands.hand_blobs(blobs, seen.width_px, most=3)
    ]
    left, right = (
        Sightings.of(seen, [(n, b, hands.pinch_point(b, side, seen.width_px)) for n, b in blobs])
        for side in (hands.LEFT, hands.RIGHT)
    )
    # Where the fingers meet depends on which hand it is, and that shows in where it set out from.
    centres = Sightings.of(seen, [(frame, blob, blob.centre) for frame, blob in blobs])
    worths = np.where(_idle(seen, left, np.inf) | _idle(seen, right, np.inf), _IDLE_WORTH, 1.0)
    paths = []
    for _ in range(2):
        chain = _best_chain(seen, centres, worths)
        worths[chain] = -1.0
        side = "left" if len(chain) and centres.places[chain[0], 0] < 0.5 else "right"
        if appearance.side in (None, side):
            paths.append(_without_jumps(seen, (left if side == "left" else right).some(chain)))
    return paths or [unknown(len(seen))]


def _without_jumps(seen: Survey, pinches: Sightings) -> Points:
    """With its fingers covered, what is left of a hand is smaller and seems to pinch elsewhere."""
    window = 2 * round(_COVERED_S / 2 * len(seen) / seen.times_s[-1]) + 1
    whole = pinches.areas / grey_closing(pinches.areas, window) if pinches.blobs else pinches.areas
    worths = np.where(whole > _WHOLE, 1.0, -1.0)
    return pinches.some(_best_chain(seen, pinches, worths)).path(len(seen))


def _grippers(seen: Survey) -> tuple[Sightings, NDArray[np.float64]]:
    """Each piece of tape and each pair of pieces, with what a sighting of it is worth."""
    tapes = Sightings.centres(seen, "effector")
    idle = _idle(seen, tapes)
    solid = np.minimum(tapes.areas / _TAPE_AREA, 1.0) * np.where(idle, _IDLE_WORTH, 1.0)
    found: list[tuple[int, Blob, Points]] = []
    worths = []
    for frame in np.unique(tapes.frames).tolist():
        here = sorted(np.flatnonzero(tapes.frames == frame), key=lambda n: -solid[n])[:_MAX_BLOBS]
        for n in here:
            found.append((frame, tapes.blobs[n], tapes.blobs[n].centre))
            worths.append(_LONE_TAPE_WORTH * solid[n])
        for a, b in itertools.combinations(here, 2):
            span = max(_TAPE_SPAN, _SPAN_PER_TAPE * np.sqrt(tapes.areas[[a, b]].min()))
            if distance_px(tapes.places[a], tapes.places[b]) < span:
                middle = (tapes.blobs[a].centre + tapes.blobs[b].centre) / 2
                found.append((frame, tapes.blobs[a], middle))
                worths.append(min(solid[a], solid[b]))
    return Sightings.of(seen, found), np.array(worths)


def _idle(seen: Survey, found: Sightings, size_ratio: float = 1.35) -> NDArray[np.bool_]:
    """Which sightings are of a look-alike on the table or of the other hand, whole or in part."""
    idle = np.zeros(len(found.frames), dtype=bool)
    for thing in found.at_rest(size_ratio):
        share, span = len(thing.frames) / len(seen), np.ptp(thing.frames) / len(seen)
        if share > _IDLE_SHARE or share * span > _IDLE_SHARE / 2:
            reach = SAME_THING if np.isinf(size_ratio) else max(0.6 * np.sqrt(thing.area), 0.008)
            near = distance_px(found.places, thing.place) < reach
            idle |= near & (found.areas < size_ratio * thing.area)
    return idle


def _best_chain(seen: Survey, found: Sightings, worths: NDArray[np.float64]) -> NDArray[np.intp]:
    """Viterbi: a path earns the time for which it is seen, and pays for its kinetic energy."""
    if len(found.frames) == 0:
        return found.frames
    times_s = seen.times_s[found.frames]
    period_s = seen.times_s[-1] / max(len(seen) - 1, 1)
    totals, came_from = period_s * worths, np.full(len(worths), -1)
    firsts = np.searchsorted(found.frames, np.arange(len(seen) + 1))
    for first, last in itertools.pairwise(firsts.tolist()):
        if first == 0 or first == last:
            continue
        # After a long absence it may turn up anywhere, so the best older one stands for all.
        recent = int(np.searchsorted(times_s, times_s[first] - _MAX_GAP_S))
        older = np.r_[totals[: max(recent, 1)].argmax(), recent:first]
        moved = distance_px(found.places[first:last, None], found.places[older]) / _SPEED_PER_S
        gains = totals[older] - moved**2 / (times_s[first] - times_s[older])
        best = gains.max(axis=1)
        came_from[first:last] = np.where(best > 0, older[gains.argmax(axis=1)], -1)
        totals[first:last] += np.maximum(best, 0.0)
    chain = [int(totals.argmax())]
    while came_from[chain[-1]] >= 0:
        chain.append(came_from[chain[-1]])
    return np.array(chain[::-1], dtype=np.intp)
