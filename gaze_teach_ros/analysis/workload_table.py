"""A spreadsheet of NASA-TLX answers, read into one tidy table.

The table has `participant`, whichever factors are known, the six scales if they are known, and
`rtlx`, their unweighted mean. Ratings run from 0 to 100, low being good; a missing one is NaN.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from gaze_teach_ros.analysis.design import BETWEEN, FACTORS, WITHIN
from gaze_teach_ros.analysis.sheets import Sheet, read_sheets
from gaze_teach_ros.analysis.workload_columns import (
    LABELS,
    RATINGS,
    Columns,
    find_columns,
    folded,
    wide_pattern,
)
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.workload_answers import SCALES
from gaze_teach_ros.yaml_files import choose

MAX_CONDITIONS = 400
_HEADER_SEARCH_ROWS = 50
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "-")
_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average", "avg", "median", "sd")
_LARGEST_SHORT_SCALE = 21  # the paper form has 21 ticks


@dataclass(frozen=True)
class Layout:
    """How a spreadsheet differs from the standard table."""

    columns: Mapping[str, str] = field(default_factory=dict)  # a heading, by role
    wide: str | None = None
    scale: tuple[float, float] | None = None  # the lowest and highest rating; None is 0 to 100
    reverse: Sequence[str] = ()  # the scales on which high is good
    sheet: str | None = None
    encoding: str = "utf-8"


def read_workload(path: Path, layout: Layout) -> tuple[pd.DataFrame, list[str]]:
    """The table in the file's own order, and what the user should check about it."""
    named = {choose(role, LABELS + RATINGS, "--column"): h for role, h in layout.columns.items()}
    sheet, header_line, columns = _find_table(path, layout, named)
    header = sheet.rows[header_line]
    _check_columns(columns, header, named, sheet.place(header_line))
    table = pd.DataFrame(_records(sheet, header_line, columns, layout.scale or (0, 100)))
    if table.empty:
        raise GazeTeachError(f"{path} has no rows under its header: is it the right file?")
    for label in table.columns.intersection(list(LABELS)):
        table[label] = _one_spelling(list(table[label]))
    _check_design(table, sheet)
    notes = _doubts(table, layout, header, columns)
    ratings = _on_standard_scale(table, layout)
    if set(SCALES) <= set(ratings):
        means = ratings[list(SCALES)].mean(axis=1, skipna=False)
        if "rtlx" in ratings and ((ratings["rtlx"] - means).abs() > 0.5).any():
            notes.append("The file's rtlx is not the mean of its six scales; the mean is used.")
        ratings["rtlx"] = means
    else:
        ratings = ratings[["rtlx"]]
    return table[[label for label in LABELS if label in table]].join(ratings), notes


def _find_table(path: Path, layout: Layout, named: dict[str, str]) -> tuple[Sheet, int, Columns]:
    sheets = {sheet.name: sheet for sheet in read_sheets(path, layout.encoding)}
    if layout.sheet is not None and "" not in sheets:
        name = choose(layout.sheet, sheets, "--sheet")
        sheets = {name: sheets[name]}
    wide = None if layout.wide is None else wide_pattern(layout.wide)
    found = []
    for sheet in sheets.values():
        top = list(sheet.rows.items())[:_HEADER_SEARCH_ROWS]
        rows = [(sheet, line, find_columns(row, named, wide)) for line, row in top]
        if headers := [row for row in rows if row[2].ratings]:
            found.append(max(headers, key=_likeness_to_header))
    if not found:
        wanted = f"that fits --wide {layout.wide!r}" if wide else f"for {', '.join(SCALES)} or rtlx"
        raise GazeTeachError(
            f"{path} has no column {wanted}: add a header row, or say where the ratings are, "
            "as in --column mental=MD or --wide '{device}_{scale}'"
        )
    tables = [sheet.name for sheet, _, columns in found if "participant" in columns.labels]
    if len(tables) > 1:
        names = ", ".join(map(repr, tables))
        raise GazeTeachError(f"{path} has answers on the sheets {names}: choose one with --sheet")
    return max(found, key=_likeness_to_header)


def _likeness_to_header(candidate: tuple[Sheet, int, Columns]) -> tuple[bool, int]:
    return "participant" in candidate[2].labels, candidate[2].roles_found


def _check_columns(columns: Columns, header: list[str], named: dict[str, str], place: str) -> None:
    headings = ", ".join(repr(heading[:30]) for heading in header[:12] if heading)
    for role, heading in named.items():
        if folded(heading) not in map(folded, header):
            raise GazeTeachError(f"{place}: no column {heading!r} for {role}: it has {headings}")
    for roles in (columns.labels, *columns.ratings.values()):
        for role, (first, *others) in roles.items():
            if others:
                raise GazeTeachError(
                    f"{place}: both {header[first]!r} and {header[others[0]]!r} could be {role}: "
                    f"rename one, choose with --column {role}=NAME, or if each condition has "
                    "its own columns give their pattern, as in --wide '{device}_{scale}'"
                )
    if "participant" not in columns.labels:
        raise GazeTeachError(
            f"{place}: no participant column among {headings}: give --column participant=NAME"
        )
    all_rtlx = all("rtlx" in roles for roles in columns.ratings.values())
    for cell, roles in columns.ratings.items():
        if (absent := [scale for scale in SCALES if scale not in roles]) and not all_rtlx:
            whose = "".join(f" of {factor} {level!r}" for factor, level in cell)
            raise GazeTeachError(
                f"{place}: no column for {', '.join(absent)}{whose}: add it"
                + ("" if cell else f", or give --column {absent[0]}=NAME")
            )
        if twice := [factor for factor, _ in cell if factor in columns.labels]:
            raise GazeTeachError(f"{place}: {twice[0]} is a column already: take it out of --wide")


def _records(
    sheet: Sheet, header_line: int, columns: Columns, scale: tuple[float, float]
) -> Iterator[dict[str, Any]]:
    header = sheet.rows[header_line]
    width = max(index for index, heading in enumerate(header, 1) if heading)
    for line, cells in sheet.rows.items():
        if line <= header_line or cells == header:
            continue
        place, row = sheet.place(line), cells + [""] * len(header)
        if not sheet.name and (surplus := [cell for cell in cells[width:] if cell]):
            raise GazeTeachError(
                f"{place}: {surplus[0][:40]!r} is under no heading: give its column one, "
                "or put quotes round a value that holds the separator"
            )
        labels = {role: row[index] for role, (index,) in columns.labels.items()}
        who, *levels = labels.values()
        if folded(who).rstrip(":") in _SUMMARIES and not any(levels):
            raise GazeTeachError(
                f"{place}: {who!r} reads as a summary: delete the row, or rename the participant"
            )
        if empty := [role for role, label in labels.items() if not label]:
            raise GazeTeachError(
                f"{place}: no {empty[0]} in the row that starts {next(filter(None, row))[:40]!r}: "
                "fill it in, or delete the row if it holds no answers"
            )
        for cell, roles in columns.ratings.items():
            ratings = {
                role: _rating(row[index], scale, f"{place}, column {header[index]!r}")
                for role, (index,) in roles.items()
            }
            yield {"line": line} | labels | dict(cell) | ratings


def _rating(text: str, scale: tuple[float, float], place: str) -> float:
    plain = unicodedata.normalize("NFKC", text).lower()
    if plain in _MISSING:
        return math.nan
    if not _NUMBER.fullmatch(plain):
        raise GazeTeachError(
            f"{place}: {text[:40]!r} is not a rating: write a plain number, or leave the cell empty"
        )
    rating = float(plain.replace(",", "."))  # no scale reaches 1,000, so a comma is decimal
    if not scale[0] <= rating <= scale[1]:
        raise GazeTeachError(
            f"{place}: {text[:40]} is outside {scale[0]:g} to {scale[1]:g}: "
            "correct it, or give the form's range with --scale"
        )
    return rating


def _one_spelling(labels: list[str]) -> list[str]:
    commonest = {folded(label): label for label, _ in reversed(Counter(labels).most_common())}
    return [commonest[folded(label)] for label in labels]


def _check_design(table: pd.DataFrame, sheet: Sheet) -> None:
    if not any(factor in table for factor in FACTORS):
        return
    within = [factor for factor in WITHIN if factor in table]
    if (cells := math.prod(table[within].nunique())) > MAX_CONDITIONS:
        raise GazeTeachError(
            f"{sheet.path} has {cells} conditions, and the most is {MAX_CONDITIONS}: "
            f"check the {' and '.join(within)} column"
        )
    first_rows: dict[str, Any] = {}
    lines: dict[tuple[str, ...], int] = {}
    for row in table.to_dict("records"):
        place, who = sheet.place(row["line"]), row["participant"]
        first = first_rows.setdefault(who, row)
        if first.get(BETWEEN) != row.get(BETWEEN):
            raise GazeTeachError(
                f"{place}: {who} has the order {row[BETWEEN]!r}, but {first[BETWEEN]!r} in line "
                f"{first['line']}: give each participant one order"
            )
        key = (who, *(row[factor] for factor in within))
        if lines.setdefault(key, row["line"]) != row["line"]:
            absent = [factor for factor in reversed(WITHIN) if factor not in within]
            raise GazeTeachError(
                f"{place}: {', '.join(key)} is also in line {lines[key]}: delete one"
                + (f", or tell them apart with --column {absent[0]}=NAME" if absent else "")
            )
    # A mistyped order would make a group of its own.
    orders = {row.get(BETWEEN, ""): row["line"] for row in first_rows.values()}
    spelt: dict[str, str] = {}
    for marked in orders:
        if (plain := spelt.setdefault(re.sub(r"\W", "", marked) or marked, marked)) != marked:
            raise GazeTeachError(
                f"{sheet.place(orders[marked])}: the order {marked!r} looks like {plain!r}: "
                "spell them alike, or give them clearly different names"
            )
    for factor in within:
        counts = table[factor].value_counts()
        if counts.iloc[-1] == 1 and counts.iloc[0] > 2:
            line = table["line"][table[factor] == counts.index[-1]].iloc[0]
            raise GazeTeachError(
                f"{sheet.place(line)}: no other row has the {factor} {counts.index[-1]!r}: "
                f"write one of {', '.join(counts.index[counts > 1])}, or delete the row"
            )


def _doubts(table: pd.DataFrame, layout: Layout, header: list[str], columns: Columns) -> list[str]:
    notes = []
    highest = table[table.columns.intersection(list(RATINGS))].max().max()
    if layout.scale is None and highest <= _LARGEST_SHORT_SCALE:
        notes.append(
            f"No rating is above {highest:g}, and they are read as 0 to 100. "
            "If the form was shorter, give its range, as in --scale 1-20."
        )
    if BETWEEN in table:
        sizes = table.groupby(BETWEEN)["participant"].nunique().sort_values()
        if sizes.iloc[0] == 1 and sizes.iloc[-1] > 1:
            notes.append(f"Only one participant has the order {sizes.index[0]!r}: is it a typo?")
    roles = [columns.labels, *columns.ratings.values()]
    used = {index for each in roles for (index,) in each.values()}
    unused = [repr(text[:40]) for index, text in enumerate(header) if text and index not in used]
    if unused and (absent := [factor for factor in FACTORS if factor not in table]):
        notes.append(
            f"No {' or '.join(absent)} column was found, and {', '.join(unused[:8])} "
            f"went unused. --column {absent[-1]}=NAME makes a column a factor."
        )
    return notes


def _on_standard_scale(table: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    low, high = layout.scale or (0, 100)
    ratings = (table[[role for role in RATINGS if role in table]] - low) * (100 / (high - low))
    in_use = SCALES if set(SCALES) <= set(ratings) else ("rtlx",)
    for role in {choose(typed, in_use, "scale to --reverse") for typed in layout.reverse}:
        ratings[role] = 100 - ratings[role]
    return ratings
