"""One person's sitting at the annotator: the queue, the open trial, and undo."""

import functools
import threading
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from gaze_teach_ros.annotation.catalogue import Catalogue, study_around
from gaze_teach_ros.annotation.clip import Clip
from gaze_teach_ros.annotation.cut import Cut, cut_trial
from gaze_teach_ros.annotation.propose import propose
from gaze_teach_ros.annotation.retrack import Retracker
from gaze_teach_ros.annotation.store import (
    Annotation,
    annotation_path,
    load_annotation,
    save_annotation,
)
from gaze_teach_ros.errors import GazeTeachError

_UNDO_STEPS = 200


@dataclass
class History:
    undone: list[Annotation] = field(default_factory=list)
    earlier: deque[Annotation] = field(default_factory=lambda: deque(maxlen=_UNDO_STEPS))


@dataclass(frozen=True)
class Standing:
    reviewed: bool = False
    doubts: int = 0
    problem: str = ""


class Workbench:
    """The file is the truth: every change is saved before it is shown. Any thread may call."""

    def __init__(self, root: Path, found: Catalogue, rater: str = "", camera: str = "") -> None:
        self.rater, self.camera, self.problems = rater, camera, found.problems
        self.folder = study_around(root.resolve())
        self.frozen = self.folder.require_frozen() if self.folder else None
        self.min_coverage = self.frozen.study.min_coverage if self.frozen else 0.5
        self.base = self.folder.path if self.folder else root.resolve().parent
        self.trials = {self._name(bag): bag for bag in found.trials}
        self.recordings = {self._name(bag): bag for bag in found.recordings}
        self.histories: dict[str, History] = defaultdict(History)
        self._editing, self._opening = threading.RLock(), threading.Lock()
        self._open = functools.lru_cache(2)(lambda bag: Retracker(Clip(bag, camera)))
        self._standing = functools.lru_cache(100_000)(self._read_standing)

    def queue(self) -> dict[str, Standing]:
        """The most doubtful first, and the reviewed last."""
        each = {name: self._standing(name, self.revision(name)) for name in list(self.trials)}
        return dict(sorted(each.items(), key=lambda e: (e[1].reviewed, -e[1].doubts, e[0])))

    def video(self, name: str) -> Retracker:
        bag = self._present(self.recordings.get(name) or self._bag(name))
        with self._opening:
            return self._open(bag)

    def revision(self, name: str) -> str:
        """Changes with every save, whoever made it."""
        try:
            stat = annotation_path(self._bag(name), self.rater, self.camera).stat()
        except FileNotFoundError:
            return ""
        return f"{stat.st_ino}-{stat.st_mtime_ns}"

    def annotation(self, name: str) -> tuple[Annotation, str]:
        """With its revision."""
        with self._editing:
            bag, clip = self._bag(name), self.video(name).clip
            if len(clip.span) == 0 or clip.size_px[0] == 0:
                raise GazeTeachError(f"{name} has no picture between its start and its end")
            if (annotation := load_annotation(bag, self.rater, self.camera)) is None:
                annotation = propose(clip)
                save_annotation(bag, annotation, self.rater, self.camera)
            if annotation.stamps_ns.tolist() != clip.stamps_ns[clip.span].tolist():
                raise GazeTeachError(
                    f"{annotation_path(bag, self.rater, self.camera)} belongs to other frames "
                    "than its bag's: move it away to annotate this trial anew"
                )
            return annotation, self.revision(name)

    def change(self, name: str, revision: str, edit: Callable[[Annotation], Annotation]) -> None:
        with self._editing:
            old, history = self._current(name, revision), self.histories[name]
            save_annotation(self._bag(name), edit(old), self.rater, self.camera)
            history.earlier.append(old)
            history.undone.clear()

    def review(self, name: str, revision: str) -> None:
        self.change(name, revision, lambda old: replace(old, reviewed=True))

    def step_back(self, name: str, revision: str, redo: bool = False) -> None:
        with self._editing:
            current, history = self._current(name, revision), self.histories[name]
            source, sink = history.earlier, history.undone
            if not (taken := sink if redo else source):
                raise GazeTeachError(f"there is nothing to {'redo' if redo else 'undo'}")
            save_annotation(self._bag(name), taken[-1], self.rater, self.camera)
            taken.pop()
            (source if redo else sink).append(current)

    def cut(self, name: str, cut: Cut) -> str:
        """Returns the new trial's name."""
        if self.folder is None or name not in self.recordings:
            raise GazeTeachError("only a recording inside a study can be cut: give --study")
        with self._editing:
            bag = cut_trial(self.folder, self.video(name).clip, cut)
            made = self._name(bag)
            stem = made.rpartition("_attempt")[0] + "_attempt"
            self.trials = {n: b for n, b in self.trials.items() if not n.startswith(stem)}
            self.trials[made] = bag
            save_annotation(bag, propose(Clip(bag)))
            return made

    def _current(self, name: str, revision: str) -> Annotation:
        annotation, latest = self.annotation(name)
        if latest != revision:
            raise GazeTeachError("this trial was changed in another window: look, and try again")
        return annotation

    def _read_standing(self, name: str, _revision: str) -> Standing:
        try:
            annotation = load_annotation(self._bag(name), self.rater, self.camera)
        except GazeTeachError as error:
            return Standing(problem=str(error))
        return Standing(annotation.reviewed, len(annotation.doubts)) if annotation else Standing()

    def _bag(self, name: str) -> Path:
        if name not in self.trials:
            raise GazeTeachError("there is no such trial here: choose one from the list")
        return self.trials[name]

    def _present(self, bag: Path) -> Path:
        """Or a save would bring back the folder of someone who has since withdrawn."""
        if not bag.exists():
            raise GazeTeachError(f"{bag} has been removed: start the annotator again")
        return bag

    def _name(self, bag: Path) -> str:
        return bag.relative_to(self.base).as_posix()
