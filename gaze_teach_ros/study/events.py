"""The vocabulary of a block: its states, and the events that move between them."""

from dataclasses import dataclass
from enum import Enum


class Word(str, Enum):
    def __str__(self) -> str:
        return str(self.value)


class State(Word):
    CALIBRATION = "calibration"
    GAZE_CHECK = "gaze_check"
    PRACTICE = "practice"
    PROFICIENCY = "proficiency"
    READY = "ready"
    INSTRUCTION = "instruction"
    MEASURING = "measuring"
    SAVING = "saving"
    REVIEW = "review"  # after the last trial, while a redo is still possible
    CLOSED = "closed"


class Kind(Word):
    OPENED = "opened"
    CALIBRATED = "calibrated"
    CALIBRATION_FAILED = "calibration_failed"
    CALIBRATION_SKIPPED = "calibration_skipped"
    CHECK_TARGET = "check_target"  # its text is the label of the marker to look at now
    GAZE_CHECKED = "gaze_checked"
    CHECK_FAILED = "check_failed"  # it could not be made, which says nothing about the tracker
    CHECK_SKIPPED = "check_skipped"
    PRACTISED = "practised"
    PROFICIENT = "proficient"
    NOT_PROFICIENT = "not_proficient"
    INSTRUCTION = "instruction"
    START = "start"
    GRASP = "grasp"
    RELEASE = "release"
    END = "end"
    SAVED = "saved"
    INTERRUPTED = "interrupted"
    SUCCESS = "success"
    FAILURE = "failure"
    REDO = "redo"
    SKIP = "skip"
    NOTE = "note"
    REFUSED = "refused"
    FINISHED = "finished"
    PAUSED = "paused"


_ABOUT_THE_BLOCK = (Kind.FINISHED, Kind.PAUSED, Kind.CHECK_TARGET, Kind.GAZE_CHECKED)
CUT_FROM = "cut from "  # starts the text of a START event that the annotator made
TIME_LIMIT = "time limit"  # the text of an END event that nobody asked for
MARKER = "marker"  # a START event's text says who caused it: this, "pedal" or "operator"


@dataclass(frozen=True)
class Event:
    """`msg/TrialEvent.msg` without ROS; that file describes the fields."""

    stamp_ns: int
    kind: str
    state: str = ""
    text: str = ""
    participant: str = ""
    simulated: bool = False
    block: int = 0
    device: str = ""
    instruction: str = ""
    trial: int = 0
    trial_count: int = 0
    attempt: int = 0
    target: str = ""
    destination: str = ""
    prompt: str = ""
    bag: str = ""
    setup: str = ""

    @property
    def is_operators_mark(self) -> bool:
        """A gripper's mark has its arm's name as its text."""
        return self.kind in (Kind.GRASP, Kind.RELEASE) and not self.text.startswith("leader_")

    @property
    def summary(self) -> str:
        """For a log. Never the instruction, which has to vanish when the trial starts."""
        in_trial = self.bag and self.trial and self.kind not in _ABOUT_THE_BLOCK
        about = f"trial {self.trial}/{self.trial_count}: " if in_trial else ""
        return about + ": ".join(filter(None, [self.kind.replace("_", " "), self.text]))
