"""Within-participant permutation tests, for counts that pile up at a ceiling."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.analysis.anova import Floats

SHUFFLES = 20_000
_BATCH = 1000


def permutation_p(scores: Floats) -> float:
    """Whether levels differ, for `scores` of shape (participants, levels, ...).

    If they do not, each participant's levels are interchangeable. p is the share of such
    rearrangements in which the levels' means lie at least as far apart, by their sum of squares,
    as they really do. It is exact where there are at most `SHUFFLES`, and else a seeded estimate.
    """
    people, levels = scores.shape[:2]
    centred = (scores - scores.mean(axis=1, keepdims=True)).reshape(people, levels, -1)
    least = float((centred.sum(axis=0) ** 2).sum()) * (1 - 1e-9) - 1e-12  # a tie is as extreme
    extreme = tried = 0
    for orders in _rearrangements(people, levels):
        totals = centred[np.arange(people)[:, None], orders].sum(axis=1)
        extreme += int(((totals**2).sum(axis=(1, 2)) >= least).sum())
        tried += len(orders)
    return extreme / tried


def _rearrangements(people: int, levels: int) -> Iterator[NDArray[np.intp]]:
    """In batches of shape (batch, people, levels). The real arrangement is among them."""
    real = np.tile(np.arange(levels), (1, people, 1))
    # Renaming the levels for everyone changes nothing, so one person can stay as they are.
    if math.factorial(levels) ** (people - 1) <= SHUFFLES:
        others = [itertools.permutations(range(levels)) for _ in range(people - 1)]
        yield np.array(list(itertools.product([tuple(range(levels))], *others)))
        return
    yield real
    rng = np.random.default_rng(0)
    for _ in range(SHUFFLES // _BATCH):
        yield rng.permuted(real.repeat(_BATCH, axis=0), axis=2)
