"""Writing and locking files so that a crash or a second process harms nothing."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from gaze_teach_ros.errors import GazeTeachError


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` once it is whole and on the disk."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")


class FolderLock:
    """Holds a folder until closed, or until the process dies. Raises BlockingIOError if taken."""

    def __init__(self, folder: Path) -> None:
        import fcntl  # recording is Linux-only, but reading what was recorded is not

        self._descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        os.close(self._descriptor)


def claim_folder(folder: Path) -> FolderLock:
    """For one run's results. It is made if need be."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return FolderLock(folder)
    except BlockingIOError:
        raise GazeTeachError(f"another run is using {folder}: stop that one first") from None
