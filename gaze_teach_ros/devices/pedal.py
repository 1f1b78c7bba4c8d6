"""USB foot pedals, read as Linux input events."""

import errno
import fcntl
import os
import re
import select
import struct
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.yaml_files import Settings

INPUT_EVENT = struct.Struct("llHHi")  # seconds, microseconds, type, code, value
EV_SYN, EV_KEY = 0, 1
SYN_REPORT, SYN_DROPPED = 0, 3
_EVIOCGRAB = 0x40044590
_RETRY_S = 0.25

KEYBOARD = "keyboard"
KNOWN_USB_IDS = frozenset(
    {"0426:3011", "055a:0998", "05f3:00ff", "5131:2019"}
    | {"0c45:7403", "0c45:7404", "1a86:e026", "3553:b001", "413d:2107"}  # PCsensor
)


class PedalSettings(Settings):
    device: str = "auto"
    key_code: int = Field(default=0, ge=0, le=767)
    debounce_s: float = Field(default=0.05, ge=0, le=1)
    lockout_s: float = Field(default=0.3, ge=0, le=5)


@dataclass(frozen=True)
class Press:
    stamp_ns: int
    key_code: int


class PressFilter:
    """Turns raw input events into deliberate presses."""

    def __init__(self, settings: PedalSettings) -> None:
        self._key_code = settings.key_code
        self._debounce_ns = round(settings.debounce_s * 1e9)
        self._lockout_ns = round(settings.lockout_s * 1e9)
        self._released_ns: dict[int, int] = {}
        self._pressed_ns = 0
        self._overrun = False

    def feed(self, stamp_ns: int, event_type: int, code: int, value: int) -> Press | None:
        # The kernel sends value 1 only on an edge, so no key state is kept, and none can go stale.
        if event_type == EV_SYN:
            self._overrun = code == SYN_DROPPED or (self._overrun and code != SYN_REPORT)
        if self._overrun or event_type != EV_KEY or self._key_code not in (0, code):
            return None
        if value == 0:
            self._released_ns[code] = stamp_ns
        bounced = 0 <= stamp_ns - self._released_ns.get(code, 0) < self._debounce_ns
        slipped = 0 <= stamp_ns - self._pressed_ns < self._lockout_ns
        if value != 1 or bounced or slipped:
            return None
        self._pressed_ns = stamp_ns
        return Press(stamp_ns, code)


def find_event_nodes(device: str, root: Path = Path("/")) -> list[Path]:
    """Every event node of the pedal: one pedal can have three, of which one speaks.

    sysfs is readable by all, so a pedal that we may not open is still found, and named.
    """
    is_usb_id = re.fullmatch(r"[0-9a-f]{4}:[0-9a-f]{4}", device.lower())
    if device.lower() != "auto" and not is_usb_id:
        return [Path(device)] if Path(device).exists() else []
    wanted = {device.lower()} if is_usb_id else KNOWN_USB_IDS
    return [
        root / "dev/input" / entry.name
        for entry in sorted(root.glob("sys/class/input/event*"))
        if usb_id(entry) in wanted
    ]


def usb_id(entry: Path) -> str:
    return ":".join(
        (entry / "device/id" / key).read_text().strip() for key in ("vendor", "product")
    )


def _open_exclusively(path: Path) -> int:
    if not (path.is_char_device() or path.is_fifo()):
        raise GazeTeachError(f"{path} is not an input device: look under /dev/input/by-id")
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except PermissionError:
        raise GazeTeachError(
            f"no permission to read the pedal at {path}: add the udev rule in docs/devices.md"
        ) from None
    try:
        fcntl.ioctl(descriptor, _EVIOCGRAB, 1)  # or the pedal would also type into the terminal
    except OSError as error:
        if error.errno != errno.ENOTTY:  # a FIFO cannot be grabbed, and need not be
            os.close(descriptor)
            raise GazeTeachError(
                f"cannot take the pedal at {path} ({error.strerror}): close what else is using it"
            ) from None
    return descriptor


class Pedal:
    """Opens the pedal now, or raises. `run` then reads it through any number of unplugs."""

    def __init__(self, settings: PedalSettings, root: Path = Path("/")) -> None:
        self.problem = ""
        self._device, self._root = settings.device, root
        self._filter = PressFilter(settings)
        self._descriptors: list[int] = []
        self._open()

    def run(self, on_press: Callable[[Press], None], stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                if not self._descriptors:
                    self._open()
                for descriptor in select.select(self._descriptors, [], [], _RETRY_S)[0]:
                    self._read(descriptor, on_press)
            except (GazeTeachError, OSError, EOFError) as error:
                named = isinstance(error, GazeTeachError)
                self.problem = str(error) if named else "the pedal was unplugged: plug it in again"
                self.close()  # a dead descriptor is always readable, and would spin select()
                stop.wait(_RETRY_S)
        self.close()

    def _read(self, descriptor: int, on_press: Callable[[Press], None]) -> None:
        data = os.read(descriptor, 64 * INPUT_EVENT.size)
        if not data or len(data) % INPUT_EVENT.size:
            raise EOFError
        for seconds, microseconds, *event in INPUT_EVENT.iter_unpack(data):
            if press := self._filter.feed(seconds * 10**9 + microseconds * 1000, *event):
                on_press(press)

    def _open(self) -> None:
        paths = find_event_nodes(self._device, self._root)
        if not paths:
            raise GazeTeachError(
                f"no pedal found ({self._device}): plug it in, name it with --pedal, "
                f"or use the space bar with --pedal {KEYBOARD}"
            )
        try:
            for path in paths:
                self._descriptors.append(_open_exclusively(path))
        except BaseException:
            self.close()
            raise
        self.problem = ""

    def close(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.pop())
