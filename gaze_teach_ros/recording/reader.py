"""Reads any rosbag2 bag from its storage files, trusting no index or count."""

import contextlib
import re
import shutil
import sqlite3
import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml
import zstandard
from mcap.exceptions import McapError
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.recording.bag import Record, Topic
from gaze_teach_ros.recording.metadata import METADATA_FILE, ROOT_KEY, FileTally

_STORAGE_SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
_DAMAGE = (
    KeyError,
    McapError,
    OverflowError,
    ValueError,
    sqlite3.DatabaseError,
    struct.error,
    zstandard.ZstdError,
)


class DamagedFileError(GazeTeachError):
    pass


def storage_files(bag: Path) -> list[Path]:
    """The files of a bag's folder in recording order, or the one file that `bag` is."""
    candidates = bag.iterdir() if bag.is_dir() else [bag]
    files = [path for path in candidates if path.name.endswith(_STORAGE_SUFFIXES)]
    files = [path for path in files if path.is_file() and not path.name.startswith(".")]
    return sorted(files, key=lambda path: [int(n) for n in re.findall(r"\d+", path.name)])


def find_bags(root: Path) -> list[Path]:
    """Every bag at or under `root`."""
    if not root.exists():
        raise GazeTeachError(f"{root} does not exist")
    candidates = [root, *(path for path in root.rglob("*") if path.is_dir())]
    bags = [path for path in candidates if storage_files(path) or (path / METADATA_FILE).exists()]
    if not bags:
        raise GazeTeachError(f"no rosbag2 bag (.mcap or .db3) in {root}")
    return sorted(bags)


def read_file(path: Path) -> Iterator[Topic | Record]:
    """Each topic, then its messages, as stored. Raises DamagedFileError where the file breaks."""
    try:
        with _readable(path) as plain:
            yield from _read_mcap(plain) if plain.suffix == ".mcap" else _read_sqlite(plain)
    except _DAMAGE:
        raise DamagedFileError(
            f"{path} is cut short or damaged: `gaze-teach recover {path.parent}` keeps the rest"
        ) from None


def read_bag(bag: Path) -> Iterator[Record]:
    for path in _complete_storage_files(bag):
        yield from (item for item in read_file(path) if isinstance(item, Record))


def tally_file(path: Path) -> FileTally:
    tally = FileTally(path)
    for item in read_file(path):
        if isinstance(item, Topic):
            tally.topics[item.name] = item
        else:
            tally.add(item)
    return tally


def tally_bag(bag: Path) -> list[FileTally]:
    return [tally_file(path) for path in _complete_storage_files(bag)]


def _complete_storage_files(bag: Path) -> list[Path]:
    for name in listed_files(bag) or ():
        if not (bag / name).exists():
            raise GazeTeachError(f"{bag} lacks its file {name}: copy the whole folder again")
    return storage_files(bag)


def listed_files(bag: Path) -> list[str] | None:
    """The storage files that metadata.yaml names; None if it is absent or unreadable."""
    try:
        information = yaml.safe_load((bag / METADATA_FILE).read_bytes())[ROOT_KEY]
        return [Path(name).name for name in information["relative_file_paths"]]
    except (FileNotFoundError, NotADirectoryError, KeyError, TypeError, yaml.YAMLError):
        return None


@contextlib.contextmanager
def _readable(path: Path) -> Iterator[Path]:
    """The file itself; or a copy, where reading needs to unpack it or would write beside it."""
    if path.suffix == ".mcap":
        yield path
        return
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, path.name.removesuffix(".zstd"))
        if path.suffix == ".zstd":
            with path.open("rb") as packed, copy.open("wb") as unpacked:
                zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
        else:
            for suffix in ("", "-wal", "-journal"):
                if (part := path.with_name(path.name + suffix)).exists():
                    shutil.copyfile(part, Path(scratch, part.name))
        yield copy


def _read_mcap(path: Path) -> Iterator[Topic | Record]:
    schemas = {0: Schema(id=0, name="", encoding="", data=b"")}
    names: dict[int, str] = {}
    with path.open("rb") as file:
        # No record is longer than its file, but a damaged length can say that it is.
        reader = StreamReader(file, validate_crcs=True, record_size_limit=path.stat().st_size)
        for item in reader.records:
            if isinstance(item, Message):
                yield Record(names[item.channel_id], item.log_time, item.data)
            elif isinstance(item, Schema):
                schemas[item.id] = item
            elif isinstance(item, Channel) and item.id not in names:
                names[item.id] = item.topic
                schema = schemas[item.schema_id]
                yield Topic(
                    item.topic,
                    schema.name,
                    schema.data.decode(errors="replace"),
                    item.metadata.get("topic_type_hash", ""),
                    item.metadata.get("offered_qos_profiles", ""),
                    schema.encoding,
                )


def _read_sqlite(path: Path) -> Iterator[Topic | Record]:
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        names = {}
        for row in map(dict, database.execute("SELECT * FROM topics")):
            names[row["id"]] = row["name"]
            yield Topic(
                row["name"],
                row["type"],
                type_hash=row.get("type_description_hash", ""),
                qos=row.get("offered_qos_profiles", ""),
            )
        query = "SELECT topic_id, timestamp, data FROM messages ORDER BY id"
        for topic_id, received_ns, data in database.execute(query):
            yield Record(names[topic_id], received_ns, data)
