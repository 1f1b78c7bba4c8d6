"""Turns key strokes into operator actions."""

import math
import re
from dataclasses import dataclass

KEYS = {
    "c": "calibrate",
    "v": "check",
    "n": "next",
    "t": "step",
    "g": "grasp",
    "l": "release",
    "e": "end",
    "y": "success",
    "f": "failure",
    "r": "redo",
    "k": "skip",
    "o": "note",
    "s": "snapshot",
    " ": "pedal",
    "a": "engage",
    "p": "park",
}
STOP_KEY = "\x1b"
ARM_ACTIONS = ("engage", "park", "stop")
QUESTIONS = {
    "engage": "The arms will move. Type yes if all hands are clear:",
    "park": "The arms will move. Type yes if all hands are clear:",
    "redo": "Why redo it?",
    "skip": "Why skip it?",
    "note": "Note:",
}

# A terminal cannot tell a held key from presses, and starts to repeat one within this time.
_REPEAT_S = 0.7
_ESCAPE_SEQUENCE = re.compile(r"\x1b[\[O][0-9;]*[A-Za-z~]")


@dataclass(frozen=True)
class Command:
    action: str
    text: str = ""
    trial: int = 0


class KeyReader:
    """`asking` is the action whose text is being typed. "3: text" means trial 3."""

    def __init__(self) -> None:
        self.asking = self.typed = ""
        self._last = ("", -math.inf)

    def feed(self, characters: str, now_s: float) -> list[Command]:
        keys = _ESCAPE_SEQUENCE.sub("", characters)
        commands = (self._type(key) if self.asking else self._press(key, now_s) for key in keys)
        return list(filter(None, commands))

    def _press(self, key: str, now_s: float) -> Command | None:
        if key == STOP_KEY:
            return Command("stop")
        (last_key, last_s), self._last = self._last, (key, now_s)
        action = KEYS.get(key.lower())
        if action is None or (key == last_key and now_s - last_s < _REPEAT_S):
            return None
        if action in QUESTIONS:
            self.asking, self.typed, self._last = action, "", ("", now_s)
            return None
        return Command(action)

    def _type(self, key: str) -> Command | None:
        if key in "\r\n":
            action, self.asking = self.asking, ""
            if action in ARM_ACTIONS:
                return Command(action) if self.typed.strip().lower() == "yes" else None
            numbered = re.fullmatch(r"([0-9]{1,3}): +(.*)", self.typed.strip())
            return (
                Command(action, numbered[2], int(numbered[1]))
                if numbered
                else Command(action, self.typed)
            )
        if key == STOP_KEY:
            self.asking = ""
            return Command("stop")
        if key in "\x7f\b":
            self.typed = self.typed[:-1]
        elif key.isprintable():
            self.typed += key
        return None
