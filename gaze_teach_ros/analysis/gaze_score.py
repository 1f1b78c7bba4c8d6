"""The paper's gaze score: in how many of a block's trials gaze was nearer the cue."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from gaze_teach_ros.analysis.design import in_protocol_order
from gaze_teach_ros.analysis.records import BLOCK, Records
from gaze_teach_ros.annotation.store import Annotation, annotation_path, load_annotation
from gaze_teach_ros.errors import GazeTeachError

PHASES = ("pick", "place")
NARROW_MARGIN = 0.01  # of the image's width: about a degree, which is a tracker's usual error
_TRIAL = (*BLOCK, "trial", "target", "destination", "bag")
_MEASURES = (
    *("phase", "verdict", "cue_mean_px", "effector_mean_px", "margin_px", "margin_widths"),
    *("coverage", "duration_s", "reviewed", "flagged", "corrections"),
)


def require_annotation(bag: Path) -> Annotation:
    if (annotation := load_annotation(bag)) is None:
        raise GazeTeachError(f"{annotation_path(bag)} has gone: run the command again")
    return annotation


def phase_table(root: Path, records: Records) -> pd.DataFrame:
    """Two rows for each trial that counts. Every one must have an annotation."""
    rows = []
    for trial in records.trials[list(_TRIAL)].to_dict("records"):
        annotation = require_annotation(root / trial["participant"] / trial["bag"])
        for measures in _measure(annotation, records.study.min_coverage):
            rows.append((*trial.values(), *measures))
    return in_protocol_order(pd.DataFrame(rows, columns=[*_TRIAL, *_MEASURES]), records.study)


def _measure(annotation: Annotation, min_coverage: float) -> Iterator[tuple[Any, ...]]:
    first_ns = int(annotation.stamps_ns[0]) if len(annotation.stamps_ns) else None
    marks_ns = (first_ns, annotation.grasp_ns, annotation.release_ns)
    for phase, score, from_ns, until_ns in zip(
        PHASES, annotation.scores(min_coverage), marks_ns[:2], marks_ns[1:], strict=True
    ):
        yield (
            *(phase, score.verdict, score.cue_mean_px, score.effector_mean_px, score.margin_px),
            score.margin_px / (annotation.size_px[0] or math.nan),
            score.coverage,
            math.nan if from_ns is None or until_ns is None else (until_ns - from_ns) / 1e9,
            *(annotation.reviewed, bool(annotation.doubts), annotation.corrections),
        )


def score_table(phases: pd.DataFrame, blocks: pd.DataFrame) -> pd.DataFrame:
    """A row for each participant, device, instruction and phase.

    `cue` is the paper's count, and `score` equals it wherever every planned trial has a verdict.
    Otherwise `score` is the cue's share of the verdicts, times the planned trials, so that
    "undetermined" counts for neither side. `lowest` and `highest` count it for one side.
    """
    tallies = phases[[*BLOCK, "phase"]].assign(
        trials=1,
        **{name: phases["verdict"] == name for name in ("cue", "effector", "undetermined")},
        reviewed=phases["reviewed"].astype(bool),
    )
    scores = tallies.groupby([*BLOCK, "phase"], observed=True).sum().reset_index()
    scores = scores.merge(blocks[[*BLOCK, "planned", "pending"]], on=list(BLOCK))
    planned, cue, decided = scores["planned"], scores["cue"], scores["cue"] + scores["effector"]
    scores = scores.assign(
        score=planned * cue / decided.where(decided > 0),
        lowest=planned * cue / scores["trials"],
        highest=planned * (cue + scores["undetermined"]) / scores["trials"],
        scaled=decided < planned,
        provisional=scores["reviewed"] < scores["trials"],
    )
    return scores.sort_values(["participant", "instruction", "device", "phase"], ignore_index=True)
