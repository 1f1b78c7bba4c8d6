"""Spreadsheets: CSV and xlsx read as text, and CSV written so that text stays text."""

import csv
import io
import re
import unicodedata
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from gaze_teach_ros.errors import GazeTeachError

_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_PROGRAMS = (".xls", ".xlsb", ".ods", ".numbers", ".sav")
MAX_BYTES = 5_000_000
_SIGN = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"  # with their full-width forms
_FORMULA = re.compile(rf"\s*{_SIGN}|[\t\r\n]")
# Where the list separator is a semicolon or a tab, a new cell starts after each.
_INNER_FORMULA = re.compile(rf'(?<=[;\t\r\n])(?=[\s"]*{_SIGN})')


@dataclass(frozen=True)
class Sheet:
    path: Path
    name: str  # empty for a CSV file
    rows: dict[int, list[str]]  # by line number; rows with nothing in them are left out

    def place(self, line: int) -> str:
        within = f"sheet {self.name!r}, row" if self.name else "line"
        return f"{self.path}, {within} {line}"


def read_sheets(path: Path, encoding: str = "utf-8") -> list[Sheet]:
    if path.suffix.lower() in _OTHER_PROGRAMS:
        raise GazeTeachError(f"{path}: cannot read {path.suffix} files: save it as .xlsx or .csv")
    if path.stat().st_size > MAX_BYTES:
        raise GazeTeachError(f"{path} is over {MAX_BYTES // 10**6} MB: is it the right file?")
    found = _read_workbook(path) if path.suffix.lower() in _WORKBOOKS else _read_csv(path, encoding)
    sheets = []
    for name, rows in found.items():
        tidied = {line: [_tidy(cell) for cell in row] for line, row in rows.items()}
        sheets.append(Sheet(path, name, {line: row for line, row in tidied.items() if any(row)}))
    return sheets


def _tidy(text: str) -> str:
    words = unicodedata.normalize("NFC", re.sub(r"\x1b\[[0-9;]*m", "", text)).split()
    visible = ("".join(c for c in word if c.isprintable() or c == "\u200d") for word in words)
    return " ".join(filter(None, visible))


def _read_csv(path: Path, encoding: str) -> dict[str, dict[int, list[str]]]:
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeError:
        raise GazeTeachError(
            f"{path} is not {encoding} text: save it as CSV UTF-8, or give its --encoding, "
            "such as cp1252, cp932 or utf-16"
        ) from None
    except LookupError:
        raise GazeTeachError(f"unknown --encoding {encoding!r}: try cp1252 or utf-16") from None
    return {"": max((_split(path, text, separator) for separator in ",;\t"), key=_regular_cells)}


def _split(path: Path, text: str, separator: str) -> dict[int, list[str]]:
    lines = io.StringIO(text.removeprefix("\ufeff"))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        return {reader.line_num: row for row in reader}  # noqa: B035 (it moves with each row)
    except csv.Error as error:
        raise GazeTeachError(f"{path}, line {reader.line_num}: {error}: save it as CSV") from None


def _regular_cells(rows: dict[int, list[str]]) -> int:
    """The right separator cuts most rows into the same, large number of cells."""
    widths = Counter(map(len, rows.values()))
    return max(((width - 1) * count for width, count in widths.items()), default=0)


def _read_workbook(path: Path) -> dict[str, dict[int, list[str]]]:
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not read
        try:
            book = openpyxl.load_workbook(file, data_only=True)
        except Exception:  # openpyxl passes on whatever zipfile or the XML parser raises
            raise GazeTeachError(
                f"{path} is not a readable workbook: save it again as .xlsx, with no password"
            ) from None
    sheets = {}
    for sheet in book.worksheets:
        # Not iter_rows: one formatted cell at the sheet's foot would make it fill a million rows.
        texts = {
            at: _cell_text(cell) for at, cell in sheet._cells.items() if cell.value is not None
        }
        for merged in sheet.merged_cells.ranges:  # a label that spans rows belongs to each
            for line in range(merged.min_row + 1, merged.max_row + 1):
                texts[line, merged.min_col] = texts.get((merged.min_row, merged.min_col), "")
        rows: dict[int, list[str]] = {}
        for (line, column), text in sorted(texts.items()):
            row = rows.setdefault(line, [])
            row += [""] * (column - 1 - len(row)) + [text]
        sheets[sheet.title] = rows
    return sheets


def _cell_text(cell: Any) -> str:
    if type(cell.value) in (int, float) and "%" in cell.number_format:
        return f"{100 * cell.value:g}%"  # what its author sees
    if type(cell.value) is float and cell.value.is_integer():
        return str(int(cell.value))
    return str(cell.value)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(value: object) -> object:
        if isinstance(value, str):
            value = _INNER_FORMULA.sub("'", value)
            return f"'{value}" if _FORMULA.match(value) else value
        return value

    texts = {
        name: table[name].astype(object).map(inert)
        for name in table.columns
        if not pd.api.types.is_numeric_dtype(table[name])
    }
    text = table.assign(**texts).to_csv(index=False, float_format="%.10g", lineterminator="\r\n")
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    return text.encode("utf-8-sig", errors="replace")
