"""Taking a participant out of a study, and finding what cannot be deleted from here."""

import contextlib
import datetime
import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gaze_teach_ros.analysis.records import cut_from
from gaze_teach_ros.analysis.report_folder import remove_report, reports_of
from gaze_teach_ros.annotation import store
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.recording.reader import storage_files
from gaze_teach_ros.study.events import Event, Kind, State
from gaze_teach_ros.study.exports import exports_of
from gaze_teach_ros.study.folder import StudyFolder

_LOG = "withdrawals.txt"  # one date a line, and no id
_JOURNAL_NAME = StudyFolder.journal_in(Path()).path.name
_MAX_HEADER_BYTES = 100_000_000  # safetensors' own limit


@dataclass(frozen=True)
class Withdrawal:
    participant: str
    folders: list[Path]  # to delete: their own, others that bear their id, their uncut recordings
    reports: list[Path]  # to delete
    backups: list[str]  # recordings on the glasses' SD card
    exports: list[Path]  # datasets that hold their episodes among other people's
    checkpoints: list[Path]  # trained on them
    unlabelled: list[Path]  # checkpoints that do not say whom they were trained on
    elsewhere: list[Path]  # to check: they may hold more of their data, or someone else's


def plan_withdrawal(folder: StudyFolder, typed: str, searched: Sequence[Path]) -> Withdrawal:
    """Changes nothing. Checkpoints are looked for in the study and under `searched`."""
    folder.require_frozen()
    home = folder.participant_dir(typed)
    if home.is_dir() and not _holds_a_participant(home):
        raise GazeTeachError(f"{home} is no participant's folder, and is kept: check the id")
    namesakes = list(_namesakes(folder.path, home))
    # A pilot study that is kept in this one has a P01 of its own.
    doubtful = [path for path in namesakes if StudyFolder(path.parent).is_study()]
    folders = [path for path in (*namesakes, home) if path.is_dir() and path not in doubtful]
    trained_on = {path: _trained_on(path) for path in _checkpoints([folder.path, *searched])}
    recordings = _source_recordings(folder, home, [*folders, *doubtful])
    doubtful += [bag for bag, shared in recordings.items() if shared]
    folders = [bag for bag, shared in recordings.items() if not shared] + folders
    linked = (path.resolve() for each in folders for path in each.rglob("*") if path.is_symlink())
    plan = Withdrawal(
        participant=home.name,
        folders=folders,
        reports=reports_of(folder.path, home.name),
        backups=_backups(folder, home),
        exports=sorted({path for each in folders for path in exports_of(each)}),
        checkpoints=[p for p, ids in trained_on.items() if ids and home.name.lower() in ids],
        unlabelled=[path for path, ids in trained_on.items() if ids is None],
        elsewhere=doubtful + [path for path in linked if not path.is_relative_to(home.resolve())],
    )
    if not (plan.folders or plan.reports or plan.checkpoints):
        others = sorted(path.parent.name for path in folder.path.glob(f"*/{_JOURNAL_NAME}"))
        raise GazeTeachError(
            f"{folder.path} holds nothing of {typed}: its participants are "
            f"{', '.join(others) or 'none'}"
        )
    return plan


def withdraw(folder: StudyFolder, plan: Withdrawal) -> None:
    """If it is interrupted, running it again finishes it: the journal goes last."""
    home = folder.participant_dir(plan.participant)
    enrolled = (home / _JOURNAL_NAME).exists()
    with contextlib.ExitStack() as held:
        if home.is_dir() and sys.platform == "linux":  # nothing records elsewhere
            held.callback(folder.lock(plan.participant).close)
        for report in plan.reports:
            remove_report(report)
        for each in plan.folders:
            _delete(each)
    if enrolled:
        with (folder.path / _LOG).open("a", encoding="utf-8") as log:
            print(datetime.date.today(), file=log)


def withdrawal_count(root: Path) -> int:
    return len((root / _LOG).read_bytes().split()) if (root / _LOG).exists() else 0


def _holds_a_participant(home: Path) -> bool:
    children = list(home.iterdir())
    names = {_JOURNAL_NAME, store.FOLDER}
    return not children or any(path.name in names or storage_files(path) for path in children)


def _namesakes(root: Path, home: Path) -> Iterator[Path]:
    """Such as an import of their SD-card backup, or a cache."""
    for parent, names, files in os.walk(root):
        if _JOURNAL_NAME in files:  # in someone else's folder, that is a rater's name
            names.clear()
        for name in [name for name in names if name.lower() == home.name.lower()]:
            names.remove(name)
            if Path(parent, name) != home:
                yield Path(parent, name)


def _events(home: Path) -> list[Event] | None:
    """None if the journal is damaged, which must not stand in the way of deleting it."""
    try:
        return StudyFolder.journal_in(home).events
    except GazeTeachError:
        return None


def _source_recordings(folder: StudyFolder, home: Path, found: list[Path]) -> dict[Path, bool]:
    """Those that their trials were cut out of, and whether each is someone else's too."""
    if not (names := cut_from(_events(home) or ())):
        return {}
    others = [each for each in folder.path.iterdir() if each.is_dir() and each != home]
    shared = {name for other in others for name in cut_from(_events(other) or ())}
    return {
        path: path.name in shared or any(map(path.parent.is_relative_to, others))
        for path in sorted(folder.path.rglob("*"))
        if path.name in names and storage_files(path) and not any(map(path.is_relative_to, found))
    }


def _delete(folder: Path) -> None:
    if folder.is_dir():  # a bag may be one file
        real = folder.resolve()  # a participant's folder may have been moved to a larger disk
        for path in sorted(real.iterdir(), key=lambda path: path.name == _JOURNAL_NAME):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        real.rmdir()
    folder.unlink(missing_ok=True)


def _backups(folder: StudyFolder, home: Path) -> list[str]:
    """The glasses begin a recording each time that a block gets as far as its trials."""
    devices = folder.require_frozen().study.devices
    if (events := _events(home)) is None:
        return [f'any whose name starts with "{home.name} block"']
    # A block with no tracker opens past its calibration.
    tracked = {e.block for e in events if e.kind == Kind.OPENED and e.state == State.CALIBRATION}
    days: dict[int, dict[str, None]] = {}
    for event in events:
        on_glasses = event.device in devices and devices[event.device].tracker != "vive"
        if event.state == State.READY and event.block in tracked and on_glasses:
            day = datetime.date.fromtimestamp(event.stamp_ns / 1e9)
            days.setdefault(event.block, {})[str(day)] = None
    named = [f'"{home.name} block {block}" of {" and ".join(when)}' for block, when in days.items()]
    return named + [f"the folder {name}" for name in sorted(cut_from(events))]


def _checkpoints(roots: Sequence[Path]) -> list[Path]:
    found = {root.resolve() for root in roots if root.is_file()}
    for root in roots:
        for parent, names, files in os.walk(root):
            names[:] = [name for name in names if not name.startswith(".")]
            found |= {Path(parent, n).resolve() for n in files if n.endswith(".safetensors")}
    return sorted(found)


def _trained_on(checkpoint: Path) -> set[str] | None:
    """In lower case; None if the header does not say."""
    try:
        with checkpoint.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(length if length <= _MAX_HEADER_BYTES else 0))
        ids = json.loads(header["__metadata__"]["participants"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return {str(each).lower() for each in ids} if isinstance(ids, list) else None
