"""Mixed (split-plot) ANOVA with Type III sums of squares, as R's afex computes it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, stats

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Effect:
    """F, p, epsilon and p_gg are NaN where no error variance is left to test against."""

    F: float
    p: float
    p_gg: float  # with both degrees of freedom multiplied by epsilon
    epsilon: float  # Greenhouse-Geisser
    eta2: float  # classical, as in the paper: the effect's share of the total sum of squares
    eta2_partial: float
    eta2_generalized: float
    ss: float
    df: int
    ss_error: float
    df_error: int


def mixed_anova(
    scores: Floats, groups: Sequence[str], between: str, within: Sequence[str]
) -> dict[str, Effect]:
    """Every main effect and interaction, named like `order:device`.

    `scores` has one axis for people, then one for each factor in `within`, and no gaps. `groups`
    gives each person's level of the factor `between`. A factor with one level has no effects.
    """
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    centred = (scores - scores.mean()).reshape(len(scores), -1)
    total_ss = float((centred**2).sum())
    rounding_ss = 1e-24 * float((scores**2).sum())

    def sum_of_squares(value: float) -> float:
        return float(value) if value > rounding_ss else 0.0

    terms, all_error_ss = {}, 0.0
    for factors, contrasts in _strata(within, scores.shape[1:]):
        projected = centred @ contrasts
        means = np.array([projected[group_of == g].mean(axis=0) for g in range(len(sizes))])
        residuals = projected - means[group_of]
        error = residuals.T @ residuals
        error_ss, df = sum_of_squares(np.trace(error)), contrasts.shape[1]
        epsilon = 1.0 if df == 1 else _ratio(error_ss**2, df * (error**2).sum() * bool(error_ss))
        stratum = (error_ss, df * (len(scores) - len(sizes)), epsilon)
        all_error_ss += error_ss
        if factors:  # Type III: each group weighs the same, whatever its size
            ss = (means.sum(axis=0) ** 2).sum() / (1 / sizes).sum()
            terms[":".join(factors)] = (sum_of_squares(ss), df, *stratum)
        if len(sizes) > 1:
            ss = sizes @ ((means - projected.mean(axis=0)) ** 2).sum(axis=1)
            name = ":".join((between, *factors))
            terms[name] = (sum_of_squares(ss), df * (len(sizes) - 1), *stratum)

    effects = {}
    for name in sorted(terms, key=lambda name: name.count(":")):
        ss, df, error_ss, df_error, epsilon = terms[name]
        f_ratio = _ratio(ss * df_error, error_ss * df)
        effects[name] = Effect(
            F=f_ratio,
            p=float(stats.f.sf(f_ratio, df, df_error)),
            p_gg=float(stats.f.sf(f_ratio, epsilon * df, epsilon * df_error)),
            epsilon=epsilon,
            eta2=_ratio(ss, sum_of_squares(total_ss)),
            eta2_partial=_ratio(ss, ss + error_ss),
            eta2_generalized=_ratio(ss, ss + all_error_ss),
            ss=ss,
            df=df,
            ss_error=error_ss,
            df_error=df_error,
        )
    return effects


def _strata(within: Sequence[str], levels: Sequence[int]) -> Iterator[tuple[list[str], Floats]]:
    """Each set of within factors, and orthonormal contrasts of shape (cells, df) that span it."""
    for chosen in itertools.product((False, True), repeat=len(within)):
        bases = [
            linalg.helmert(count, full=True)[slice(1, None) if used else slice(1)].T
            for count, used in zip(levels, chosen, strict=True)
        ]
        if all(basis.size for basis in bases):
            contrasts: Floats = np.ones((1, 1))
            for basis in bases:
                contrasts = np.asarray(np.kron(contrasts, basis), dtype=np.float64)
            yield list(itertools.compress(within, chosen)), contrasts


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else math.nan
