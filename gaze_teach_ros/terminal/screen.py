"""What the terminal shows. Distances are left out, so that they cannot sway a redo."""

from collections.abc import Mapping

from rich.align import Align
from rich.console import Group
from rich.panel import Panel
from rich.text import Text

from gaze_teach_ros.health import Health, Level
from gaze_teach_ros.study.events import Event, Kind, State
from gaze_teach_ros.terminal.keys import QUESTIONS, KeyReader

_BETWEEN = "r redo   k skip   y/f success/failure   o note   c calibrate   v check   s snapshot"
_HINTS: dict[str, str] = {
    State.CALIBRATION: "c calibrate (glasses: hold the card at arm's length)   n go on without",
    State.GAZE_CHECK: "v check (show the sheet, read each number out)   c calibrate   n skip",
    State.PRACTICE: "n go on to the proficiency check   c calibrate   s snapshot",
    State.PROFICIENCY: "y passed   f more practice",
    State.READY: f"pedal or t: show the instruction   {_BETWEEN}",
    State.INSTRUCTION: "pedal, desk marker or t: start   k skip",
    State.MEASURING: "pedal or e: end   g grasp   l release   y/f success/failure   r redo",
    State.REVIEW: "n finish, after any questionnaire   r redo   y/f success/failure   o note",
}
_STYLES = {Level.OK: "green", Level.WARN: "bold yellow", Level.ERROR: "bold white on red"}


def log_line(event: Event) -> str:
    if event.kind == Kind.OPENED:
        return f"{_block(event)}, {event.trial_count} trials"
    return _printable(event.summary)


def panel(event: Event | None, health: Mapping[str, Health], keys: KeyReader) -> Panel:
    if event is None:
        return Panel("Starting...")
    prompt = Text(_printable(event.prompt), style="bold", justify="center")
    status = Text("  ").join(
        Text(f"{'!' * each.level}{each.name}: {each.message}", _STYLES[each.level])
        for each in health.values()
    )
    if keys.asking:
        escape = "Esc cancels" + " and STOPS the arms" * ("arms" in health)
        hint = Text(f"{QUESTIONS[keys.asking]} {keys.typed}_   (Enter sends, {escape})", "bold")
    else:
        arms = "\nEsc STOP the arms   a engage   p park, also before you finish" * (
            "arms" in health
        )
        hint = Text(_HINTS.get(event.state, "") + arms, "dim")
    body = Group(Align.center(prompt, vertical="middle", height=7), status, hint)
    return Panel(body, title=Text(_block(event)), subtitle=Text(str(event.state)))


def _block(event: Event) -> str:
    who = event.participant + " (simulated)" * event.simulated
    return f"{who}, block {event.block}: {event.device}, {event.instruction}"


def _printable(text: str) -> str:
    """Control characters in a note would otherwise reach the terminal as commands."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)
