"""`gaze-teach report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gaze_teach_ros.cli.output import show_table, with_progress
from gaze_teach_ros.errors import GazeTeachError


def report(
    study: Annotated[Path, Argument(help="A study's or an evaluation's folder, finished or not.")],
    out: Annotated[Path | None, Option(help="The report's folder [default: STUDY/report].")] = None,
    images: Annotated[bool, Option(help="Show frames of participants' video.")] = True,
    evaluation: Annotated[
        Path | None, Option(help="An evaluation of policies, to add to a study's report.")
    ] = None,
) -> None:
    """Write a report: one HTML page, with figures as PDF and tables as CSV."""
    from gaze_teach_ros.study.evaluation import EvaluationFolder

    if EvaluationFolder(study).exists():
        if evaluation:
            raise GazeTeachError(f"{study} is an evaluation itself: leave out --evaluation")
        return report_evaluation(study, out)
    from gaze_teach_ros.analysis import report_folder
    from gaze_teach_ros.analysis.display import counted, printable
    from gaze_teach_ros.analysis.evaluation_report import EvaluationResults
    from gaze_teach_ros.analysis.findings import findings
    from gaze_teach_ros.analysis.records import read_records
    from gaze_teach_ros.analysis.report import report_files
    from gaze_teach_ros.analysis.results import analyse_study
    from gaze_teach_ros.annotation.propose import ensure_proposals
    from gaze_teach_ros.annotation.store import annotation_path
    from gaze_teach_ros.study.folder import StudyFolder

    folder, out = StudyFolder(study), out or study / report_folder.DEFAULT_NAME
    records = read_records(folder)
    if records.blocks.empty:
        raise GazeTeachError(f"{study} has no participant yet: record one with `gaze-teach run`")
    report_folder.require_free(out)
    policies = EvaluationResults.of(EvaluationFolder(evaluation)) if evaluation else None

    bags = records.bags(study)
    if missing := [bag for bag in bags if not annotation_path(bag).exists()]:
        print(f"Proposing annotations for {counted(len(missing), 'trial')}.", flush=True)
        progress = iter(with_progress(missing, "Proposing"))

        def advance(_: Path) -> None:
            next(progress, None)

        next(progress)
        ensure_proposals(missing, advance)

    results = analyse_study(folder, records)
    report_folder.replace_report(
        out, study, results.participants, report_files(results, images, policies)
    )
    lines = ["SIMULATED: scripted gaze is no evidence about people."] * records.simulated
    lines += ["\n  ".join([measure, *found]) for measure, found in findings(results).items()]
    if results.provisional:
        lines.append(
            f"PROVISIONAL: {len(results.unreviewed)} of {counted(len(bags), 'trial')} not yet "
            f"reviewed: gaze-teach annotate {study}"
        )
    print(printable("\n".join([*lines, f"Report: {out / report_folder.PAGE}"])))

    return None


def report_evaluation(root: Path, out: Path | None = None, as_json: bool = False) -> None:
    from gaze_teach_ros.analysis import report_folder
    from gaze_teach_ros.analysis.evaluation_report import EvaluationResults
    from gaze_teach_ros.analysis.report import evaluation_files
    from gaze_teach_ros.study.evaluation import EvaluationFolder

    results, out = (
        EvaluationResults.of(EvaluationFolder(root)),
        out or root / report_folder.DEFAULT_NAME,
    )
    report_folder.replace_report(out, root, [], evaluation_files(results))
    if as_json:
        print(results.tables()["success"].to_json(orient="records"))
        return
    show_table(results.text_table(), "SIMULATED" * results.simulated)
    print(f"Report: {out / report_folder.PAGE}")


COMMANDS = (report,)
