"""A tidy table's scores, arranged by participant, instruction and device."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gaze_teach_ros.analysis.anova import Floats
from gaze_teach_ros.study.protocol import Study

BETWEEN = "order"
WITHIN = ("instruction", "device")
FACTORS = (BETWEEN, *WITHIN)


@dataclass(frozen=True)
class Design:
    levels: dict[str, list[str]]  # of the within factors that the table has
    participants: list[str]  # those with a score in every cell
    groups: list[str]  # their orders
    scores: Floats  # one axis for them, then one for each factor in `levels`
    incomplete: dict[str, list[str]]  # everyone else, and the cells that they lack

    def by_level(self, factor: str) -> Floats:
        """Each participant's mean at each level of `factor`: shape (participants, levels)."""
        others = (axis for axis, name in enumerate(self.levels, 1) if name != factor)
        return np.asarray(self.scores.mean(axis=tuple(others)))

    @property
    def varied(self) -> list[str]:
        return [factor for factor, levels in self.levels.items() if len(levels) > 1]


def in_protocol_order(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """With factors that sort as the study lists their levels."""
    names = list(study.orders), list(study.instructions), list(study.devices)
    levels = zip(FACTORS, names, strict=True)
    return table.astype({f: pd.CategoricalDtype(each) for f, each in levels if f in table})


def levels_of(column: "pd.Series[str]") -> list[str]:
    """Those that occur: in the protocol's order if the column is categorical, else as they come."""
    categorical = isinstance(column.dtype, pd.CategoricalDtype)
    return list((column.sort_values() if categorical else column).unique())


def arrange(table: pd.DataFrame, score: str) -> Design:
    """`table` has at most one row for a participant's cell. A NaN score is a missing one."""
    levels = {factor: levels_of(table[factor]) for factor in WITHIN if factor in table}
    cells = list(itertools.product(*levels.values()))
    keys = table[["participant", *levels]].itertuples(index=False, name=None)
    known = dict(zip(keys, table[score], strict=True))
    orders = dict(zip(table["participant"], table.get(BETWEEN, [""] * len(table)), strict=True))
    complete, incomplete = {}, {}
    for participant in orders:
        row = [known.get((participant, *cell), np.nan) for cell in cells]
        if gaps := list(itertools.compress(cells, np.isnan(row))):
            incomplete[participant] = ["/".join(reversed(cell)) or "a score" for cell in gaps]
        else:
            complete[participant] = row
    shape = (len(complete), *map(len, levels.values()))
    scores = np.array(list(complete.values()), dtype=np.float64).reshape(shape)
    return Design(levels, list(complete), [orders[name] for name in complete], scores, incomplete)
