"""Which column of a lab's spreadsheet holds what."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gaze_teach_ros.analysis.design import FACTORS, WITHIN
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.workload_answers import SCALES

LABELS = ("participant", *FACTORS)
RATINGS = (*SCALES, "rtlx")
_ALSO_CALLED = {
    "participant": ("participant id", "participants", "subject", "subject id", "id"),
    "order": ("orders", "device order"),
    "instruction": ("instructions",),
    "device": ("devices",),
    "rtlx": ("raw tlx",),
}
_SCALE_PATTERN = rf"(?P<scale>{'|'.join(RATINGS)})(?:[ _.-]?demand)?"

Cell = tuple[tuple[str, str], ...]  # the levels that a wide column's name gives, by factor


@dataclass
class Columns:
    """Each role's candidate positions in a header row. A long table has the one cell `()`."""

    labels: dict[str, list[int]] = field(default_factory=dict)
    ratings: dict[Cell, dict[str, list[int]]] = field(default_factory=dict)

    @property
    def roles_found(self) -> int:
        return len(self.labels) + sum(map(len, self.ratings.values()))


def folded(text: str) -> str:
    """The same for spellings that differ only in letter case, width or word separators."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", plain).strip()


def wide_pattern(template: str) -> re.Pattern[str]:
    """`{device}_{scale}` as a pattern for column names."""
    parts = re.split(r"\{([^{}]*)\}", template)
    names = parts[1::2]
    repeated = len(set(names)) < len(names)
    if repeated or set(names) - {*WITHIN, "scale"} or not set(names) & set(WITHIN):
        raise GazeTeachError(
            f"--wide {template!r} must hold {{device}} or {{instruction}}, and may hold {{scale}}, "
            "each once: '{device}_{scale}' reads a column such as umi_mental"
        )
    # Beside a scale's name, which is known, any separator is as clear as the one that was given.
    parts[::2] = [
        "[ _-]"
        if text in (" ", "_", "-") and "scale" in names[max(n - 1, 0) : n + 1]
        else re.escape(text)
        for n, text in enumerate(parts[::2])
    ]
    parts[1::2] = [_SCALE_PATTERN if name == "scale" else f"(?P<{name}>.+?)" for name in names]
    return re.compile("".join(parts), re.IGNORECASE)


def find_columns(
    header: Sequence[str], named: Mapping[str, str], wide: re.Pattern[str] | None
) -> Columns:
    """`named` gives the headings that the user chose, by role."""
    headings = [folded(heading) for heading in header]
    chosen = {folded(heading) for heading in named.values()}
    free = {index: text for index, text in enumerate(headings) if text and text not in chosen}

    def positions(role: str) -> list[int]:
        if role in named:
            return [index for index, text in enumerate(headings) if text == folded(named[role])]
        for spelling in (role, *_ALSO_CALLED.get(role, ())):
            if exact := [index for index, text in free.items() if text == spelling]:
                return exact
        return [index for index, text in free.items() if _first_scale(text) == role]

    columns = Columns({role: found for role in LABELS if (found := positions(role))})
    if wide is None:
        if ratings := {role: found for role in RATINGS if (found := positions(role))}:
            columns.ratings[()] = ratings
        return columns
    labelled = {index for found in columns.labels.values() for index in found}
    spelt: dict[str, str] = {}
    for index in free:
        if index not in labelled and (match := wide.fullmatch(header[index])):
            levels = match.groupdict()
            role = levels.pop("scale", "rtlx").lower()
            cell = tuple(
                (key, spelt.setdefault(folded(text), text)) for key, text in levels.items()
            )
            columns.ratings.setdefault(cell, {}).setdefault(role, []).append(index)
    return columns


def _first_scale(heading: str) -> str | None:
    # The first, because the question under Effort ends in "your level of performance".
    match = re.search(rf"\b({'|'.join(SCALES)})(?:demand)?\b", heading)
    return match[1] if match else None
