"""The trial state machine for one block. It has no clock and does no I/O."""

from collections.abc import Callable
from dataclasses import replace

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.check import CheckResult
from gaze_teach_ros.gaze.targets import SHEET
from gaze_teach_ros.study.events import MARKER, TIME_LIMIT, Event, Kind, State
from gaze_teach_ros.study.progress import BlockProgress
from gaze_teach_ros.study.protocol import Block, Study

ACTIONS = (
    "step",
    "next",
    "check",
    "grasp",
    "release",
    "end",
    "success",
    "failure",
    "redo",
    "skip",
    "note",
)
MAX_TEXT_CHARACTERS = 2000

_CHECK_STATES = (State.GAZE_CHECK, State.PRACTICE, State.PROFICIENCY, State.READY)
CALIBRATION_STATES = (State.CALIBRATION, *_CHECK_STATES)
_RECORDING = (State.MEASURING, State.SAVING)
_BETWEEN_TRIALS = (State.READY, State.INSTRUCTION, State.REVIEW)
_SHORTEST_TRIAL_NS = 10**9  # the paper's quickest take over twice as long
_PEDAL_STATES = (State.READY, State.INSTRUCTION, State.MEASURING)


class RefusedError(GazeTeachError):
    """An action that makes no sense now. It changed nothing."""


class BlockMachine:
    """Turns pedal presses, operator actions and the recorder's word into events.

    `emit` gets each event as it happens. `trial_limit` pauses the block after that many trials.
    """

    def __init__(
        self,
        study: Study,
        block: Block,
        progress: BlockProgress,
        emit: Callable[[Event], None],
        trial_limit: int = 0,
        has_tracker: bool = True,
    ) -> None:
        self.obstacle = "the recorder has not started"  # why no trial can start; "" when one can
        self._study, self._block, self._progress, self._emit = study, block, progress, emit
        self._device = study.devices[block.device]
        self._postponed = set(self._pending()[trial_limit:] if trial_limit else ())
        self._has_tracker = has_tracker
        self.check_target = ""  # the marker to look at, while a gaze check runs
        self.state = State.CALIBRATION if has_tracker else self._after_check()
        self._entered_ns = 0

    def open(self, stamp_ns: int) -> None:
        self._abandon_open_attempt(stamp_ns, "the previous run died")
        self._event(stamp_ns, Kind.OPENED)

    def close(self, stamp_ns: int) -> None:
        """The run is stopping, perhaps in the middle of a trial."""
        self._abandon_open_attempt(stamp_ns, "the run was stopped", State.CLOSED)

    def calibrated(self, stamp_ns: int, problem: str) -> None:
        if problem:
            self._event(stamp_ns, Kind.CALIBRATION_FAILED, text=problem)
        else:
            moving = CALIBRATION_STATES if self._study.gaze_check.required else (State.CALIBRATION,)
            state = self._after_calibration() if self.state in moving else None
            self._event(stamp_ns, Kind.CALIBRATED, state)

    def ask_to_look(self, stamp_ns: int, label: str) -> None:
        self._event(stamp_ns, Kind.CHECK_TARGET, State.GAZE_CHECK, label)

    def checked(self, stamp_ns: int, result: CheckResult) -> None:
        state = self._after_check() if result.passed else State.CALIBRATION
        self._event(stamp_ns, Kind.GAZE_CHECKED, state, result.summary())

    def check_failed(self, stamp_ns: int, problem: str) -> None:
        self._event(stamp_ns, Kind.CHECK_FAILED, State.GAZE_CHECK, problem)

    def pedal(self, stamp_ns: int) -> None:
        # A press made before the current state began was not an answer to it.
        if self.state in _PEDAL_STATES and stamp_ns >= self._entered_ns:
            self._participant_step(stamp_ns, "pedal")

    @property
    def awaits_marker(self) -> bool:
        return self.state == State.INSTRUCTION and self._device.start == MARKER

    def dwelt(self, stamp_ns: int) -> None:
        """The participant's gaze has rested on the desk marker."""
        if self.awaits_marker and stamp_ns >= self._entered_ns:
            self._participant_step(stamp_ns, MARKER)

    def marker_missed(self, stamp_ns: int) -> None:
        cure = "uncover it, or start the trial with 'step'"
        self._event(stamp_ns, Kind.REFUSED, text=f"the desk marker is not in the picture: {cure}")

    def tick(self, stamp_ns: int) -> None:
        self._entered_ns = min(self._entered_ns, stamp_ns)  # the clock may have been set back
        limit_ns = self._entered_ns + round(self._study.time_limit_s * 1e9)
        if self.state == State.MEASURING and stamp_ns >= limit_ns:
            self._event(limit_ns, Kind.END, State.SAVING, TIME_LIMIT)

    @property
    def open_bag(self) -> str:
        return self._progress.attempts[-1].bag if self.state in _RECORDING else ""

    def bag_closed(self, stamp_ns: int, summary: str, error: str = "") -> None:
        if error:
            self._abandon_open_attempt(stamp_ns, error, State.READY)
        else:
            self._event(stamp_ns, Kind.SAVED, State.READY, summary)

    def act(self, stamp_ns: int, action: str, text: str = "", trial: int = 0) -> None:
        """Carry out one of `ACTIONS`, or raise RefusedError."""
        text = text.strip()
        if len(text) > MAX_TEXT_CHARACTERS:
            raise RefusedError(f"the text is over {MAX_TEXT_CHARACTERS} characters: shorten it")
        if action in ("redo", "skip", "note") and not text:
            raise RefusedError("a note needs text" if action == "note" else "give a reason")
        if trial > len(self._study.trials):
            raise RefusedError(f"the block has only {len(self._study.trials)} trials")

        if action == "step":
            self.require(action, *_PEDAL_STATES)
            self._step(stamp_ns, "operator")
        elif action == "next":
            self._next(stamp_ns)
        elif action == "check":
            self.require(action, *_CHECK_STATES)
            if self.check_target or not self._has_tracker:
                raise RefusedError(
                    "a check is running" if self.check_target else "no gaze to check"
                )
            self.ask_to_look(stamp_ns, SHEET.targets[0].label)
        elif action in ("grasp", "release"):
            self.require(action, State.MEASURING)
            self._event(max(stamp_ns, self._entered_ns), Kind(action), text=text)
        elif action == "end":
            self.require(action, State.MEASURING)
            self._step(stamp_ns, "operator")
        elif action in ("success", "failure"):
            self._judge(stamp_ns, Kind(action), text, trial or self._progress.last_trial)
        elif action == "redo":
            self._redo(stamp_ns, text, trial or self._progress.last_trial)
        elif action == "skip":
            self._skip(stamp_ns, text, trial or self._current_trial())
        else:
            self._event(stamp_ns, Kind.NOTE, text=text, trial=trial or self._progress.last_trial)

    def require(self, action: str, *states: State) -> None:
        if self.state not in states:
            raise RefusedError(f"'{action}' does nothing in the {self.state} state")

    def _participant_step(self, stamp_ns: int, who: str) -> None:
        try:
            if self.state == State.MEASURING and stamp_ns - self._entered_ns < _SHORTEST_TRIAL_NS:
                raise RefusedError("a second press so soon after the start does not end the trial")
            self._step(stamp_ns, who)
        except RefusedError as refusal:
            self._event(stamp_ns, Kind.REFUSED, text=str(refusal))

    def _step(self, stamp_ns: int, who: str) -> None:
        if self.state == State.MEASURING:
            self._event(stamp_ns, Kind.END, State.SAVING, who)
        elif self.obstacle:
            raise RefusedError(f"the trial cannot start: {self.obstacle}")
        elif self.state == State.READY:
            self._event(stamp_ns, Kind.INSTRUCTION, State.INSTRUCTION)
        else:
            self._event(stamp_ns, Kind.START, State.MEASURING, who)

    def _next(self, stamp_ns: int) -> None:
        self.require("next", State.CALIBRATION, State.GAZE_CHECK, State.PRACTICE, State.REVIEW)
        if self.state == State.CALIBRATION:
            self._event(stamp_ns, Kind.CALIBRATION_SKIPPED, self._after_calibration())
        elif self.state == State.GAZE_CHECK:
            self._event(stamp_ns, Kind.CHECK_SKIPPED, self._after_check())
        elif self.state == State.PRACTICE:
            self._event(stamp_ns, Kind.PRACTISED, State.PROFICIENCY)
        else:
            more = self._pending() or self._study.repeat
            self._event(stamp_ns, Kind.PAUSED if more else Kind.FINISHED, State.CLOSED)

    def _judge(self, stamp_ns: int, verdict: Kind, text: str, trial: int) -> None:
        if self.state == State.PROFICIENCY:
            if verdict == Kind.SUCCESS:
                self._event(stamp_ns, Kind.PROFICIENT, State.READY, text)
            else:
                self._event(stamp_ns, Kind.NOT_PROFICIENT, State.PRACTICE, text)
            return
        self.require(verdict, *_RECORDING, *_BETWEEN_TRIALS)
        if not self._progress.latest(trial):
            raise RefusedError("that trial has not been done")
        self._end_if_running(stamp_ns, trial)
        self._event(stamp_ns, verdict, text=text, trial=trial)

    def _redo(self, stamp_ns: int, reason: str, trial: int) -> None:
        self.require("redo", *_RECORDING, *_BETWEEN_TRIALS)
        running = self.state in _RECORDING and trial == self._current_trial()
        if not running and (trial == 0 or trial in self._pending()):
            raise RefusedError("that trial is still to be done")
        self._end_if_running(stamp_ns, trial)
        state = None if self.state in _RECORDING else State.READY
        self._event(stamp_ns, Kind.REDO, state, reason, trial)

    def _skip(self, stamp_ns: int, reason: str, trial: int) -> None:
        self.require("skip", State.READY, State.INSTRUCTION)
        if trial not in self._pending():
            raise RefusedError(f"trial {trial} is already done or skipped")
        self._event(stamp_ns, Kind.SKIP, State.READY, reason, trial)

    def _end_if_running(self, stamp_ns: int, trial: int) -> None:
        if self.state == State.MEASURING and trial == self._current_trial():
            self._step(stamp_ns, "operator")

    def _abandon_open_attempt(self, stamp_ns: int, cause: str, state: State | None = None) -> None:
        attempts = self._progress.attempts
        if attempts and not attempts[-1].closed:
            self._event(stamp_ns, Kind.INTERRUPTED, state, cause, attempts[-1].trial)

    def _after_calibration(self) -> State:
        return State.GAZE_CHECK if self._study.gaze_check.required else self._after_check()

    def _after_check(self) -> State:
        unpractised = self._block.needs_practice and not self._progress.proficient
        return State.PRACTICE if unpractised else State.READY

    def _pending(self) -> list[int]:
        return self._progress.pending(len(self._study.trials))

    def _current_trial(self) -> int:
        if self.state in _RECORDING:
            return self._progress.attempts[-1].trial
        return next((trial for trial in self._pending() if trial not in self._postponed), 0)

    def _event(
        self, stamp_ns: int, kind: Kind, state: State | None = None, text: str = "", trial: int = 0
    ) -> None:
        event = self._about(trial or self._current_trial(), Event(stamp_ns, kind, text=text))
        self._progress.apply(event)
        if state:
            self.state, self._entered_ns = state, stamp_ns
            self.check_target = text if kind == Kind.CHECK_TARGET else ""
        if self.state == State.READY and not self._current_trial():
            self.state = State.REVIEW
        self._emit(replace(event, state=self.state, prompt=self._prompt()))

    def _about(self, trial: int, event: Event) -> Event:
        block = self._block
        event = replace(
            event,
            block=block.number,
            device=block.device,
            instruction=block.instruction,
            trial=trial,
            trial_count=len(self._study.trials),
        )
        if not trial:
            return event
        task = self._study.trials[trial - 1]
        event = replace(event, target=task.target, destination=task.destination)
        latest = self._progress.latest(trial)
        attempt = (latest.number if latest else 0) + (event.kind in (Kind.INSTRUCTION, Kind.START))
        if not attempt:
            return event
        return replace(event, attempt=attempt, bag=block.bag_name(trial, attempt))

    def _prompt(self) -> str:
        wording = self._study.wording
        if self.state == State.INSTRUCTION:
            return self._study.trial_text(self._study.trials[self._current_trial() - 1])
        if self.check_target:
            return (wording.check_target or "").replace("{number}", self.check_target)
        headset = self._device.tracker == "vive"
        briefing = self._study.instructions[self._block.instruction]
        lines = {
            State.CALIBRATION: [wording.headset_calibration if headset else wording.calibration],
            State.GAZE_CHECK: [wording.check],
            State.PRACTICE: [briefing, wording.practice],
            State.PROFICIENCY: [wording.proficiency],
            State.READY: [briefing, wording.ready],
            State.REVIEW: [wording.finished],
            State.CLOSED: [wording.finished],
        }
        return "\n".join(filter(None, lines.get(self.state, [])))
