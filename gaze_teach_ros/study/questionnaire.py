"""The NASA-TLX form: when it is asked, and in what words. The defaults are NASA's own."""

from typing import Literal

from pydantic import Field

from gaze_teach_ros.yaml_files import Settings


class Scale(Settings):
    name: str = Field(max_length=100)
    question: str = Field(max_length=500)
    low: str = Field(max_length=50)  # 0, the good end on every scale
    high: str = Field(max_length=50)


def _scale(name: str, question: str, low: str = "Very low", high: str = "Very high") -> Scale:
    return Scale(name=name, question=question, low=low, high=high)


class Questionnaire(Settings):
    when: Literal["each_block", "end", "never"] = "each_block"
    title: str = "How was that block?"
    # When all blocks are rated at the end, each form has to say which one it means.
    block_title: str = "How was block {block} ({device})?"
    hint: str = "Click each line where it matches your experience."
    done: str = "Done"
    mental: Scale = _scale("Mental demand", "How mentally demanding was the task?")
    physical: Scale = _scale("Physical demand", "How physically demanding was the task?")
    temporal: Scale = _scale("Temporal demand", "How hurried or rushed was the pace of the task?")
    performance: Scale = _scale(
        "Performance",
        "How successful were you in accomplishing what you were asked to do?",
        "Perfect",
        "Failure",
    )
    effort: Scale = _scale(
        "Effort", "How hard did you have to work to accomplish your level of performance?"
    )
    frustration: Scale = _scale(
        "Frustration", "How insecure, discouraged, irritated, stressed, and annoyed were you?"
    )
