"""A report: one self-contained HTML page, with its figures and tables beside it."""

import base64
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from gaze_teach_ros import resources
from gaze_teach_ros.analysis import display, report_tables
from gaze_teach_ros.analysis.design import levels_of
from gaze_teach_ros.analysis.evaluation_report import EvaluationResults
from gaze_teach_ros.analysis.examples import example_figure, typical_trials
from gaze_teach_ros.analysis.figures import scales_figure, score_figure
from gaze_teach_ros.analysis.findings import findings
from gaze_teach_ros.analysis.gaze_score import NARROW_MARGIN
from gaze_teach_ros.analysis.permutation import SHUFFLES
from gaze_teach_ros.analysis.plotting import house_style, render
from gaze_teach_ros.analysis.report_folder import PAGE
from gaze_teach_ros.analysis.results import Results
from gaze_teach_ros.analysis.sheets import csv_bytes
from gaze_teach_ros.analysis.withdrawal import withdrawal_count
from gaze_teach_ros.study.protocol import Study

_SIMULATED = "SIMULATED: no evidence about people"
_PROVISIONAL = "PROVISIONAL: not all trials reviewed"


@dataclass(frozen=True)
class _Counterparts:
    """The paper's numbers for the same figures and table."""

    score: int
    scales: int
    examples: str
    workload: int


def _counterparts(study: Study) -> _Counterparts:
    if any(device.view != "direct" for device in study.devices.values()):
        return _Counterparts(score=5, scales=6, examples="9 and 10", workload=4)
    return _Counterparts(score=3, scales=4, examples="7 and 8", workload=3)


def report_files(
    results: Results, images: bool, policies: EvaluationResults | None = None
) -> dict[str, bytes]:
    """By name. With `images`, the examples show frames of participants' video."""
    return _files(
        PAGE,
        _figures(results, images),
        results.tables(),
        policies,
        results=results,
        records=results.records,
        study=results.records.study,
        findings=findings(results),
        images=images,
        paper=_counterparts(results.records.study),
        withdrawals=withdrawal_count(results.root),
        tables=report_tables,
        narrow_margin=NARROW_MARGIN,
        shuffles=SHUFFLES,
    )


def evaluation_files(policies: EvaluationResults) -> dict[str, bytes]:
    return _files("evaluation.html", (), {}, policies)


def _files(
    template: str,
    figures: Iterable[tuple[str, Figure, str]],
    sheets: dict[str, pd.DataFrame],
    policies: EvaluationResults | None,
    **context: object,
) -> dict[str, bytes]:
    files, inlined = {}, {}
    with house_style():
        if policies:
            figures = itertools.chain(figures, [("success", policies.figure(), "svg")])
            sheets = sheets | policies.tables()
        for name, figure, kind in figures:
            media_type = "image/svg+xml" if kind == "svg" else f"image/{kind}"
            encoded = base64.b64encode(render(figure, kind)).decode()
            inlined[name] = f"data:{media_type};base64,{encoded}"
            files[f"{name}.pdf"] = render(figure, "pdf")
    files |= {f"{name}.csv": csv_bytes(table) for name, table in sheets.items()}
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["device_title"] = display.title
    page = templates.get_template(template).render(
        figures=inlined,
        files=list(files),
        policies=policies,
        display=display,
        version=resources.version(),
        **context,
    )
    return files | {PAGE: page.encode(errors="replace")}


def _figures(results: Results, images: bool) -> Iterator[tuple[str, Figure, str]]:
    """Each one's name, itself, and its form in the page."""
    devices, phases = list(results.records.study.devices), results.phases
    marks = [_SIMULATED] * results.records.simulated
    gaze_marks = marks + [_PROVISIONAL] * results.provisional
    if len(phases):
        yield "gaze_score", score_figure(results.scores, devices, gaze_marks), "svg"
    if results.workload:
        yield "workload_scales", scales_figure(results.workload.table, devices, marks), "svg"
    for level in levels_of(phases["instruction"]):
        examples = typical_trials(results.root, phases[phases["instruction"] == level])
        figure = example_figure(examples, images, gaze_marks)
        yield f"examples_{level}", figure, "jpeg" if images else "svg"
