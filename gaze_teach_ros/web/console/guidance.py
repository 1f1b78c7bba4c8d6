"""What the operator should do next, and which buttons that takes."""

from dataclasses import dataclass, replace

from gaze_teach_ros.control.arms import ArmState
from gaze_teach_ros.study.events import State
from gaze_teach_ros.study.protocol import Device


@dataclass(frozen=True)
class Step:
    title: str
    advice: str
    buttons: tuple[tuple[str, str], ...] = ()  # action and label; the first is the usual one


_STEPS: dict[str, Step] = {
    State.CALIBRATION: Step(
        "Calibrate the tracker",
        "Hold the calibration card at arm's length, and have the participant look at its centre.",
        (("calibrate", "Calibrate"), ("next", "Go on without")),
    ),
    State.GAZE_CHECK: Step(
        "Check the gaze",
        "Put the sheet of five markers in front of the participant.",
        (("check", "Start the check"), ("calibrate", "Recalibrate"), ("next", "Go on without")),
    ),
    State.PRACTICE: Step(
        "Practice",
        "Let the participant try the device until they feel ready. Nothing is recorded.",
        (("next", "Practice is over"), ("calibrate", "Recalibrate")),
    ),
    State.PROFICIENCY: Step(
        "Proficiency check",
        "Watch one pick-and-place. Did they manage it?",
        (("success", "Passed"), ("failure", "More practice")),
    ),
    State.READY: Step(
        "Ready for trial {trial}",
        "Lay the table. The pedal shows the instruction.",
        (("step", "Show instruction"), ("calibrate", "Recalibrate"), ("check", "Check gaze")),
    ),
    State.INSTRUCTION: Step(
        "Instruction for trial {trial}",
        "The pedal clears it and starts the trial.",
        (("step", "Start trial"),),
    ),
    State.MEASURING: Step(
        "Recording trial {trial}",
        "The pedal ends it. Grasp and release are found by themselves, unless you mark them.",
        (("end", "End trial"), ("grasp", "Mark grasp"), ("release", "Mark release")),
    ),
    State.SAVING: Step("Saving trial {trial}", "Waiting for the last of every stream."),
    State.REVIEW: Step("Trials complete", "This is the last chance for a redo."),
    State.CLOSED: Step("This block is over", "Everything is saved."),
}
CHECKING = Step("Checking the gaze", "Read out each number as it appears.", (("next", "Give up"),))
_MARKER_ADVICE: dict[str, str] = {
    State.READY: "Lay the table, then show the instruction.",
    State.INSTRUCTION: "Read it aloud. A look at the desk marker starts the trial.",
    State.MEASURING: "End it when the object is placed.",
}
_HEADSET_ADVICE: dict[str, str] = {State.CALIBRATION: "The headset will show a dot to follow."}

_JUDGING = ("success", "failure", "redo")
_ABOUT_TRIALS: dict[str, tuple[str, ...]] = {
    State.READY: (*_JUDGING, "skip"),
    State.INSTRUCTION: (*_JUDGING, "skip"),
    State.MEASURING: _JUDGING,
    State.SAVING: _JUDGING,
    State.REVIEW: _JUDGING,
}
_ARMS_AT_REST = (ArmState.HOLDING, ArmState.STOPPED, ArmState.PARKED)


def next_step(state: str, trial: int, device: Device, has_gaze: bool, finish_label: str) -> Step:
    step = _STEPS[state]
    advice = _MARKER_ADVICE.get(state, "") if device.start == "marker" else ""
    advice = advice or (_HEADSET_ADVICE.get(state, "") if device.tracker == "vive" else "")
    buttons = (("next", finish_label),) if state == State.REVIEW else step.buttons
    return replace(
        step,
        title=step.title.format(trial=trial),
        advice=advice or step.advice,
        buttons=tuple(b for b in buttons if has_gaze or b[0] not in ("calibrate", "check")),
    )


def other_actions(state: str, any_trial: bool, arm_state: str) -> list[str]:
    """Those that are not the next step, and are possible now. The nodes have the last word."""
    actions = [each for each in _ABOUT_TRIALS.get(state, ()) if any_trial or each == "skip"]
    actions += ["note"] * (state != State.CLOSED)
    actions += ["teach"] * (state not in (State.MEASURING, State.SAVING, State.CLOSED))
    actions += ["stop"] * bool(arm_state) + ["engage", "park"] * (arm_state in _ARMS_AT_REST)
    return actions
