"""What a checkpoint says of itself. Imports no torch, so that a launch can check it at once."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError, safe_open

from gaze_teach_ros.errors import GazeTeachError

FORMAT_VERSION = 1
JSON_KEYS = ("description", "participants", "training")


def read_header(path: Path, kind: str) -> dict[str, str]:
    if not path.is_file():
        raise GazeTeachError(f"no checkpoint at {path}: give the file that train-{kind} wrote")
    try:
        with safe_open(path, "np") as file:
            metadata = dict(file.metadata() or {})
    except SafetensorError:
        raise damaged(path) from None
    _require_ours(path, metadata, kind)
    if "crc32" not in metadata:
        raise damaged(path)
    return metadata


def damaged(path: Path) -> GazeTeachError:
    return GazeTeachError(f"{path} is damaged or no checkpoint: copy it or train it again")


def _require_ours(path: Path, metadata: Mapping[str, str], kind: str) -> None:
    if not {"format_version", "kind", *JSON_KEYS} <= metadata.keys():
        raise GazeTeachError(f"{path} is not ours: give the file that train-{kind} wrote")
    if metadata["format_version"] != str(FORMAT_VERSION):
        raise GazeTeachError(
            f"{path} has format {metadata['format_version']!r}, and this version reads "
            f"{FORMAT_VERSION}: update gaze_teach_ros"
        )
    if metadata["kind"] != kind:
        raise GazeTeachError(
            f"{path} holds a {metadata['kind']!r} model: give the file that train-{kind} wrote"
        )
