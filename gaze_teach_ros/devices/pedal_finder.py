"""Finds out which input device is the pedal, by having it pressed."""

import contextlib
import os
import select
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gaze_teach_ros.devices.pedal import EV_KEY, INPUT_EVENT, usb_id
from gaze_teach_ros.errors import GazeTeachError


@dataclass(frozen=True)
class Pressed:
    name: str
    setting: str  # what --pedal takes
    key_code: int


def await_press(
    nodes: list[Path], patience_s: float, on_ready: Callable[[], None], root: Path = Path("/")
) -> Pressed:
    """With no `nodes`, listens to every device, and grabs none: one is the operator's keyboard."""
    candidates = nodes or sorted(root.glob("dev/input/event*"))
    with contextlib.ExitStack() as held:
        opened = {}
        for path in candidates:
            with contextlib.suppress(OSError):
                descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
                held.callback(os.close, descriptor)
                opened[descriptor] = path
        barred = len(candidates) - len(opened)
        deadline_s = time.monotonic() + patience_s
        if opened:
            on_ready()
        while opened and (left_s := deadline_s - time.monotonic()) > 0:
            for descriptor in select.select(list(opened), [], [], left_s)[0]:
                try:
                    if code := _key_down(descriptor):
                        return _described(opened[descriptor], code, root)
                except (OSError, EOFError):
                    del opened[descriptor]
    cure = "plug it in again"
    if barred:
        cure = f"{barred} input devices cannot be read, so run this once with sudo"
    raise GazeTeachError(f"no press was seen: {cure}")


def _key_down(descriptor: int) -> int:
    if len(record := os.read(descriptor, INPUT_EVENT.size)) < INPUT_EVENT.size:
        raise EOFError
    *_, kind, code, value = INPUT_EVENT.unpack(record)
    return int(code) if (kind, value) == (EV_KEY, 1) else 0


def _described(node: Path, key_code: int, root: Path) -> Pressed:
    entry = root / "sys/class/input" / node.resolve().name
    if not entry.exists():
        return Pressed(node.name, str(node), key_code)
    return Pressed((entry / "device/name").read_text().strip(), usb_id(entry), key_code)
