"""Table 5, checked against the paper's own counts."""

import pandas as pd
import pytest

from gaze_teach_ros.analysis.success import percent, success_table

# Baseline and Wearable, of 16; their printed intervals, and Fisher's p.
PAPER = {
    ("pick", "id"): (7, 12, (23, 67), (51, 90), 0.149),
    ("pick", "ood"): (3, 11, (7, 43), (44, 86), 0.011),
    ("place", "id"): (15, 16, (72, 99), (81, 100), 1.0),
    ("place", "ood"): (6, 13, (18, 61), (57, 93), 0.029),
}


def test_the_papers_counts_give_its_intervals_and_tests():
    rows = [
        (*cell, layout, name, name, layout < successes)
        for cell, figures in PAPER.items()
        for name, successes in zip(("baseline", "gaze"), figures, strict=False)
        for layout in range(16)
    ]
    columns = ["task", "environment", "layout", "policy", "recipe", "success"]
    table = success_table(pd.DataFrame(rows, columns=columns), ["gaze", "baseline"])
    table = table.set_index(["task", "environment", "policy"])
    for cell, (plain, gazed, plain_ci, gazed_ci, p) in PAPER.items():
        for name, successes, ci in (("baseline", plain, plain_ci), ("gaze", gazed, gazed_ci)):
            row = table.loc[(*cell, name)]
            assert (row["successes"], row["trials"]) == (successes, 16)
            assert (round(100 * row["ci95_low"]), round(100 * row["ci95_high"])) == ci
        assert (row["against"], round(row["p_fisher"], 3)) == ("baseline", p)
        # They differ on so many layouts, all one way.
        assert row["p_mcnemar"] == pytest.approx(min(1, 2 * 0.5 ** (gazed - plain)))
    assert list(table.index[table["p_holm"] < 0.05]) == [("pick", "ood", "gaze")]
    assert [percent(k / 16) for k in (3, 5, 11, 13)] == ["18.8", "31.3", "68.8", "81.3"]
