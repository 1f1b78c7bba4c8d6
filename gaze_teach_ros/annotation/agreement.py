"""How well a second rater agrees with the study's own annotation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gaze_teach_ros.annotation.store import POINTS, load_annotation
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.metric import distance_px


@dataclass(frozen=True)
class Agreement:
    """Over the trials that both have reviewed. A figure is None where nothing defines it."""

    trials: int
    verdicts: int
    same_verdicts: int
    kappa: float | None
    points_px: dict[str, float | None]  # Mean distance, over the frames that the metric uses.
    marks_frames: dict[str, float | None]  # Mean difference.

    def lines(self) -> list[str]:
        if not self.trials:
            return ["No trial has been reviewed by both yet."]

        def listed(means: dict[str, float | None]) -> str:
            return ", ".join(f"{k} {'none' if v is None else f'{v:.1f}'}" for k, v in means.items())

        kappa = "undefined" if self.kappa is None else f"{self.kappa:.2f}"
        verdicts = f"Verdicts: {self.same_verdicts} of {self.verdicts} agree; Cohen's kappa {kappa}"
        return [
            f"Trials that both have reviewed: {self.trials}",
            *[verdicts] * bool(self.verdicts),
            f"Mean distance in pixels: {listed(self.points_px)}",
            f"Mean difference in frames: {listed(self.marks_frames)}",
        ]


def agreement(
    bags: Iterable[Path], rater: str, camera: str = "", min_coverage: float = 0.5
) -> Agreement:
    trials, verdicts = 0, list[tuple[str, str]]()
    apart: dict[str, list[float]] = {name: [] for name in (*POINTS, "grasp", "release")}
    for bag in bags:
        first, second = load_annotation(bag, "", camera), load_annotation(bag, rater, camera)
        if not (first and second and first.reviewed and second.reviewed):
            continue
        if not np.array_equal(first.stamps_ns, second.stamps_ns):
            raise GazeTeachError(f"the two annotations of {bag} are of different frames: redo one")
        trials += 1
        if not camera:
            scores = zip(first.scores(min_coverage), second.scores(min_coverage), strict=True)
            verdicts += [(a.verdict, b.verdict) for a, b in scores]
        for cue, part in zip(POINTS, first.phases(), strict=False):
            for name in (cue, "effector") if part else ():
                apart[name] += distance_px(first.points(name), second.points(name))[part].tolist()
        for mark in ("grasp", "release"):
            a, b = (each.frame_at(getattr(each, f"{mark}_ns")) for each in (first, second))
            apart[mark] += [] if a is None or b is None else [abs(a - b)]
    means = {n: float(np.nanmean(v)) if np.isfinite(v).any() else None for n, v in apart.items()}
    return Agreement(
        trials,
        len(verdicts),
        sum(a == b for a, b in verdicts),
        cohens_kappa(verdicts),
        {name: means.pop(name) for name in POINTS},
        means,
    )


def cohens_kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """None if both gave one and the same answer throughout, when chance agrees as well."""
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    chance, count = sum(first[answer] * second[answer] for answer in first), len(pairs)
    agreed = sum(a == b for a, b in pairs)
    return (count * agreed - chance) / (count**2 - chance) if chance < count**2 else None
