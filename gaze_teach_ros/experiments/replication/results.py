"""The files that a replication ends with."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from gaze_teach_ros.analysis.display import TextTable
from gaze_teach_ros.analysis.evaluation_report import draw_rates
from gaze_teach_ros.analysis.plotting import INK, colour_of, house_style, new_figure
from gaze_teach_ros.experiments.replication import table
from gaze_teach_ros.experiments.replication.design import RECIPES
from gaze_teach_ros.files import replacing, write_atomically

NOTE = (
    "SIMULATED, with scripted gaze, which is no evidence about people. id is in distribution, and "
    "ood among distractors. Intervals are Wilson's, over all seeds. Holm p is Fisher's test "
    "against the baseline, corrected over the table. Paired p is the sign test over layouts "
    "against the baseline, and the last column is the same against the first gaze row."
)


def write_results(out: Path, rollouts: pd.DataFrame) -> TextTable:
    counts, pooled = table.counts(rollouts), table.pooled(rollouts)
    text = table.text_table(pooled)
    write_atomically(out / "table5.csv", counts.to_csv(index=False))
    write_atomically(out / "tests.csv", pooled.assign(simulated=True).to_csv(index=False))
    write_atomically(out / "table5.md", f"{NOTE}\n\n{table.markdown(text)}")
    with house_style(), replacing(out / "table5.png") as partial:
        _figure(counts, pooled).savefig(partial, format="png", dpi=130)
    return text


def _figure(counts: pd.DataFrame, pooled: pd.DataFrame) -> Figure:
    heights = pooled.groupby(table.PANEL).size().groupby("task").max().tolist()
    figure = new_figure(0.7 + 0.4 * len(heights) + 0.2 * sum(heights), ["SIMULATED, scripted gaze"])
    grid = figure.subplots(
        len(heights), 2, sharex=True, sharey="row", squeeze=False, height_ratios=heights
    )
    counts = counts.assign(rate=100 * counts["successes"] / counts["trials"])
    for axes, (_, panel) in zip(grid.flat, pooled.groupby(table.PANEL), strict=True):
        titles = list(map(table.method_title, panel["recipe"], panel["device"]))
        draw_rates(axes, panel, titles, [colour_of(each, RECIPES) for each in panel["recipe"]])
        seeds = panel[table.PANEL + table.METHOD].assign(title=titles).merge(counts)
        axes.plot(seeds["rate"], seeds["title"], "o", ms=2.5, mfc="white", mec=INK, clip_on=False)
    figure.supxlabel("Success (%), with its 95% interval and a dot for each seed", size=8)
    return figure
