"""A system clock that a test can set, for the processes that it starts."""

import struct
import subprocess
from pathlib import Path

SOURCE = Path(__file__).with_name("stand_ins") / "shifted_clock.c"


class ShiftedClock:
    def __init__(self, folder):
        library, self._file = folder / "shifted_clock.so", folder / "shift"
        subprocess.run(["cc", SOURCE, "-shared", "-fPIC", "-o", library, "-ldl"], check=True)
        self._file.write_bytes(bytes(8))
        self.shift_ns = 0
        self.environment = {"LD_PRELOAD": str(library), "SHIFTED_CLOCK": str(self._file)}

    def step(self, seconds):
        self.shift_ns += round(seconds * 1e9)
        with self._file.open("r+b") as file:
            file.write(struct.pack("q", self.shift_ns))
