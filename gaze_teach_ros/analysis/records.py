"""What a study's journals say: every block, attempt, gaze check and note, as tidy tables."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from gaze_teach_ros import topics
from gaze_teach_ros.analysis.design import FACTORS, in_protocol_order
from gaze_teach_ros.annotation.store import annotation_path
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.recording.reader import storage_files
from gaze_teach_ros.recording.streams import StreamReport
from gaze_teach_ros.study.events import CUT_FROM, Event, Kind
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.journal import Journal
from gaze_teach_ros.study.progress import Attempt, BlockProgress
from gaze_teach_ros.study.protocol import Study

BLOCK = ("participant", *FACTORS, "block")
_NUMBERS = (
    *("scene_hz", "gaze_hz", "frames_missing", "gaze_lost", "longest_gap_s"),
    *("latency_median_ms", "latency_p99_ms"),
)
_CHECK_NUMBERS = ("accuracy_deg", "precision_deg", "loss")
_COLUMNS = {
    "blocks": ("planned", "pending", "uncalibrated", "unchecked", "in_order"),
    "trials": ("trial", "attempt", "target", "destination", "bag", "outcome", "fault", *_NUMBERS),
    "exclusions": ("trial", "bag", "reason", "detail"),
    "checks": (*_CHECK_NUMBERS, "passed"),
    "notes": ("trial", "text"),
}
_Rows = Iterator[tuple[str, dict[str, Any]]]


@dataclass(frozen=True)
class Records:
    """Each table starts with the columns of `BLOCK`."""

    study: Study
    simulated: bool
    blocks: pd.DataFrame  # every planned one, begun or not
    trials: pd.DataFrame  # the attempts that count
    exclusions: pd.DataFrame  # the other attempts, and skipped trials
    checks: pd.DataFrame
    notes: pd.DataFrame
    strays: list[str]  # bags in the folder that no journal mentions

    def bags(self, root: Path) -> list[Path]:
        """Of the trials that count."""
        return [root.joinpath(*names) for names in self.trials[["participant", "bag"]].to_numpy()]


def each_journal(folder: StudyFolder, study: Study) -> Iterator[tuple[str, Journal]]:
    """One at a time, so that memory does not grow with the study."""
    for home in sorted(path for path in folder.path.iterdir() if path.is_dir()):
        journal = folder.journal_in(home)
        _refuse_if_altered(journal)
        if journal.order is None:
            continue
        if not isinstance(journal.order, str) or journal.order not in study.orders:
            raise GazeTeachError(
                f"{journal.path} has the order {journal.order!r}, which this study lacks: "
                "move that folder back to its own study"
            )
        if other := {str(event.participant) for event in journal.events} - {home.name, ""}:
            raise GazeTeachError(
                f"{home} holds the journal of {min(other)}: give the folder that name or, "
                "if it is a copy, move it out of the study"
            )
        yield home.name, journal


def cut_from(events: Iterable[Event]) -> set[str]:
    """The names of the unmarked recordings that these trials were cut out of."""
    texts = (event.text for event in events if event.kind == Kind.START)
    return {text.removeprefix(CUT_FROM) for text in texts if text.startswith(CUT_FROM)}


def _refuse_if_altered(journal: Journal) -> None:
    """What an editor or a failed copy leaves would otherwise pass for trials that were not done."""
    if not journal.path.exists():
        return
    if journal.path.read_bytes().rpartition(b"\n")[2].strip().endswith(b"}"):
        raise GazeTeachError(f"{journal.path} was edited: end every line, the last too, with LF")
    emptied = journal.order is None and any(journal.path.parent.glob("*/*"))
    if emptied or any(type(n) is not int for e in journal.events for n in (e.block, e.trial)):
        raise GazeTeachError(f"{journal.path} is damaged: restore it from a backup")


def read_records(folder: StudyFolder) -> Records:
    frozen = folder.require_frozen()
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in _COLUMNS}
    known: set[tuple[str, str]] = set()
    for participant, journal in each_journal(folder, frozen.study):
        try:
            known |= {(participant, name) for name in cut_from(journal.events)}
            for table, row in _participant_rows(journal, frozen.study):
                rows[table].append(row)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise GazeTeachError(f"{journal.path} is damaged: restore it from a backup") from None
    tables = {
        name: in_protocol_order(pd.DataFrame(rows[name], columns=[*BLOCK, *columns]), frozen.study)
        for name, columns in _COLUMNS.items()
    }
    known |= {(row["participant"], row["bag"]) for row in rows["trials"] + rows["exclusions"]}
    strays = [
        f"{path.parent.name}/{path.name}"
        for path in sorted(folder.path.glob("*/*"))
        if (path.parent.name, path.name) not in known and path.is_dir() and storage_files(path)
    ]
    return Records(frozen.study, frozen.simulated, **tables, strays=strays)


def _participant_rows(journal: Journal, study: Study) -> _Rows:
    home, order = journal.path.parent, str(journal.order)
    starts = sorted((e.stamp_ns, e.block) for e in journal.events if e.kind == Kind.START)
    done = list(dict.fromkeys(block for _, block in starts))
    for block in study.blocks(order):
        values = (home.name, order, block.instruction, block.device, block.number)
        label = dict(zip(BLOCK, values, strict=True))
        records = [record for record in journal.records if record["block"] == block.number]
        progress = BlockProgress.of(journal.events, block.number)
        # Demonstrations go on for as many episodes as were asked for.
        planned = max([len(study.trials), *(attempt.trial for attempt in progress.attempts)])
        kinds = {record["kind"] for record in records}
        before = done[: done.index(block.number)] if block.number in done else []
        summary = {
            "planned": planned,
            "pending": len(progress.pending(planned)),
            "uncalibrated": Kind.CALIBRATION_SKIPPED in kinds and Kind.CALIBRATED not in kinds,
            "unchecked": Kind.CHECK_SKIPPED in kinds and Kind.GAZE_CHECKED not in kinds,
            "in_order": max(before, default=0) < block.number,
        }
        yield "blocks", label | summary
        for table, row in _block_rows(home, progress, records):
            yield table, label | row


def _block_rows(home: Path, progress: BlockProgress, records: list[dict[str, Any]]) -> _Rows:
    about = {(record["bag"], record["kind"]): record for record in records}
    for attempt in progress.attempts:
        saved = about.get((attempt.bag, Kind.SAVED), {})
        streams = {each["topic"]: StreamReport(**each) for each in saved.get("streams", ())}
        row = {"trial": attempt.trial, "attempt": attempt.number, "bag": attempt.bag}
        if reason := _reason_to_exclude(home, attempt, streams):
            cause = about.get((attempt.bag, Kind.REDO if attempt.saved else Kind.INTERRUPTED), {})
            yield "exclusions", row | {"reason": reason, "detail": cause.get("text", "")}
        else:
            start = about[attempt.bag, Kind.START]
            task = {name: start[name] for name in ("target", "destination")}
            quality = _quality(streams, saved.get("relay_latency_ms") or {})
            yield "trials", row | task | {"outcome": attempt.outcome} | quality
    skips = {record["trial"]: record["text"] for record in records if record["kind"] == Kind.SKIP}
    for trial in sorted(progress.skipped):
        yield "exclusions", {"trial": trial, "bag": "", "reason": "skipped", "detail": skips[trial]}
    for record in records:
        if record["kind"] == Kind.NOTE:
            yield "notes", record
        elif record["kind"] == Kind.GAZE_CHECKED and (check := record.get("check")):
            numbers = {name: _number(check.get(name)) for name in _CHECK_NUMBERS}
            yield "checks", numbers | {"passed": bool(check["passed"])}


def _reason_to_exclude(home: Path, attempt: Attempt, streams: dict[str, StreamReport]) -> str:
    if not attempt.counts:
        return "redone" if attempt.saved else "interrupted" if attempt.closed else "never closed"
    if streams and topics.GAZE not in streams:
        return "recorded without gaze"
    bag = home / attempt.bag
    # An annotation is enough: a study may be passed on without its video.
    return "" if annotation_path(bag).exists() or storage_files(bag) else "bag missing"


def _quality(streams: dict[str, StreamReport], latency_ms: dict[str, Any]) -> dict[str, Any]:
    quality: dict[str, Any] = dict.fromkeys(_NUMBERS, math.nan)
    quality["fault"] = "; ".join(filter(None, (stream.problem for stream in streams.values())))
    if (scene := streams.get(topics.SCENE)) and (gaze := streams.get(topics.GAZE)):
        quality |= {
            "scene_hz": scene.rate_hz,
            "gaze_hz": gaze.rate_hz,
            "frames_missing": scene.missing,
            "gaze_lost": (gaze.invalid + gaze.missing) / (gaze.messages + gaze.missing)
            if gaze.messages
            else 1.0,
            "longest_gap_s": max(scene.longest_gap_s, gaze.longest_gap_s),
        }
    return quality | {
        f"latency_{key}_ms": _number(latency_ms.get(key)) for key in ("median", "p99")
    }


def _number(value: Any) -> float:
    return math.nan if value is None else float(value)
