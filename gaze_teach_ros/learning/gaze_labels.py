"""Predicted gaze on a robot's camera: one JSON file a bag, in `gaze_labels/` beside the bags.

Labels from several gaze models can lie side by side, each set under its own name.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.annotation.store import listed
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import write_atomically
from gaze_teach_ros.learning.attempts import Phase
from gaze_teach_ros.learning.cache import Size, nearest
from gaze_teach_ros.vision.shapes import Points

FORMAT_VERSION = 1
FOLDER = "gaze_labels"
DEFAULT_NAME = "default"

_SAME_FRAME_NS = 1_000_000


@dataclass(frozen=True, eq=False)
class GazeLabels:
    """A point for each labelled frame, in the camera's own pixels; NaN where there is none."""

    stamps_ns: NDArray[np.int64]
    points: Points
    size_px: Size
    model: str = ""  # the checkpoint that predicted them
    participants: tuple[str, ...] = ()  # whose gaze that model learnt from

    def at(self, stamps_ns: NDArray[np.int64], size_px: Size) -> Points:
        """For those frames once resized to `size_px`; NaN for a frame that has no label."""
        if not len(self.stamps_ns):
            return np.full((len(stamps_ns), 2), np.nan)
        rows = nearest(self.stamps_ns, stamps_ns)
        labelled = np.abs(self.stamps_ns[rows] - stamps_ns) <= _SAME_FRAME_NS
        scaled = (self.points[rows] + 0.5) * np.divide(size_px, self.size_px) - 0.5
        return np.where(labelled[:, None], scaled, np.nan)


def labels_path(bag: Path, camera: str, phase: Phase, name: str = DEFAULT_NAME) -> Path:
    """`phase` is the gaze model's own. It may label any frame: a policy's pick runs on a little."""
    for each in (name, camera):
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", each):
            raise GazeTeachError(
                f"{each[:40]!r} is not safe as a folder name: use 1 to 40 letters, digits, _ or -"
            )
    bag = bag.absolute()
    return bag.parent / FOLDER / name.lower() / camera / f"{bag.name}.{phase}.json"


def save_labels(
    bag: Path, camera: str, phase: Phase, labels: GazeLabels, name: str = DEFAULT_NAME
) -> Path:
    path = labels_path(bag, camera, phase, name)
    content = {
        "format_version": FORMAT_VERSION,
        "model": labels.model,
        "participants": list(labels.participants),
        "size_px": list(labels.size_px),
        "stamps_ns": labels.stamps_ns.tolist(),
        "points": listed(labels.points),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps(content) + "\n")
    return path


def load_labels(
    bag: Path, camera: str, phase: Phase, name: str = DEFAULT_NAME
) -> GazeLabels | None:
    path = labels_path(bag, camera, phase, name)
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise GazeTeachError(f"{path} was made by a newer gaze_teach_ros: upgrade")
        stamps_ns = np.array(content["stamps_ns"], dtype=np.int64)
        rows = [(np.nan, np.nan) if row is None else row for row in content["points"]]
        points = np.array(rows, dtype=np.float64).reshape(len(stamps_ns), 2)
        width_px, height_px = map(int, content["size_px"])
        if (np.diff(stamps_ns) <= 0).any() or min(width_px, height_px) < 1:
            raise ValueError
        people = tuple(map(str, content["participants"]))
        return GazeLabels(stamps_ns, points, (width_px, height_px), str(content["model"]), people)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, OverflowError):
        raise GazeTeachError(f"{path} is damaged: run `gaze-teach label-gaze` again") from None
