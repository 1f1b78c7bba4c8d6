"""The paper's Table 5: how often each policy succeeded, and whether they differ."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from gaze_teach_ros.analysis import display
from gaze_teach_ros.analysis.pairs import holm
from gaze_teach_ros.study.evaluation import EvaluationFolder, outcomes

_CELL = ["task", "environment"]


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% interval.

    >>> [round(100 * share) for share in wilson(11, 16)]
    [44, 86]
    """
    low, high = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    return float(low), float(high)


def fisher_p(successes: int, trials: int, other_successes: int, other_trials: int) -> float:
    table = [[successes, trials - successes], [other_successes, other_trials - other_successes]]
    return float(stats.fisher_exact(np.array(table)).pvalue)


def percent(share: float, decimals: int = 1) -> str:
    """Halves go up, as in the paper."""
    return display.number(100 * share, f".{decimals}f")


def rate_cells(row: Mapping[Any, Any]) -> list[str]:
    """k/n, the percentage and its interval."""
    return [
        f"{row['successes']}/{row['trials']}",
        percent(row["successes"] / row["trials"]),
        f"{percent(row['ci95_low'], 0)} to {percent(row['ci95_high'], 0)}",
    ]


def sign_p(wins: int, losses: int) -> float:
    """The exact sign test. For pairs of outcomes it is McNemar's."""
    return float(stats.binomtest(wins, wins + losses).pvalue) if wins or losses else 1.0


def rollout_table(folder: EvaluationFolder) -> pd.DataFrame:
    """A row for each finished rollout, in the order in which they were planned."""
    evaluation, events = folder.frozen(), folder.journal().events
    verdicts = outcomes(events)
    bags = {event.trial: event.bag for event in events}
    rows = [
        (
            r.number,
            e.task,
            r.environment,
            r.layout,
            e.name,
            e.recipe,
            verdicts[r.number],
            bags[r.number],
        )
        for r in evaluation.rollouts
        if r.number in verdicts and (e := r.entrant)
    ]
    columns = ["rollout", *_CELL, "layout", "policy", "recipe", "success", "bag"]
    return pd.DataFrame(rows, columns=columns)


def success_table(rollouts: pd.DataFrame, policies: list[str]) -> pd.DataFrame:
    """Each policy is tested against its task's first baseline, or else its first of `policies`."""
    rows = []
    for (task, environment), cell in rollouts.groupby(_CELL):
        recipes = dict(zip(cell["policy"], cell["recipe"], strict=True))
        results = cell.pivot(index="layout", columns="policy", values="success")
        names = [name for name in policies if name in recipes]
        reference = min(names, key=lambda name: recipes[name] != "baseline")
        for name in sorted(names, key=lambda name: name != reference):
            counts = _counts(results[name])
            row = {"task": task, "environment": environment, "policy": name}
            row |= {"recipe": recipes[name], "successes": counts[0], "trials": counts[1]}
            row |= dict(zip(("ci95_low", "ci95_high"), wilson(*counts), strict=True))
            if name != reference:
                row["against"] = reference
                row["p_fisher"] = fisher_p(*counts, *_counts(results[reference]))
                row["p_mcnemar"] = _mcnemar_p(results[[name, reference]].dropna())
            rows.append(row)
    columns = [*_CELL, "policy", "recipe", "successes", "trials", "ci95_low", "ci95_high"]
    table = pd.DataFrame(rows, columns=[*columns, "against", "p_fisher", "p_holm", "p_mcnemar"])
    tested = table["against"].notna()
    table.loc[tested, "p_holm"] = holm(table.loc[tested, "p_fisher"])
    return table


def _counts(results: "pd.Series[bool]") -> tuple[int, int]:
    return int(results.sum()), int(results.count())


def _mcnemar_p(pairs: pd.DataFrame) -> float:
    first, second = pairs.to_numpy(bool).T
    return sign_p(int((first & ~second).sum()), int((second & ~first).sum()))
