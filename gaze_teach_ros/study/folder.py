"""A study on disk: its frozen protocol, and one folder a participant."""

import itertools
import re
from pathlib import Path
from typing import Literal

from pydantic import RootModel

from gaze_teach_ros import yaml_files
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import FolderLock, write_atomically
from gaze_teach_ros.study.journal import Journal
from gaze_teach_ros.study.progress import BlockProgress
from gaze_teach_ros.study.protocol import Block, Study
from gaze_teach_ros.vision.appearance import Appearance
from gaze_teach_ros.yaml_files import Settings

FORMAT_VERSION: Literal[1] = 1
_JOURNAL = "journal.jsonl"


class FrozenStudy(Settings):
    format_version: int
    simulated: bool
    study: Study


class _Appearances(RootModel[dict[str, Appearance]]):
    pass


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._study_file = path / "study.yaml"
        self._appearance_file = path / "appearance.yaml"

    def is_study(self) -> bool:
        """A lab's own protocol may be called study.yaml too."""
        path = self._study_file
        return path.exists() and "format_version" in yaml_files.read_mapping(path)

    def frozen(self) -> FrozenStudy | None:
        if not self._study_file.exists():
            return None
        content = yaml_files.read_mapping(self._study_file)
        if "format_version" not in content:
            raise GazeTeachError(
                f"{self._study_file} is not a study folder's frozen copy, and would be "
                "overwritten: rename it, or choose another --out"
            )
        if content["format_version"] != str(FORMAT_VERSION):
            raise GazeTeachError(f"{self.path} was made by a newer gaze_teach_ros: upgrade")
        return yaml_files.validate(FrozenStudy, content, self._study_file)

    def require_frozen(self) -> FrozenStudy:
        if (frozen := self.frozen()) is None:
            raise GazeTeachError(f"{self.path} is no study folder: it has no study.yaml")
        return frozen

    def require_fit(self, study: Study, simulated: bool) -> None:
        """The protocol may change only until the first participant has begun."""
        frozen = self.frozen()
        if frozen and frozen.simulated != simulated:
            held = "simulated" if frozen.simulated else "real"
            raise GazeTeachError(f"{self.path} holds a {held} study: choose another --out")
        if frozen and self.journals():
            changed = _changed_settings(frozen.study, study)
            if changed:
                raise GazeTeachError(
                    f"the protocol has changed since this study began ({', '.join(changed)}): "
                    f"restore it as in {self._study_file}, or start a new study with another --out"
                )

    def freeze(self, study: Study, simulated: bool) -> None:
        self.require_fit(study, simulated)
        if self.frozen() and self.journals():
            return
        self.path.mkdir(parents=True, exist_ok=True)
        content = FrozenStudy(format_version=FORMAT_VERSION, simulated=simulated, study=study)
        write_atomically(self._study_file, yaml_files.dump(content.model_dump(mode="json")))

    def journals(self) -> dict[str, Journal]:
        """The journal of each participant who has begun."""
        journals = {path.parent.name: Journal(path) for path in self.path.glob(f"*/{_JOURNAL}")}
        return {name: journal for name, journal in journals.items() if journal.order}

    def participant_dir(self, participant: str) -> Path:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,31}", participant):
            raise GazeTeachError(
                f"participant id {participant[:40]!r} is not safe as a folder name: "
                "use 1 to 32 letters, digits, '_' or '-', such as P01"
            )
        # p01 is P01: on some disks, and to the person who typed it.
        existing = (path for path in self.path.glob("*") if path.is_dir())
        same = (path for path in existing if path.name.lower() == participant.lower())
        return next(same, self.path / participant)

    def journal(self, participant: str) -> Journal:
        return self.journal_in(self.participant_dir(participant))

    @staticmethod
    def journal_in(participant_dir: Path) -> Journal:
        return Journal(participant_dir / _JOURNAL)

    def lock(self, participant: str) -> FolderLock:
        folder = self.participant_dir(participant)
        folder.mkdir(exist_ok=True)
        try:
            return FolderLock(folder)
        except BlockingIOError:
            raise GazeTeachError(
                f"{folder.name} is already being recorded by another run: stop that one first"
            ) from None

    def order_of(self, study: Study, participant: str) -> str:
        """The participant's own order or, for a newcomer, the one that the fewest have had."""
        if own := self.journal(participant).order:
            return own
        taken = [journal.order for journal in self.journals().values()]
        return min(study.orders, key=taken.count)

    def unfinished_blocks(self, study: Study, participant: str) -> list[Block]:
        events = self.journal(participant).events
        blocks = study.blocks(self.order_of(study, participant))
        return [block for block in blocks if not BlockProgress.of(events, block.number).finished]

    def simulated_participant(self, study: Study, device: str | None) -> str:
        """The first of SIM01, SIM02, ... who still has a block to do on `device`."""
        return next(
            name
            for name in map("SIM{:02d}".format, itertools.count(1))
            if any(device in (None, block.device) for block in self.unfinished_blocks(study, name))
        )

    def taught_appearances(self) -> dict[str, Appearance]:
        path = self._appearance_file
        content = yaml_files.read_mapping(path) if path.exists() else {}
        return yaml_files.validate(_Appearances, content, path).root

    def teach(self, name: str, appearance: Appearance) -> None:
        taught = _Appearances(self.taught_appearances() | {name: appearance})
        content = taught.model_dump(mode="json", exclude_none=True)
        write_atomically(self._appearance_file, yaml_files.dump(content))


def _changed_settings(before: Study, after: Study) -> list[str]:
    # Appearance follows the room's lighting; it is no part of what participants are asked.
    # JSON, unlike ==, notices a change in the order of a mapping such as `instructions`.
    return [
        name
        for name in Study.model_fields
        if name != "appearance"
        and before.model_dump_json(include={name}) != after.model_dump_json(include={name})
    ]
