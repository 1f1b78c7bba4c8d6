"""Where reports lie. Each lists its own files, so that nothing else is replaced or removed."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import write_atomically

DEFAULT_NAME = "report"
PAGE = "report.html"
_MANIFEST = ".gaze-teach-report.json"
_ELSEWHERE = ".reports-elsewhere"  # in the study's folder: one path a line


@dataclass(frozen=True)
class Manifest:
    study: str  # its folder
    participants: list[str]
    files: list[str]


def read_manifest(folder: Path) -> Manifest | None:
    try:
        return TypeAdapter(Manifest).validate_json((folder / _MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


def require_free(out: Path) -> None:
    if out.exists() and not read_manifest(out) and (out.is_file() or any(out.iterdir())):
        raise GazeTeachError(
            f"{out} holds something other than a report, and is kept: choose another --out"
        )


def replace_report(
    out: Path, study: Path, participants: Sequence[str], files: Mapping[str, bytes]
) -> None:
    """An older report's files all go, since they may show what this one leaves out."""
    require_free(out)
    out.mkdir(parents=True, exist_ok=True)
    study, out = study.resolve(), out.resolve()
    if not out.is_relative_to(study) and out not in _elsewhere(study):
        # A study on a read-only disk can still be reported on.
        with contextlib.suppress(OSError), (study / _ELSEWHERE).open("a", encoding="utf-8") as log:
            print(out, file=log)
    _remove_files(out)
    manifest = Manifest(str(study), list(participants), list(files))
    write_atomically(out / _MANIFEST, json.dumps(asdict(manifest), indent=1))
    for name, content in files.items():
        (out / name).write_bytes(content)


def reports_of(study: Path, participant: str) -> list[Path]:
    """The reports of this study that show `participant`."""
    study, found = study.resolve(), []
    for folder in [*sorted(path.parent for path in study.rglob(_MANIFEST)), *_elsewhere(study)]:
        manifest = read_manifest(folder)
        if manifest and participant.lower() in map(str.lower, manifest.participants):
            # Another study may have been reported there since, with a P01 of its own.
            of = Path(manifest.study)
            if folder.is_relative_to(study) or of == study or not of.exists():
                found.append(folder)
    return found


def remove_report(folder: Path) -> None:
    _remove_files(folder)
    (folder / _MANIFEST).unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # the user's own files stay
        folder.rmdir()


def _remove_files(folder: Path) -> None:
    manifest = read_manifest(folder)
    for name in manifest.files if manifest else ():
        (folder / Path(name).name).unlink(missing_ok=True)


def _elsewhere(study: Path) -> list[Path]:
    log = study / _ELSEWHERE
    return list(map(Path, log.read_text("utf-8").splitlines())) if log.exists() else []
