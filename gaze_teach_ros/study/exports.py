"""Where a participant's trials were exported to, so that a withdrawal can name those copies."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

_LOG = "exports.txt"  # in the participant's folder: one path a line


def note_export(bags: Iterable[Path], out: Path) -> None:
    for home in {bag.parent for bag in bags}:
        # A study on a read-only disk can still be exported.
        with contextlib.suppress(OSError), (home / _LOG).open("a", encoding="utf-8") as log:
            print(out.resolve(), file=log)


def exports_of(folder: Path) -> set[Path]:
    """Also those that have gone, since they may only have been moved."""
    logs = folder.rglob(_LOG)
    return {Path(line) for log in logs for line in log.read_text("utf-8").splitlines()}
