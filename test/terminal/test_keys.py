from gaze_teach_ros.study.events import Event
from gaze_teach_ros.terminal.keys import Command, KeyReader
from gaze_teach_ros.terminal.screen import log_line


def test_a_held_space_bar_is_one_press():
    keys = KeyReader()
    times_s = [0, *(0.5 + 0.03 * n for n in range(100)), 5]
    assert [t for t in times_s if keys.feed(" ", t)] == [0, 5]


def test_a_reason_is_typed_with_corrections_and_triggers_no_other_key():
    assert KeyReader().feed("r3: dropp\x7f\x1b[Aed fork\n", 0) == [
        Command("redo", "droped fork", 3)
    ]


def test_escape_cancels():
    keys = KeyReader()
    assert keys.feed("koops\x1b", 0) + keys.feed("E", 1) == [Command("stop"), Command("end")]


def test_a_note_cannot_command_the_terminal():
    assert "\x1b" not in log_line(Event(0, "note", text="\x1b[2J"))
