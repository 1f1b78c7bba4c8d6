"""Raw NASA-TLX: a study's answers, and the statistics of any tidy table of them."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from gaze_teach_ros.analysis.anova import Effect, mixed_anova
from gaze_teach_ros.analysis.design import (
    BETWEEN,
    FACTORS,
    Design,
    arrange,
    in_protocol_order,
    levels_of,
)
from gaze_teach_ros.analysis.pairs import Pair, compare_pairs
from gaze_teach_ros.analysis.records import each_journal
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.workload_answers import SCALES, read_answers


@dataclass(frozen=True)
class Workload:
    """`cells` describes every score. The tests leave out `design.incomplete`."""

    table: pd.DataFrame
    design: Design
    cells: pd.DataFrame
    effects: dict[str, Effect]
    pairs: list[Pair]

    def as_json(self) -> dict[str, Any]:
        content = {
            "scores": self.table["rtlx"].tolist(),
            "effects": {name: asdict(effect) for name, effect in self.effects.items()},
            "pairs": [asdict(pair) for pair in self.pairs],
            "cells": self.cells.to_dict("records"),
            "rows": self.table.to_dict("records"),
            "incomplete": self.design.incomplete,
        }
        return {key: _without_nan(value) for key, value in content.items()}


def study_answers(folder: StudyFolder) -> pd.DataFrame:
    """A row for every participant in each condition that anyone has rated."""
    study = folder.require_frozen().study
    rows, rated = [], set()
    for participant, journal in each_journal(folder, study):
        answers = read_answers(journal.path.parent)
        blocks = study.blocks(str(journal.order))
        _check_answers(answers, len(blocks), journal.path.parent)
        for block in blocks:
            ratings = [answers.get(block.number, {}).get(scale, math.nan) for scale in SCALES]
            rows.append((participant, journal.order, block.instruction, block.device, *ratings))
            if not any(map(math.isnan, ratings)):
                rated.add((block.instruction, block.device))
    columns = ["participant", *FACTORS, *SCALES]
    table = pd.DataFrame([row for row in rows if row[2:4] in rated], columns=columns)
    table["rtlx"] = table[list(SCALES)].astype(float).mean(axis=1, skipna=False)
    return in_protocol_order(table, study)


def _check_answers(answers: dict[int, dict[str, int]], block_count: int, home: Path) -> None:
    """The form saves nothing else, but answers from paper forms get typed in."""
    for block, ratings in answers.items():
        place = f"{home}: the workload answers for block {block}"
        if not 1 <= block <= block_count:
            raise GazeTeachError(f"{place} fit no block: number them from 1 to {block_count}")
        for scale, rating in ratings.items():
            if scale not in SCALES or type(rating) not in (int, float) or not 0 <= rating <= 100:
                raise GazeTeachError(
                    f"{place} hold {scale!r}: {rating!r}: give a number from 0 to 100 "
                    f"for each of {', '.join(SCALES)}"
                )


def analyse_workload(table: pd.DataFrame) -> Workload:
    design = arrange(table, "rtlx")
    effects = {}
    if len(design.participants) > 1:
        effects = mixed_anova(design.scores, design.groups, BETWEEN, list(design.levels))
    return Workload(table, design, _cells(table), effects, compare_pairs(design))


def _cells(table: pd.DataFrame) -> pd.DataFrame:
    """The paper's Tables 3 and 4: mean and sample SD, with each scale's mean."""
    scored = table.dropna(subset="rtlx")
    keys = [
        scored[factor].astype(pd.CategoricalDtype(levels_of(table[factor])))
        for factor in FACTORS
        if factor in table
    ]
    groups = scored.groupby(keys or [pd.Series(0, scored.index)], observed=True)
    scales = {scale: (scale, "mean") for scale in SCALES if scale in table}
    cells = groups.agg(n=("rtlx", "size"), mean=("rtlx", "mean"), sd=("rtlx", "std"), **scales)
    return cells.reset_index(drop=not keys)


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_without_nan(each) for each in value]
    return None if isinstance(value, float) and math.isnan(value) else value
