"""Which bags a model learns from, and where in each the pick and the place lie."""

import functools
import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Literal, get_args

from gaze_teach_ros import topics
from gaze_teach_ros.annotation.clip import topics_in
from gaze_teach_ros.annotation.gripper import gripper_marks
from gaze_teach_ros.annotation.store import load_annotation
from gaze_teach_ros.control.arms import SIDES
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.recording.reader import find_bags
from gaze_teach_ros.recording.trial_bag import read_trial
from gaze_teach_ros.study.events import Event, Kind
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.progress import BlockProgress

Phase = Literal["pick", "place", "whole"]
PHASES: tuple[Phase, ...] = get_args(Phase)
FOREVER_NS = 2**62

_FAILED = {"failure": "failed", "timeout": "timed out"}


@dataclass(frozen=True)
class Selection:
    """An empty field takes any value. So does a bag that does not say, such as an imported one."""

    device: str = ""
    instruction: str = ""
    target: str = ""
    destination: str = ""
    phase: Phase = "whole"


@dataclass(frozen=True)
class Attempt:
    """One bag that counts. An imported one has no names, and spans all time."""

    bag: Path
    participant: str = ""
    device: str = ""
    instruction: str = ""
    target: str = ""
    destination: str = ""
    simulated: bool = False
    start_ns: int = 0
    end_ns: int = FOREVER_NS
    grasp_ns: int | None = None
    release_ns: int | None = None

    def span_ns(self, phase: Phase) -> tuple[int, int]:
        """From, and up to. Only for a phase that the attempt was selected for."""
        begin_ns = self.grasp_ns if phase == "place" else self.start_ns
        end_ns = {"pick": self.grasp_ns, "place": self.release_ns, "whole": self.end_ns}[phase]
        if begin_ns is None or end_ns is None:
            raise GazeTeachError(f"{self.bag} has no {phase} marked: run `gaze-teach annotate`")
        return begin_ns, end_ns


@dataclass
class Found:
    attempts: list[Attempt] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # bags, by reason

    @property
    def summary(self) -> str:
        reasons = ", ".join(f"{count} {reason}" for reason, count in self.left_out.most_common())
        return f"{len(self.attempts)} episodes" + f" (left out: {reasons})" * bool(reasons)


def find_attempts(root: Path, selection: Selection, needs: Collection[str] = ()) -> Found:
    """The attempts under `root` that were kept, did not fail, and hold every topic in `needs`."""
    root = root.resolve()
    journal_of = functools.lru_cache(1)(_journal_by_bag)
    found, cameras = Found(), set()
    for bag in find_bags(root.parent if root.is_file() else root):
        if bag.parent.name.startswith(".partial"):
            continue
        events, reason = journal_of(bag.parent).get(bag.name, (None, ""))
        if not reason:
            names = topics_in(bag)
            cameras |= {name.split("/")[2] for name in names if name.startswith("/camera/")}
            attempt = _described(bag, _own_events(bag, names) if events is None else events)
            reason = _mismatch(attempt, selection) or _lack(names, needs)
        if not reason and selection.phase != "whole":
            attempt = _with_marks(attempt, names)
            marks = [attempt.grasp_ns, attempt.release_ns][: 1 + (selection.phase == "place")]
            reason = f"with no {selection.phase} marked" * (None in marks)
        if reason:
            found.left_out[reason] += 1
        else:
            found.attempts.append(attempt)
    if not found.attempts:
        raise GazeTeachError(f"{root} gives {found.summary}: {_cure(found.left_out, cameras)}")
    return found


def split(
    attempts: Sequence[Attempt], held_out_share: float = 0.1, seed: int = 0
) -> tuple[list[Attempt], list[Attempt]]:
    """For training and for validation, by whole episodes, wherever the study's folder is."""

    def lot(attempt: Attempt) -> bytes:
        return hashlib.sha256(f"{seed}/{episode_name(attempt.bag)}".encode()).digest()

    wanted = max(round(held_out_share * len(attempts)), held_out_share > 0)
    held = set(sorted(attempts, key=lot)[: min(wanted, len(attempts) - 1)])
    return [a for a in attempts if a not in held], [a for a in attempts if a in held]


def episode_name(bag: Path) -> str:
    return f"{bag.parent.name}/{bag.name}"


def participants(attempts: Iterable[Attempt]) -> list[str]:
    """For a checkpoint's header, where `gaze-teach withdraw` looks."""
    return sorted({attempt.participant for attempt in attempts} - {""})


def _journal_by_bag(home: Path) -> dict[str, tuple[list[Event] | None, str]]:
    """Each attempt's events, and why it does not count, if it does not."""
    events = StudyFolder.journal_in(home).events
    by_bag: dict[str, tuple[list[Event] | None, str]] = {}
    for block in {event.block for event in events}:
        for each in BlockProgress.of(events, block).attempts:
            uncounted = "" if each.counts else "redone" if each.saved else "interrupted"
            own = [event for event in events if event.bag == each.bag]
            by_bag[each.bag] = own, uncounted or _FAILED.get(each.outcome, "")
    return by_bag


def _own_events(bag: Path, names: set[str]) -> list[Event]:
    """Of a bag that no journal knows."""
    if topics.EVENT not in names:
        return []
    return list(filter(None, map(read_trial(bag).event, Kind)))


def _described(bag: Path, events: list[Event]) -> Attempt:
    by_kind = {str(event.kind): event for event in events}
    if (start := by_kind.get(Kind.START)) is None:
        return Attempt(bag)
    stamps_ns = {kind: event.stamp_ns for kind, event in by_kind.items()}
    return Attempt(
        bag,
        start.participant,
        start.device,
        start.instruction,
        start.target,
        start.destination,
        start.simulated,
        start.stamp_ns,
        stamps_ns.get(Kind.END, FOREVER_NS),
        stamps_ns.get(Kind.GRASP),
        stamps_ns.get(Kind.RELEASE),
    )


def _mismatch(attempt: Attempt, selection: Selection) -> str:
    for name in (each.name for each in fields(Selection) if each.name != "phase"):
        wanted, actual = getattr(selection, name), getattr(attempt, name)
        if wanted and actual and wanted.lower() != actual.lower():
            return f"with the {name} {actual}"
    return ""


def _lack(names: set[str], needs: Collection[str]) -> str:
    missing = next((name for name in needs if name not in names), "")
    if missing.startswith("/camera/"):
        return f"without the camera {missing.split('/')[2]}"
    words = {topics.GAZE: "gaze", topics.SCENE: "scene video"}
    words |= {topics.arm_action(side): f"the {side} arm's actions" for side in SIDES}
    return missing and f"without {words.get(missing, missing)}"


def _with_marks(attempt: Attempt, names: set[str]) -> Attempt:
    """An annotation's word comes first, then the recorded marks, a gripper, the live estimate."""
    marks: tuple[int | None, int | None] | None = None
    annotation = load_annotation(attempt.bag)
    if annotation and (annotation.grasp_ns is not None or annotation.reviewed):
        marks = annotation.grasp_ns, annotation.release_ns
    elif attempt.grasp_ns is not None:
        return attempt
    elif any(name.endswith("/joint_states") for name in names):
        marks = gripper_marks(attempt.bag, attempt.start_ns, attempt.end_ns)
    elif topics.DISTANCE in names:
        distances = read_trial(attempt.bag).distances
        inside = [message for ns, message in sorted(distances.items()) if ns >= attempt.start_ns]
        grasps = [message for message in inside if message.grasp_ns >= attempt.start_ns]
        marks = (grasps[-1].grasp_ns or None, grasps[-1].release_ns or None) if grasps else None
    return replace(attempt, grasp_ns=marks[0], release_ns=marks[1]) if marks else attempt


def _cure(left_out: Counter[str], cameras: set[str]) -> str:
    reasons = " ".join(left_out)
    if "marked" in reasons:
        return "mark grasp and release with `gaze-teach annotate`, or give --phase whole"
    if "the camera" in reasons and cameras:
        return f"give --camera with one of {', '.join(sorted(cameras))}"
    if "without gaze" in reasons or "without scene" in reasons:
        return "give trials that were recorded with an eye tracker"
    if "without" in reasons:
        return "give Leader-Follower demonstrations, or another --arm"
    return "choose another device, instruction or task, or record more"
