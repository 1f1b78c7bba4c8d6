"""Which NASA-TLX forms the participant's display shows, and their answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.protocol import Block
from gaze_teach_ros.study.questionnaire import Questionnaire
from gaze_teach_ros.study.workload_answers import SCALES, read_answers, save_answer


class Forms:
    def __init__(self, wording: Questionnaire, participant_dir: Path) -> None:
        self._wording, self._folder = wording, participant_dir
        self._answers = read_answers(participant_dir)
        self._open: list[Block] = []
        self._just_done: Block | None = None

    def choose(
        self,
        blocks: list[Block],
        finished: Sequence[int],
        just_done: Block | None,
        resuming: bool,
    ) -> None:
        """`finished` is in time order. `resuming` reopens forms that a block's end cut off."""
        when, self._just_done = self._wording.when, just_done
        if just_done and when == "each_block":
            self._open = [just_done]
        elif just_done and when == "end" and len(finished) == len(blocks) - 1:
            self._open = blocks
        elif resuming:
            last = finished[-1:] if when == "each_block" else []
            due = [
                b for b in blocks if b.number in last or (b.number in finished and self._given(b))
            ]
            self._open = [b for b in due if len(self._given(b)) < len(SCALES) or b in self._open]
        else:
            self._open = []

    def answer(self, block: int, scale: str, rating: int) -> None:
        if block not in (each.number for each in self._open):
            raise GazeTeachError("that questionnaire is closed")
        try:
            save_answer(self._folder, block, scale, rating)
        except OSError as error:
            raise GazeTeachError(f"the answer was not saved: {error.strerror}") from None
        self._answers.setdefault(block, {})[scale] = rating

    def progress(self) -> dict[str, int]:
        """How far the participant has got, and not what they said."""
        given = sum(len(self._given(block)) for block in self._open)
        return {"given": given, "asked": len(SCALES) * len(self._open)}

    def view(self) -> dict[str, Any] | None:
        if not self._open:
            return None
        wording = self._wording
        return {
            "hint": wording.hint,
            "done": wording.done,
            "scales": {name: getattr(wording, name).model_dump() for name in SCALES},
            "forms": [
                {"block": block.number, "title": self._title(block), "answers": self._given(block)}
                for block in self._open
            ],
        }

    def _given(self, block: Block) -> dict[str, int]:
        return self._answers.get(block.number, {})

    def _title(self, block: Block) -> str:
        if self._open == [self._just_done]:
            return self._wording.title
        title = self._wording.block_title.replace("{block}", str(block.number))
        return title.replace("{device}", block.device)
