"""Annotations on disk: one JSON file a trial, in `annotations/` beside the bags."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import write_atomically
from gaze_teach_ros.gaze.metric import NO_SCORE, PhaseScore, score_phase
from gaze_teach_ros.vision.shapes import Points

FORMAT_VERSION = 1
FOLDER = "annotations"
POINTS = ("target", "destination", "effector")

Source = Literal["clicked", "tracked", "hidden"]
SOURCES: tuple[Source, ...] = get_args(Source)


@dataclass
class Annotation:
    """One trial, with a row for each frame from its start to its end.

    Points have shape (frames, 2), in full-size pixels, and are NaN where unknown or hidden.
    """

    stamps_ns: NDArray[np.int64]
    gaze: Points
    target: Points
    destination: Points
    effector: Points
    sources: dict[str, list[Source]]  # For each of POINTS, one a frame.
    grasp_ns: int | None
    release_ns: int | None
    size_px: tuple[int, int]
    reviewed: bool = False  # By a person.
    doubts: list[str] = field(default_factory=list)
    doubtful_frames: list[int] = field(default_factory=list)
    corrections: int = 0
    covered: dict[str, list[int]] = field(default_factory=dict)  # Frames that a person hid.

    def points(self, name: str) -> Points:
        return {"target": self.target, "destination": self.destination, "effector": self.effector}[
            name
        ]

    def frame_at(self, stamp_ns: int | None) -> int | None:
        """The first frame from a mark on."""
        return None if stamp_ns is None else int(np.searchsorted(self.stamps_ns, stamp_ns))

    def phases(self) -> tuple[slice | None, slice | None]:
        """The frames of the pick and of the place; None where a mark is missing."""
        grasp, release = self.frame_at(self.grasp_ns), self.frame_at(self.release_ns)
        pick = None if grasp is None else slice(0, grasp)
        return pick, None if grasp is None or release is None else slice(grasp, release)

    def scores(self, min_coverage: float = 0.5) -> tuple[PhaseScore, PhaseScore]:
        """Pick, then place. A phase that lacks one of its marks is undetermined."""
        pick, place = (
            NO_SCORE
            if part is None
            else score_phase(self.gaze[part], cue[part], self.effector[part], min_coverage)
            for part, cue in zip(self.phases(), (self.target, self.destination), strict=True)
        )
        return pick, place


def sources_of(points: Points) -> list[Source]:
    """For points that nobody has clicked."""
    return ["tracked" if known else "hidden" for known in np.isfinite(points[:, 0] + points[:, 1])]


def annotation_path(bag: Path, rater: str = "", camera: str = "") -> Path:
    """No `rater` is the study's own annotation; no `camera` is the scene video."""
    bag = bag.absolute()
    folder = bag.parent / FOLDER
    for kind, name in (("rater", rater), ("camera", camera)):
        if name and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name):
            raise GazeTeachError(
                f"the {kind} {name[:40]!r} is not safe as a folder name: "
                "use 1 to 40 letters, digits, '_' or '-'"
            )
        folder = folder / f"{kind}s" / name.lower() if name else folder
    return folder / f"{bag.name}.json"


def raters(participant_dir: Path) -> list[str]:
    """The second raters who have opened any of this participant's trials."""
    return sorted(path.name for path in participant_dir.glob(f"{FOLDER}/raters/*") if path.is_dir())


def load_annotation(bag: Path, rater: str = "", camera: str = "") -> Annotation | None:
    path = annotation_path(bag, rater, camera)
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise GazeTeachError(f"{path} was made by a newer gaze_teach_ros: upgrade")
        return _from_json(content)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, OverflowError):
        raise GazeTeachError(
            f"{path} is damaged: restore it from a backup, or delete it to annotate that trial anew"
        ) from None


def save_annotation(bag: Path, annotation: Annotation, rater: str = "", camera: str = "") -> None:
    """The file is replaced whole or not at all."""
    path = annotation_path(bag, rater, camera)
    content = {
        "format_version": FORMAT_VERSION,
        "size_px": list(annotation.size_px),
        "reviewed": annotation.reviewed,
        "corrections": annotation.corrections,
        "doubts": annotation.doubts,
        "doubtful_frames": annotation.doubtful_frames,
        "grasp_ns": annotation.grasp_ns,
        "release_ns": annotation.release_ns,
        "stamps_ns": annotation.stamps_ns.tolist(),
        "gaze": listed(annotation.gaze),
        **{name: listed(annotation.points(name)) for name in POINTS},
        "sources": annotation.sources,
        "covered": annotation.covered,
    }
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")
    except OSError as error:
        raise GazeTeachError(
            f"cannot write {path}: {error.strerror}. What was saved before is safe: "
            "mend that, then try again"
        ) from None


def listed(points: Points) -> list[list[float] | None]:
    """For JSON, which has no NaN."""
    known = np.isfinite(points[:, 0] + points[:, 1]).tolist()
    return [p if k else None for p, k in zip(np.round(points, 2).tolist(), known, strict=True)]


def _from_json(content: dict[str, Any]) -> Annotation:
    stamps_ns = np.array([_whole(stamp) for stamp in content["stamps_ns"]], dtype=np.int64)
    frames = len(stamps_ns)

    def points(name: str) -> Points:
        rows = [(np.nan, np.nan) if row is None else row for row in content[name]]
        return np.array(rows, dtype=np.float64).reshape(frames, 2)

    sources = {name: list(content["sources"][name]) for name in POINTS}
    grasp_ns, release_ns = (
        None if content[name] is None else _whole(content[name])
        for name in ("grasp_ns", "release_ns")
    )
    width_px, height_px = map(_whole, content["size_px"])
    if (
        any(len(each) != frames or not {*each} <= {*SOURCES} for each in sources.values())
        or (np.diff(stamps_ns) <= 0).any()
        or type(content["reviewed"]) is not bool
        or (grasp_ns is not None and release_ns is not None and release_ns < grasp_ns)
    ):
        raise ValueError
    return Annotation(
        stamps_ns,
        points("gaze"),
        points("target"),
        points("destination"),
        points("effector"),
        sources,
        grasp_ns,
        release_ns,
        (width_px, height_px),
        content["reviewed"],
        [str(doubt) for doubt in content["doubts"]],
        [_whole(frame) for frame in content["doubtful_frames"]],
        _whole(content["corrections"]),
        {name: list(map(_whole, hid)) for name, hid in dict(content.get("covered", {})).items()},
    )


def _whole(number: object) -> int:
    if type(number) is not int:
        raise TypeError
    return number
