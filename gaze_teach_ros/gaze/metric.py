"""The paper's metric: is gaze closer to the task-relevant cue than to the end effector?"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Verdict = Literal["cue", "effector", "undetermined"]


@dataclass(frozen=True)
class PhaseScore:
    """One phase of one trial.

    Both means are over the same `frames` frames, those where gaze, cue and end effector are all
    known, and are NaN if there are none. `coverage` is their share of the phase's frames.
    """

    cue_mean_px: float
    effector_mean_px: float
    frames: int
    coverage: float
    verdict: Verdict

    @property
    def margin_px(self) -> float:
        """How much closer gaze was to the cue. Distrust a margin below the tracker's error."""
        return self.effector_mean_px - self.cue_mean_px


NO_SCORE = PhaseScore(math.nan, math.nan, 0, 0.0, "undetermined")


def distance_px(a_px: ArrayLike, b_px: ArrayLike) -> NDArray[np.float64]:
    """Distances between points of shape (..., 2); NaN where either is unknown."""
    offset = np.subtract(a_px, b_px, dtype=np.float64)
    return np.asarray(np.hypot(offset[..., 0], offset[..., 1]))


def score_phase(
    gaze_px: ArrayLike, cue_px: ArrayLike, effector_px: ArrayLike, min_coverage: float = 0.5
) -> PhaseScore:
    """Score one phase from its per-frame points, each of shape (frames, 2), NaN where unknown.

    The cue is the target while picking and the destination while placing. It wins only if it is
    strictly closer; with coverage under `min_coverage` the phase is undetermined.

    >>> score_phase([[0, 0]], [[3, 4]], [[6, 8]])
    PhaseScore(cue_mean_px=5.0, effector_mean_px=10.0, frames=1, coverage=1.0, verdict='cue')
    """
    if np.size(gaze_px) == 0:
        return NO_SCORE
    to_cue, to_effector = distance_px(gaze_px, cue_px), distance_px(gaze_px, effector_px)
    known = np.isfinite(to_cue + to_effector)
    frames = int(known.sum())
    if frames == 0:
        return NO_SCORE
    cue_mean, effector_mean = float(to_cue[known].mean()), float(to_effector[known].mean())
    coverage = frames / len(known)
    verdict: Verdict = "cue" if cue_mean < effector_mean else "effector"
    if coverage < min_coverage:
        verdict = "undetermined"
    return PhaseScore(cue_mean, effector_mean, frames, coverage, verdict)
