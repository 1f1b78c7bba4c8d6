"""Makes interrupted bags whole."""

import contextlib
import itertools
from pathlib import Path

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import FolderLock
from gaze_teach_ros.recording import reader
from gaze_teach_ros.recording.bag import Topic
from gaze_teach_ros.recording.mcap_writer import McapFile
from gaze_teach_ros.recording.metadata import FileTally, write_metadata


def recover_bag(bag: Path) -> int | None:
    """Mend `bag` and return how many messages it holds, or None if it was whole already."""
    bag = bag if bag.is_dir() else bag.parent
    try:
        lock = FolderLock(bag)
    except BlockingIOError:
        raise GazeTeachError(f"{bag} is being recorded now: recover it afterwards") from None
    with contextlib.closing(lock):
        with contextlib.suppress(reader.DamagedFileError):
            if reader.listed_files(bag) is not None:
                reader.tally_bag(bag)
                return None
        files = [_whole(path) for path in reader.storage_files(bag)]
        if not files:
            raise GazeTeachError(f"{bag} has no .mcap or .db3 file: copy the whole folder again")
        write_metadata(files)
        return sum(file.counts.total() for file in files)


def recover_interrupted(folder: Path, pattern: str) -> list[str]:
    """Mends the bags that a crash left open, and gives a line for each."""
    bags = sorted(path for path in folder.glob(pattern) if reader.storage_files(path))
    unclosed = [bag for bag in bags if reader.listed_files(bag) is None]
    return [f"Recovered {bag.name}: {recover_bag(bag)} messages." for bag in unclosed]


def _whole(path: Path) -> FileTally:
    if path.suffix == ".zstd":
        raise GazeTeachError(f"{path} is compressed: unpack it with `zstd -d --rm`, then recover")
    try:
        return reader.tally_file(path)
    except reader.DamagedFileError:
        if path.suffix != ".mcap":
            raise GazeTeachError(f"{path} is damaged: try the sqlite3 shell's .recover") from None
    return _rewrite(path)


def _rewrite(path: Path) -> FileTally:
    partial = path.with_name(f"{path.name}.partial")
    partial.unlink(missing_ok=True)
    copy = McapFile(partial)
    try:
        with contextlib.suppress(reader.DamagedFileError):
            for item in reader.read_file(path):
                copy.add_topic(item) if isinstance(item, Topic) else copy.write(item)
        copy.close()
        # What lies beyond the damage may still be of use to someone, so the original stays.
        names = (path.with_name(f"{path.name}.damaged{n or ''}") for n in itertools.count())
        path.rename(next(name for name in names if not name.exists()))
        copy.tally.path = partial.replace(path)
    finally:
        copy.abandon()
        partial.unlink(missing_ok=True)
    return copy.tally
