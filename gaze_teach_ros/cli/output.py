"""Printing, with users' text kept as text."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from gaze_teach_ros.analysis.display import TextTable

Item = TypeVar("Item")


def show(*content: object) -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 110
    console.print(*content)


def show_table(text: "TextTable", heading: str) -> None:
    from rich import box
    from rich.table import Table

    from gaze_teach_ros.analysis.display import printable

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(text.headings):
        numbers = index >= text.label_columns
        table.add_column(printable(name), justify="right" if numbers else "left", overflow="fold")
    for row in text.rows:
        table.add_row(*map(printable, row))
    show(heading)
    show(table)


def with_progress(items: Iterable[Item], doing: str) -> Iterable[Item]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(items, doing, console=console, transient=True, disable=not console.is_terminal)
