"""Printing, with users' text kept as text."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def show(*content: object) -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 110
    console.print(*content)


def with_progress(items: Iterable[Item], doing: str) -> Iterable[Item]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(items, doing, console=console, transient=True, disable=not console.is_terminal)
