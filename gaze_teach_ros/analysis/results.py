"""Everything that is computed about a study, and its tidy tables."""

from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from gaze_teach_ros.analysis.gaze_effects import PhaseTests, analyse_phase
from gaze_teach_ros.analysis.gaze_score import PHASES, phase_table, score_table
from gaze_teach_ros.analysis.records import Records
from gaze_teach_ros.analysis.workload import Workload, analyse_workload, study_answers
from gaze_teach_ros.annotation.agreement import Agreement, agreement
from gaze_teach_ros.annotation.store import raters
from gaze_teach_ros.study.folder import StudyFolder


@dataclass(frozen=True)
class Results:
    root: Path
    records: Records
    phases: pd.DataFrame
    scores: pd.DataFrame
    tests: dict[str, PhaseTests]  # by phase
    workload: Workload | None  # None until someone has filled in a whole form
    raters: dict[str, Agreement]  # each second rater's, with the study's own annotation

    @property
    def participants(self) -> list[str]:
        return list(self.records.blocks["participant"].unique())

    @property
    def unreviewed(self) -> pd.DataFrame:
        """A row for each trial that no person has looked at."""
        trials = self.phases[self.phases["phase"] == PHASES[0]]
        return trials[~trials["reviewed"].astype(bool)]

    @property
    def provisional(self) -> bool:
        return not self.unreviewed.empty

    def tables(self) -> dict[str, pd.DataFrame]:
        """Those that have rows, each marked, since a table travels without the report."""
        effects, pairs = (
            pd.DataFrame(
                {"phase": phase, "n": len(tests.design.participants)} | asdict(row)
                for phase, tests in self.tests.items()
                for row in getattr(tests, part)
            ).assign(provisional=self.provisional)
            for part in ("effects", "pairs")
        )
        tables = {
            "gaze_scores": self.scores,
            "gaze_phases": self.phases,
            "gaze_effects": effects,
            "gaze_pairs": pairs,
        }
        if workload := self.workload:
            tables |= {
                "workload": workload.table,
                "workload_cells": workload.cells,
                "workload_anova": pd.DataFrame(
                    {"effect": name} | asdict(effect) for name, effect in workload.effects.items()
                ),
                "workload_pairs": pd.DataFrame(map(asdict, workload.pairs)),
            }
        tables |= {
            "trials": self.records.trials,
            "gaze_checks": self.records.checks,
            "exclusions": self.records.exclusions,
            "notes": self.records.notes,
        }
        simulated = self.records.simulated
        return {name: t.assign(simulated=simulated) for name, t in tables.items() if len(t)}


def analyse_study(folder: StudyFolder, records: Records) -> Results:
    phases = phase_table(folder.path, records)
    scores = score_table(phases, records.blocks)
    tests = {p: analyse_phase(scores[scores["phase"] == p], records.blocks) for p in PHASES}
    answers = study_answers(folder)
    workload = analyse_workload(answers) if answers["rtlx"].notna().any() else None
    bags = records.bags(folder.path)
    names = sorted({name for home in {bag.parent for bag in bags} for name in raters(home)})
    agreements = {name: agreement(bags, name, "", records.study.min_coverage) for name in names}
    return Results(folder.path, records, phases, scores, tests, workload, agreements)
