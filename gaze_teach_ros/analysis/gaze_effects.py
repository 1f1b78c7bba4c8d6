"""Whether device and instruction change the gaze score, and whether "undetermined" could."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from gaze_teach_ros.analysis.anova import Floats, mixed_anova
from gaze_teach_ros.analysis.design import BETWEEN, WITHIN, Design, arrange
from gaze_teach_ros.analysis.pairs import Pair, compare_pairs
from gaze_teach_ros.analysis.permutation import permutation_p
from gaze_teach_ros.analysis.records import BLOCK


@dataclass(frozen=True)
class GazeEffect:
    effect: str
    eta2: float  # classical
    p: float
    p_lowest: float  # with every undetermined phase counted for the end effector
    p_highest: float  # and for the cue


@dataclass(frozen=True)
class BoundedPair(Pair):
    """However the undetermined phases fell, `difference` would lie from `least` to `most`."""

    least: float
    most: float


@dataclass(frozen=True)
class PhaseTests:
    design: Design
    effects: list[GazeEffect]
    pairs: list[BoundedPair]


def analyse_phase(scores: pd.DataFrame, blocks: pd.DataFrame) -> PhaseTests:
    """`scores` holds one phase. Tests take those who finished every condition that anyone has."""
    finished = scores[scores["pending"] == 0]
    planned = blocks[list(BLOCK)].merge(finished[list(WITHIN)].drop_duplicates(), on=list(WITHIN))
    table = planned.merge(finished, how="left", on=list(BLOCK))
    table = table.astype(dict.fromkeys(("score", "lowest", "highest"), float))
    design = arrange(table, "score")
    if len(design.participants) < 2:
        return PhaseTests(design, [], [])
    tested = table[table["participant"].isin(design.participants)]
    lowest, highest = arrange(tested, "lowest"), arrange(tested, "highest")
    sizes = mixed_anova(design.scores, design.groups, BETWEEN, list(design.levels))
    p, p_lowest, p_highest = (
        {name: permutation_p(contrast) for name, contrast in _contrasts(each)}
        for each in (design, lowest, highest)
    )
    effects = [GazeEffect(n, sizes[n].eta2, p[n], p_lowest[n], p_highest[n]) for n in p]
    pairs = [_bounded(pair, lowest, highest) for pair in compare_pairs(design, permutation_p)]
    return PhaseTests(design, effects, pairs)


def _contrasts(design: Design) -> Iterator[tuple[str, Floats]]:
    for factor in reversed(design.varied):
        yield factor, design.by_level(factor)
    if len(design.varied) == len(WITHIN):
        # With no interaction, instruction changes the score alike on every device.
        changes = design.scores - design.scores.mean(axis=1, keepdims=True)
        yield ":".join(WITHIN), changes.swapaxes(1, 2)


def _bounded(pair: Pair, lowest: Design, highest: Design) -> BoundedPair:
    low, high = (
        dict(zip(each.levels[pair.factor], each.by_level(pair.factor).mean(axis=0), strict=True))
        for each in (lowest, highest)
    )
    return BoundedPair(
        **vars(pair),
        least=float(low[pair.second] - high[pair.first]),
        most=float(high[pair.second] - low[pair.first]),
    )
