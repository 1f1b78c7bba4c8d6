"""A participant's NASA-TLX answers: integers from 0 to 100, low being good on every scale."""

import json
from pathlib import Path

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import write_atomically

SCALES = ("mental", "physical", "temporal", "performance", "effort", "frustration")
_FILE = "workload.json"


def read_answers(participant_dir: Path) -> dict[int, dict[str, int]]:
    """By block number, then by scale. A form that was left half done lacks some scales."""
    path = participant_dir / _FILE
    try:
        content = json.loads(path.read_bytes()) if path.exists() else {}
        return {int(block): dict(answers) for block, answers in content.items()}
    except (ValueError, TypeError, AttributeError):
        raise GazeTeachError(f"{path} is damaged: restore it from a backup") from None


def save_answer(participant_dir: Path, block: int, scale: str, rating: int) -> None:
    if scale not in SCALES or type(rating) is not int or not 0 <= rating <= 100:
        raise GazeTeachError("an answer is a whole number from 0 to 100 on one of the six scales")
    answers = read_answers(participant_dir)
    answers.setdefault(block, {})[scale] = rating
    write_atomically(participant_dir / _FILE, json.dumps(answers, indent=1))
