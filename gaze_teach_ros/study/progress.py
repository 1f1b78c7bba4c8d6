"""How far a block has got: a fold over its events, the same live and from the journal."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gaze_teach_ros.study.events import TIME_LIMIT, Event, Kind


@dataclass
class Attempt:
    trial: int
    number: int
    bag: str
    closed: bool = False
    saved: bool = False
    superseded: bool = False
    outcome: str = "completed"  # or timeout; or, by the operator's word, success or failure

    @property
    def counts(self) -> bool:
        return self.saved and not self.superseded


@dataclass
class BlockProgress:
    attempts: list[Attempt] = field(default_factory=list)
    skipped: set[int] = field(default_factory=set)
    last_trial: int = 0  # started or skipped; what an action with no trial means
    proficient: bool = False
    finished: bool = False

    @classmethod
    def of(cls, events: Iterable[Event], block: int) -> "BlockProgress":
        progress = cls()
        for event in events:
            if event.block == block:
                progress.apply(event)
        return progress

    def apply(self, event: Event) -> None:
        if event.kind in (Kind.START, Kind.SKIP):
            self.last_trial = event.trial
        if event.kind == Kind.START:
            self.attempts.append(Attempt(event.trial, event.attempt, event.bag))
        elif event.kind == Kind.SKIP:
            self.skipped.add(event.trial)
        elif event.kind == Kind.PROFICIENT:
            self.proficient = True
        elif event.kind == Kind.FINISHED:
            self.finished = True
        elif event.kind == Kind.REDO:
            self.skipped.discard(event.trial)

        attempt = self.latest(event.trial)
        if attempt is None:
            return
        if event.kind in (Kind.SAVED, Kind.INTERRUPTED):
            attempt.closed, attempt.saved = True, event.kind == Kind.SAVED
        elif event.kind == Kind.REDO:
            attempt.superseded = True
        elif event.kind in (Kind.SUCCESS, Kind.FAILURE):
            attempt.outcome = str(event.kind)
        elif event.kind == Kind.END and event.text == TIME_LIMIT:
            attempt.outcome = "timeout"

    def latest(self, trial: int) -> Attempt | None:
        return next((each for each in reversed(self.attempts) if each.trial == trial), None)

    def pending(self, trial_count: int) -> list[int]:
        done = self.skipped | {attempt.trial for attempt in self.attempts if attempt.counts}
        return [trial for trial in range(1, trial_count + 1) if trial not in done]
