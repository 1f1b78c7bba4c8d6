"""An evaluation of policies as text, as tables and as a figure."""

from dataclasses import dataclass

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaze_teach_ros.analysis import display
from gaze_teach_ros.analysis.plotting import colour_of, new_figure
from gaze_teach_ros.analysis.success import rate_cells, rollout_table, success_table
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.evaluation import Evaluation, EvaluationFolder
from gaze_teach_ros.study.events import Kind

_ENVIRONMENTS = {"id": "in distribution", "ood": "with distractors"}


@dataclass(frozen=True, eq=False)
class EvaluationResults:
    evaluation: Evaluation
    rollouts: pd.DataFrame
    counts: pd.DataFrame
    repeated: display.TextTable  # attempts that do not count, and why

    @classmethod
    def of(cls, folder: EvaluationFolder) -> "EvaluationResults":
        if not folder.exists():
            raise GazeTeachError(f"{folder.path} is no evaluation: it has no evaluation.yaml")
        evaluation, rollouts = folder.frozen(), rollout_table(folder)
        if rollouts.empty:
            raise GazeTeachError(f"{folder.path} has no finished rollout yet: run some first")
        counts = success_table(rollouts, [entrant.name for entrant in evaluation.entrants])
        events, names = folder.journal().events, [r.entrant.name for r in evaluation.rollouts]
        counted = set(rollouts["bag"])
        reasons = {e.bag: e.text for e in events if e.kind in (Kind.INTERRUPTED, Kind.REDO)}
        repeated = [
            (str(e.trial), names[e.trial - 1], e.bag, reasons.get(e.bag, "the run died"))
            for e in events
            if e.kind == Kind.START and e.bag not in counted
        ]
        headings = ("Rollout", "Policy", "Bag", "Reason")
        return cls(evaluation, rollouts, counts, display.TextTable(headings, repeated, 4))

    @property
    def simulated(self) -> bool:
        return self.evaluation.rig != "real"

    def tables(self) -> dict[str, pd.DataFrame]:
        both = {"success": self.counts, "rollouts": self.rollouts}
        return {name: table.assign(simulated=self.simulated) for name, table in both.items()}

    def text_table(self) -> display.TextTable:
        tested = bool(self.counts["against"].notna().any())
        headings = ["Task", "Table", "Policy", "k/n", "%", "95% CI"]
        rows = []
        for row in self.counts.to_dict("records"):
            cells = [row["task"], _ENVIRONMENTS[row["environment"]], row["policy"]]
            tests = ["reference", "", ""]
            if isinstance(row["against"], str):
                tests = [display.p_value(row["p_fisher"]), display.starred(row["p_holm"])]
                tests.append(display.p_value(row["p_mcnemar"]))
            rows.append(cells + rate_cells(row) + tests * tested)
        return display.TextTable(headings + ["p", "Holm p", "Paired p"] * tested, rows, 3)

    def figure(self) -> Figure:
        names = [entrant.name for entrant in self.evaluation.entrants]
        cells = self.counts.groupby(["task", "environment"], sort=False)
        height_in = 0.6 + 0.45 * len(cells) + 0.22 * len(self.counts)
        figure = new_figure(height_in, ["SIMULATED"] * self.simulated)
        ratios = [len(cell) for _, cell in cells]
        panels = figure.subplots(len(cells), sharex=True, squeeze=False, height_ratios=ratios)
        for axes, (_, cell) in zip(panels[:, 0], cells, strict=True):
            colours = [colour_of(name, names) for name in cell["policy"]]
            draw_rates(axes, cell, list(cell["policy"]), colours)
        panels[-1, 0].set_xlabel("Success (%)")
        return figure


def draw_rates(axes: Axes, cell: pd.DataFrame, labels: list[str], colours: list[str]) -> None:
    """A bar with its interval for each row of one task and environment."""
    rate = 100 * cell["successes"] / cell["trials"]
    reach = [abs(rate - 100 * cell[end]).to_numpy() for end in ("ci95_low", "ci95_high")]
    axes.barh(labels, rate, 0.7, color=colours, xerr=reach, error_kw={"lw": 0.8})
    task, environment = cell.iloc[0][["task", "environment"]]
    axes.set_title(f"{task.capitalize()}, {_ENVIRONMENTS[environment]}", loc="left")
    axes.set(xlim=(0, 100), ylim=(len(cell) - 0.5, -0.5))
    axes.grid(axis="x")
