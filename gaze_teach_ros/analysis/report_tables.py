"""The report's tables of gaze and of data quality, as text."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from gaze_teach_ros.analysis.design import levels_of
from gaze_teach_ros.analysis.display import (
    NO_VALUE,
    TextTable,
    effect_title,
    mean_and_sd,
    number,
    p_value,
    span,
    starred,
    step_title,
    title,
)
from gaze_teach_ros.analysis.gaze_effects import PhaseTests
from gaze_teach_ros.analysis.gaze_score import NARROW_MARGIN, PHASES
from gaze_teach_ros.analysis.records import Records
from gaze_teach_ros.analysis.results import Results


def _each(table: pd.DataFrame, *keys: str) -> Iterator[tuple[list[str], pd.DataFrame]]:
    for values, part in table.groupby(list(keys), observed=True):
        yield list(map(title, values)), part


def _mean(values: "pd.Series[float]", form: str = ".1f") -> str:
    return number(values.astype(float).mean(), form)


def _median(values: "pd.Series[float]", form: str) -> str:
    known = values.dropna()
    return number(known.median(), form) if len(known) else NO_VALUE


def _share(flags: "pd.Series[bool]") -> str:
    return f"{flags.sum()} of {len(flags)}" if len(flags) else NO_VALUE


def _by_device(
    table: pd.DataFrame, keys: Sequence[str], cells: Mapping[tuple[str, ...], str]
) -> TextTable:
    """`cells` is keyed by the levels of `keys`, then the device."""
    devices = [title(device) for device in levels_of(table["device"])]
    labels = dict.fromkeys(key[:-1] for key in cells)
    rows = [[*label, *(cells.get((*label, d), NO_VALUE) for d in devices)] for label in labels]
    return TextTable([*map(str.capitalize, keys), *devices], rows, len(keys))


def _measured_columns(headings: list[str], rows: list[list[str]], label_columns: int) -> TextTable:
    kept = [n for n in range(len(headings)) if any(row[n] != NO_VALUE for row in rows)]
    names, *cells = ([row[n] for n in kept] for row in (headings, *rows))
    return TextTable(names, cells, label_columns)


def score_means(scores: pd.DataFrame) -> TextTable:
    keys, cells = ("phase", "instruction"), {}
    for label, part in _each(scores.dropna(subset="score"), *keys, "device"):
        cells[tuple(label)] = mean_and_sd(part["score"].mean(), part["score"].std(), len(part))
    return _by_device(scores, keys, cells)


def participant_counts(scores: pd.DataFrame) -> TextTable:
    cells: dict[tuple[str, ...], str] = {}
    for row in scores.to_dict("records"):
        key = (row["participant"], title(row["instruction"]), title(row["device"]))
        count = f"{row['cue']}/{row['cue'] + row['effector']}"
        cells[key] = count if row["phase"] == PHASES[0] else f"{cells[key]}, {count}"
    return _by_device(scores, ("participant", "instruction"), cells)


def gaze_effects(tests: Mapping[str, PhaseTests]) -> TextTable:
    rows = [
        [
            *(phase, effect_title(effect.effect), str(len(each.design.participants))),
            number(effect.eta2, ".3f"),
            *map(starred, (effect.p, effect.p_lowest, effect.p_highest)),
        ]
        for phase, each in tests.items()
        for effect in each.effects
    ]
    bounds = ("p, undetermined as end effector", "p, undetermined as cue")
    return TextTable(["Phase", "Effect", "n", "Eta²", "p", *bounds], rows, 2)


def gaze_pairs(tests: Mapping[str, PhaseTests]) -> TextTable:
    rows = [
        [
            phase,
            step_title(pair),
            number(pair.difference, "+.2f"),
            span(pair.ci95_low, pair.ci95_high, "+.2f"),
            span(pair.least, pair.most, "+.2f"),
            p_value(pair.p),
            starred(pair.p_holm),
        ]
        for phase, each in tests.items()
        for pair in each.pairs
    ]
    headings = ["Phase", "Step", "Change", "95% interval", "Undetermined allows", "p", "Holm p"]
    return TextTable(headings, rows, 2)


def verdict_strength(results: Results) -> TextTable:
    scores = {tuple(label): part for label, part in _each(results.scores, "phase", "device")}
    rows = []
    for label, part in _each(results.phases, "phase", "device"):
        undetermined, blocks = part["verdict"] == "undetermined", scores[tuple(label)]
        decided = part[~undetermined]
        rows.append(
            [
                *label,
                _median(part["duration_s"], ".1f"),
                _mean(part["coverage"], ".0%"),
                _median(decided["margin_px"], "+.0f"),
                _share(decided["margin_widths"].abs() < NARROW_MARGIN),
                f"{_share(undetermined)} ({undetermined.mean():.0%})",
                _mean(blocks["score"], ".2f"),
                span(blocks["lowest"].mean(), blocks["highest"].mean(), ".2f"),
            ]
        )
    headings = ["Phase", "Device", "Median time, s", "Mean coverage", "Median margin, px"]
    headings += ["Narrow margins", "Undetermined", "Mean score", "Undetermined allows"]
    return TextTable(headings, rows, 2)


def device_quality(records: Records) -> TextTable:
    rows = []
    for device in levels_of(records.trials["device"]):
        trials, checks = (t[t["device"] == device] for t in (records.trials, records.checks))
        rows.append(
            [
                *(title(device), str(len(trials))),
                *(_median(trials[rate], ".0f") for rate in ("scene_hz", "gaze_hz")),
                number(trials["frames_missing"].sum(min_count=1), ".0f"),
                _mean(trials["gaze_lost"], ".1%"),
                _share(checks["passed"]),
                *(_median(checks[error], ".2f") for error in ("accuracy_deg", "precision_deg")),
                _median(checks["loss"], ".1%"),
                _median(trials["latency_median_ms"], ".0f"),
                number(trials["latency_p99_ms"].max(), ".0f"),
            ]
        )
    headings = ["Device", "Trials", "Scene, Hz", "Gaze, Hz", "Frames missing", "Gaze lost"]
    headings += ["Checks passed", "Accuracy, °", "Precision, °", "Loss in checks"]
    return _measured_columns([*headings, "Relay, ms", "Worst relay p99, ms"], rows, 1)


def participant_progress(results: Results) -> TextTable:
    records, rows = results.records, []
    answers = results.workload.table.dropna(subset="rtlx") if results.workload else None
    for name in results.participants:
        blocks, trials, checks, unreviewed = (
            table[table["participant"] == name]
            for table in (records.blocks, records.trials, records.checks, results.unreviewed)
        )
        forms = 0 if answers is None else (answers["participant"] == name).sum()
        rows.append(
            [
                *(name, blocks["order"].iloc[0], _share(blocks["pending"] == 0), str(len(trials))),
                f"{len(trials) - len(unreviewed)} of {len(trials)}",
                f"{forms} of {len(blocks)}",
                _mean(trials["gaze_lost"], ".1%"),
                _share(checks["passed"]),
                _median(checks["accuracy_deg"], ".2f"),
            ]
        )
    headings = ["Participant", "Order", "Blocks finished", "Trials", "Reviewed", "Workload forms"]
    return _measured_columns([*headings, "Gaze lost", "Checks passed", "Accuracy, °"], rows, 2)


def listing(table: pd.DataFrame, **columns: str) -> TextTable:
    """A line for each row: where it happened, then `columns`, which gives their headings."""
    rows = [
        [
            *(row["participant"], title(row["device"]), row["instruction"]),
            *(str(row["trial"] or ""), *(str(row[column]) for column in columns)),
        ]
        for row in table.to_dict("records")
    ]
    headings = ["Participant", "Device", "Instruction", "Trial", *columns.values()]
    return TextTable(headings, rows, len(headings))


def concerns(records: Records) -> TextTable:
    """What still counts, but a reader should know of."""
    blocks, trials = records.blocks.assign(trial=0), records.trials
    last_checks = records.checks.drop_duplicates(["participant", "block"], keep="last")
    found = [
        blocks[~blocks["in_order"]].assign(concern="run after a later block of its order"),
        blocks[blocks["uncalibrated"]].assign(concern="calibration was skipped"),
        blocks[blocks["unchecked"]].assign(concern="the gaze check was skipped"),
        last_checks[~last_checks["passed"].astype(bool)].assign(
            trial=0, concern="its last gaze check failed"
        ),
        trials[trials["outcome"] == "failure"].assign(concern="the operator marked it a failure"),
        trials[trials["outcome"] == "timeout"].assign(concern="it reached the time limit"),
        trials[trials["fault"] != ""].rename(columns={"fault": "concern"}),
    ]
    tables = [listing(table, concern="Concern") for table in found]
    rows = sorted((row for table in tables for row in table.rows), key=lambda row: row[0])
    return TextTable(tables[0].headings, rows, tables[0].label_columns)


def untested(results: Results) -> TextTable:
    designs = {phase: tests.design for phase, tests in results.tests.items()}
    designs |= {"workload": results.workload.design} if results.workload else {}
    measures: dict[tuple[str, str], list[str]] = {}
    for measure, design in designs.items():
        for participant, cells in design.incomplete.items():
            measures.setdefault((participant, ", ".join(cells)), []).append(measure)
    rows = [[name, ", ".join(each), lacks] for (name, lacks), each in sorted(measures.items())]
    return TextTable(["Participant", "Tests of", "Lacks"], rows, 3)
