"""What there is to annotate under a folder."""

import hashlib
import math
from dataclasses import dataclass
from pathlib import Path

from gaze_teach_ros import topics
from gaze_teach_ros.annotation.clip import cameras_of, topics_in
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.recording.reader import DamagedFileError, find_bags
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.progress import BlockProgress


@dataclass(frozen=True)
class Catalogue:
    trials: list[Path]
    recordings: list[Path]  # Scene video in which no trial is marked.
    problems: list[str]  # One line for each bag that cannot be read.


def study_around(root: Path) -> StudyFolder | None:
    """`root` may be the study, one participant's folder or one bag."""
    folders = map(StudyFolder, [root.absolute(), *root.absolute().parents][:3])
    return next((folder for folder in folders if folder.is_study()), None)


def catalogue(root: Path, camera: str = "") -> Catalogue:
    """Attempts that were redone or interrupted are left out, as they are from the results."""
    root = root.resolve()
    bags = find_bags(root.parent if root.is_file() else root)
    uncounted = {bag for home in {bag.parent for bag in bags} for bag in _uncounted(home)}
    found, cameras = Catalogue([], [], []), set()
    for bag in bags:
        if bag in uncounted or bag.parent.name.startswith(".partial"):
            continue
        try:
            names = topics_in(bag)
        except DamagedFileError as error:
            found.problems.append(str(error))
            continue
        if (topics.camera(camera) if camera else topics.SCENE) not in names:
            cameras |= set(cameras_of(bag))
        elif camera or topics.EVENT in names:
            found.trials.append(bag)
        else:
            found.recordings.append(bag)
    if found.trials or found.recordings:
        return found
    cure = f"give --camera with one of {', '.join(sorted(cameras))}" if cameras else ""
    raise GazeTeachError(
        f"no bag in {root} has {f'the camera {camera!r}' if camera else 'scene video'}: "
        + (
            cure
            or next(iter(found.problems), "drop --camera" if camera else "give a study's folder")
        )
    )


def sample(bags: list[Path], share: float, seed: int) -> list[Path]:
    """At random from each participant's trials. A later participant does not change the draw."""

    def lot(bag: Path) -> bytes:
        return hashlib.sha256(f"{seed}/{bag.parent.name}/{bag.name}".encode()).digest()

    drawn = []
    for home in {bag.parent for bag in bags}:
        own = sorted((bag for bag in bags if bag.parent == home), key=lot)
        drawn += own[: math.ceil(round(share * len(own), 6))]
    return sorted(drawn)


def _uncounted(home: Path) -> set[Path]:
    events = StudyFolder.journal_in(home).events
    blocks = (BlockProgress.of(events, number) for number in {event.block for event in events})
    return {home / each.bag for block in blocks for each in block.attempts if not each.counts}
