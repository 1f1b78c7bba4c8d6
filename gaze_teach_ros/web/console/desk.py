"""All that the pages know of a running block. Pages keep nothing, so any may come or go."""

from collections import deque
from dataclasses import asdict
from pathlib import Path
from typing import Any

from gaze_teach_ros.control.arms import ArmState
from gaze_teach_ros.recording.streams import REDO_ADVICE
from gaze_teach_ros.study.events import Event, Kind, State
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.progress import BlockProgress
from gaze_teach_ros.web.console import guidance
from gaze_teach_ros.web.console.forms import Forms
from gaze_teach_ros.web.console.gauges import Gauges
from gaze_teach_ros.yaml_files import Settings

_TROUBLE = (Kind.CALIBRATION_FAILED, Kind.CHECK_FAILED, Kind.INTERRUPTED, Kind.REFUSED)
_DEALT_WITH = (Kind.CALIBRATED, Kind.CHECK_TARGET, Kind.INSTRUCTION, Kind.START, Kind.REDO)
_LOG_LINES = 30
_TRIALS_BEHIND, _TRIALS_AHEAD = 200, 20  # a list of thousands would bog the browser down


class DeskSettings(Settings):
    study_folder: Path
    participant: str
    order: str
    block: int
    earlier_events: int  # in the journal; the later ones come from the graph
    episodes: int = 0
    whole_sitting: bool = False
    has_gaze: bool = True


class Desk:
    def __init__(self, settings: DeskSettings) -> None:
        self._settings = settings
        self.folder = StudyFolder(settings.study_folder)
        self._frozen = self.folder.require_frozen()
        study = self._frozen.study
        self._study = study.with_episodes(settings.episodes) if settings.episodes else study
        self._blocks = study.blocks(settings.order)
        self._block = self._blocks[settings.block - 1]
        self._device = study.devices[self._block.device]
        earlier = self.folder.journal(settings.participant).events[: settings.earlier_events]
        self._progress = BlockProgress.of(earlier, settings.block)
        self._finished = [event.block for event in earlier if event.kind == Kind.FINISHED]
        self._log: deque[Event] = deque(maxlen=_LOG_LINES)
        self._trouble, self._checking = "", False
        self.forms = Forms(study.questionnaire, self.folder.participant_dir(settings.participant))
        self.gauges = Gauges()
        self.event: Event | None = None
        self.obstacle = ""
        self.arm_state = self.arm_message = ""

    @property
    def state(self) -> str:
        return self.event.state if self.event else ""

    @property
    def place(self) -> str:
        """Names the moment that a page shows, so that an action from a late page is refused."""
        return f"{self._block.number}/{self.state}/{len(self._progress.attempts)}"

    def follow(self, event: Event) -> None:
        before, self.event = self.state, event
        self._progress.apply(event)
        self._log.appendleft(event)
        if event.kind not in (Kind.NOTE, Kind.REFUSED):
            self._checking = event.kind == Kind.CHECK_TARGET
        poor_check = event.kind == Kind.GAZE_CHECKED and event.state == State.CALIBRATION
        if event.kind in _TROUBLE or poor_check:
            self._trouble = _described(event)
        elif event.kind == Kind.SAVED and event.text.startswith(REDO_ADVICE):
            self._trouble = f"Trial {event.trial}: {event.text.partition('. ')[0]}"
        elif event.kind in _DEALT_WITH or before in (State.CALIBRATION, State.GAZE_CHECK):
            self._trouble = ""
        complete = event.state == State.REVIEW and not self._pending() and not self._study.repeat
        self.forms.choose(
            self._blocks,
            self._finished,
            self._block if complete else None,
            resuming=event.state == State.CALIBRATION,
        )

    def display_view(self) -> dict[str, Any]:
        is_instruction = self.state == State.INSTRUCTION
        spoken = is_instruction and self._device.start == "marker"
        return {
            "language": self._study.wording.language.replace("_", "-"),
            "prompt": self.event.prompt if self.event and not spoken else "",
            "is_instruction": is_instruction,
            "is_over": self.state == State.CLOSED,
            "questionnaire": self.forms.view(),
        }

    def console_view(self, now_s: float) -> dict[str, Any]:
        view: dict[str, Any] = {
            "participant": self._settings.participant,
            "study": self._study.name,
            "simulated": self._frozen.simulated,
            "state": self.state,
            "place": self.place,
            "blocks": [
                asdict(block) | {"status": self._block_status(block.number)}
                for block in self._blocks
            ],
            "gauges": self.gauges.view(now_s),
            "arms": {"state": self.arm_state, "message": self.arm_message},
            "objects": [*self._study.objects, self._device.effector],
            "trouble": self._trouble,
            "trials": self._trials(),
            "trial": self._trial_now(),
            "last_trial": self._progress.last_trial,
            "log": [{"ms": e.stamp_ns // 10**6, "text": _described(e)} for e in self._log],
            "form": self.forms.progress(),
            "actions": guidance.other_actions(
                self.state, bool(self._progress.last_trial), self.arm_state
            ),
            # A study's operator must not know a result while a redo is theirs to give.
            "blind": not self._study.repeat,
            "has_gaze": self._settings.has_gaze,
            "more_blocks": self._goes_on(),
        }
        if event := self.event:
            finish = "Next block" if self._goes_on() else "Finish block"
            finish = "Pause the block" if self._pending() else finish
            step = guidance.next_step(
                event.state, self._trial_now(), self._device, self._settings.has_gaze, finish
            )
            step = guidance.CHECKING if self._checking else step
            unparked = event.state == State.REVIEW and self.arm_state not in ("", ArmState.PARKED)
            waiting = event.state in (State.READY, State.INSTRUCTION)
            view |= {
                "step": asdict(step),
                "unparked": unparked,
                "prompt": event.prompt,
                "obstacle": self.obstacle * waiting,
            }
        return view

    def _pending(self) -> list[int]:
        return self._progress.pending(len(self._study.trials))

    def _trial_now(self) -> int:
        attempts = self._progress.attempts
        if self.state in (State.MEASURING, State.SAVING):
            return attempts[-1].trial
        return next(iter(self._pending()), 0) if self.state != State.REVIEW else 0

    def _goes_on(self) -> bool:
        left = len(self._blocks) - len(self._finished) - 1
        return self._settings.whole_sitting and left > 0 and not self._pending()

    def _block_status(self, number: int) -> str:
        if number == self._block.number and not self._progress.finished:
            return "current"
        return "done" if number in (*self._finished, self._block.number) else "to come"

    def _trials(self) -> list[dict[str, Any]]:
        latest = {attempt.trial: attempt for attempt in self._progress.attempts}
        trials, rows = self._study.trials, []
        now = self._trial_now() or len(trials)
        for number in range(
            max(now - _TRIALS_BEHIND, 1), min(now + _TRIALS_AHEAD, len(trials)) + 1
        ):
            trial, attempt = trials[number - 1], latest.get(number)
            if attempt and not attempt.closed:
                status = "recording"
            elif attempt and attempt.counts:
                status = attempt.outcome
            elif number in self._progress.skipped:
                status = "skipped"
            else:
                status = "to redo" if attempt else "to come"
            names = (self._study.objects[name].label for name in (trial.target, trial.destination))
            row = {"number": number, "task": " → ".join(names), "status": status}
            rows.append(row | {"attempts": attempt.number if attempt else 0})
        return rows


def _described(event: Event) -> str:
    return event.summary[:1].upper() + event.summary[1:]
