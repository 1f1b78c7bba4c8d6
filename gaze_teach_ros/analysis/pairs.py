"""Comparisons of each two levels of a factor, corrected for their number."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from gaze_teach_ros.analysis.anova import Floats
from gaze_teach_ros.analysis.design import Design


@dataclass(frozen=True)
class Pair:
    factor: str
    first: str
    second: str
    difference: float  # second minus first, the mean over participants
    ci95_low: float  # from Student's t, uncorrected
    ci95_high: float
    dz: float  # Cohen's: the difference over its standard deviation
    p: float
    p_holm: float  # among the pairs of this factor


def holm(p_values: ArrayLike) -> Floats:
    """Holm's step-down correction. A NaN stays NaN, and still counts as a comparison."""
    p = np.asarray(p_values, dtype=np.float64)
    rising = np.argsort(p)
    corrected = np.empty_like(p)
    corrected[rising] = np.maximum.accumulate(p[rising] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1.0)


def paired_t_p(two_levels: Floats) -> float:
    if not _spread(two_levels[:, 1] - two_levels[:, 0]):
        return math.nan
    return float(stats.ttest_rel(two_levels[:, 0], two_levels[:, 1]).pvalue)


def compare_pairs(design: Design, test: Callable[[Floats], float] = paired_t_p) -> list[Pair]:
    """`test` gives p for scores of shape (participants, 2)."""
    count, pairs = len(design.participants), []
    for factor in design.varied if count > 1 else ():
        levels, means = design.levels[factor], design.by_level(factor)
        columns = list(itertools.combinations(range(len(levels)), 2))
        p_values = [test(means[:, both]) for both in columns]
        for (first, second), p, p_holm in zip(columns, p_values, holm(p_values), strict=True):
            differences = means[:, second] - means[:, first]
            mean, spread = float(differences.mean()), _spread(differences)
            reach = float(stats.t.ppf(0.975, count - 1)) * spread / math.sqrt(count)
            size = (mean, mean - reach, mean + reach, mean / spread if spread else math.nan)
            pairs.append(Pair(factor, levels[first], levels[second], *size, p, float(p_holm)))
    return pairs


def _spread(differences: Floats) -> float:
    spread = float(differences.std(ddof=1))
    return spread if spread > 1e-9 else 0.0  # or rounding would pass for variance
