"""Results as tables of text, the same in the terminal and in the report."""

import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from gaze_teach_ros.analysis.anova import Effect
from gaze_teach_ros.analysis.design import FACTORS, levels_of
from gaze_teach_ros.analysis.pairs import Pair

ALPHA = 0.05
NO_VALUE = "n/a"
_PAPER_NAMES = {
    "wearable": "Wearable",
    "umi": "UMI",
    "leader": "Leader",
    "leader_follower": "Leader-Follower",
    "hmd_ego": "HMD-Ego",
    "hmd_top_down": "HMD-Top-down",
}


@dataclass(frozen=True)
class TextTable:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    label_columns: int = 1  # the rest hold numbers


def title(level: object) -> str:
    """The paper's spelling for its devices; a lab's own names stay as they are."""
    return _PAPER_NAMES.get(str(level), str(level))


def printable(text: str) -> str:
    """For a terminal of any encoding."""
    plain = text.replace("η", "eta").replace("²", "^2")
    return plain.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding)


def instruction_title(level: str) -> str:
    if level in ("without", "with"):
        return f"{level.capitalize()} gaze instruction"
    return f"Instruction {level}"


def step_title(pair: Pair) -> str:
    return f"{title(pair.first)} to {title(pair.second)}"


def effect_title(name: str) -> str:
    return name.replace(":", " x ")


def number(value: float, form: str = ".2f") -> str:
    # Halves round up, as in the paper's tables, where Python would round them to even.
    return NO_VALUE if math.isnan(value) else format(value * (1 + 1e-12), form)


def mean_and_sd(mean: float, sd: float, count: int) -> str:
    return number(mean) + f" ({number(sd)})" * (count > 1) + f", n={count}"


def span(low: float, high: float, form: str) -> str:
    return " to ".join(dict.fromkeys((number(low, form), number(high, form))))


def p_value(p: float) -> str:
    if p < 0.001:
        return "< 0.001"
    # 0.0496 is significant, and must not read as 0.050.
    return number(p, ".4f" if round(p, 3) == ALPHA else ".3f")


def starred(p: float) -> str:
    return p_value(p) + " *" * (p < ALPHA)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def lacking(incomplete: Mapping[str, Sequence[str]], shown_cells: int = 3) -> list[str]:
    return [
        f"{participant} lacks {', '.join(cells[:shown_cells])}"
        + (f" and {len(cells) - shown_cells} more" if len(cells) > shown_cells else "")
        for participant, cells in incomplete.items()
    ]


def cell_table(cells: pd.DataFrame) -> TextTable:
    """Laid out as the paper's Tables 3 and 4: a column for each device."""
    labels = [factor for factor in FACTORS[:-1] if factor in cells]
    devices = levels_of(cells["device"]) if "device" in cells else ["Raw TLX"]
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for cell in cells.to_dict("records"):
        row = rows.setdefault(tuple(cell[label] for label in labels), {})
        row[cell.get("device", devices[0])] = mean_and_sd(cell["mean"], cell["sd"], cell["n"])
    return TextTable(
        [*map(str.capitalize, labels), *map(title, devices)],
        [[*key, *(row.get(device, NO_VALUE) for device in devices)] for key, row in rows.items()],
        len(labels),
    )


def effect_table(effects: Mapping[str, Effect]) -> TextTable:
    headings = ["Effect", "df", "F", "p", "GG epsilon", "GG p", "Eta²", "Partial", "Generalized"]
    rows = [
        [
            effect_title(name),
            f"{effect.df}, {effect.df_error}",
            number(effect.F),
            p_value(effect.p),
            number(effect.epsilon, ".3f"),
            starred(effect.p_gg),
            *(
                number(x, ".4f")
                for x in (effect.eta2, effect.eta2_partial, effect.eta2_generalized)
            ),
        ]
        for name, effect in effects.items()
    ]
    return TextTable(headings, rows)


def pair_table(pairs: Sequence[Pair]) -> TextTable:
    rows = [
        [
            pair.factor,
            step_title(pair),
            number(pair.difference, "+.1f"),
            span(pair.ci95_low, pair.ci95_high, "+.1f"),
            number(pair.dz),
            p_value(pair.p),
            starred(pair.p_holm),
        ]
        for pair in pairs
    ]
    return TextTable(["Factor", "Step", "Change", "95% interval", "dz", "p", "Holm p"], rows, 2)
