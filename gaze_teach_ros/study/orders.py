"""Ways to counterbalance the order of devices. Each gives named orders."""

from collections.abc import Callable

Orders = dict[str, list[str]]


def fixed(devices: list[str]) -> Orders:
    return {"forward": devices}


def forward_reversed(devices: list[str]) -> Orders:
    return {"forward": devices, "reversed": devices[::-1]}


def latin_square(devices: list[str]) -> Orders:
    """Williams' design: each device takes each place, and follows each other, equally often."""
    count = len(devices)
    zigzag = [(step + 1) // 2 if step % 2 else -(step // 2) for step in range(count)]
    rows = [[devices[(index + shift) % count] for index in zigzag] for shift in range(count)]
    if count % 2:
        rows += [row[::-1] for row in rows]
    return {f"row{number}": row for number, row in enumerate(rows, 1)}


SCHEMES: dict[str, Callable[[list[str]], Orders]] = {
    scheme.__name__: scheme for scheme in (forward_reversed, latin_square, fixed)
}
