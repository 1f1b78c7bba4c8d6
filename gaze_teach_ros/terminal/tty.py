"""The controlling terminal. `ros2 launch` pipes a node's standard streams, but not this."""

import codecs
import contextlib
import os
import select
import termios
import tty
from pathlib import Path


class Terminal:
    """Raises OSError if there is none, or if this process runs in its background."""

    def __init__(self) -> None:
        self._descriptor = os.open("/dev/tty", os.O_RDONLY)
        if os.tcgetpgrp(self._descriptor) != os.getpgrp():
            os.close(self._descriptor)
            raise OSError("in the background")
        self.output = Path("/dev/tty").open("w", encoding="utf-8")  # noqa: SIM115
        self._decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        self._mode = termios.tcgetattr(self._descriptor)
        tty.setcbreak(self._descriptor)

    def read(self) -> str:
        """What has been typed since the last call."""
        waiting = select.select([self._descriptor], [], [], 0)[0]
        return self._decoder.decode(os.read(self._descriptor, 4096)) if waiting else ""

    def close(self) -> None:
        with contextlib.suppress(termios.error, OSError):  # its window may have been closed
            termios.tcsetattr(self._descriptor, termios.TCSAFLUSH, self._mode)
            self.output.close()
