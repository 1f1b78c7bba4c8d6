"""HTC's SRanipal library, through its C exports."""

import ctypes
import os
import sys
from collections.abc import Callable
from pathlib import Path

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.headset.eye_data import RECORD_BYTES

_FILE = "SRanipal.dll" if sys.platform == "win32" else "libSRanipal.so"
_EYE_V2 = 2
_WORK, _ALREADY = 0, 1026
_CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_START_RUNTIME = "its runtime is not running: install SRanipal and start sr_runtime.exe"
_NO_TRACKER = "it finds no eye tracker: connect a VIVE Pro Eye, and switch on its link box"
_RESTART = "restart sr_runtime.exe, and check that it has the same version as SRanipal.dll"
_CAUSES = {
    -3: _START_RUNTIME,
    1033: _START_RUNTIME,
    1023: _NO_TRACKER,
    1038: _NO_TRACKER,
    1034: "eye tracking is switched off: switch it on in the headset's VIVE Pro Eye menu",
    1035: "its licence agreement has not been accepted: put on the headset, "
    "open VIVE Pro Eye in the SteamVR dashboard and accept it",
    1051: "the wireless link is not up: wait for it, and try again",
}


class Sranipal:
    """`location` is the library, or the folder that holds it with its companions."""

    def __init__(self, location: Path) -> None:
        path = (location / _FILE if location.is_dir() else location).resolve()
        if not path.is_file():
            raise GazeTeachError(
                f"there is no {path}: give --sranipal the SDK's folder with {_FILE}"
            )
        try:
            if sys.platform == "win32":
                self._companions = os.add_dll_directory(str(path.parent))
            self._library = ctypes.CDLL(str(path))
            self._library.IsViveProEye.restype = ctypes.c_bool
        except (OSError, AttributeError) as error:
            raise GazeTeachError(
                f"cannot load {path} ({error}): use 64-bit Python, "
                "and keep the SDK's other DLLs beside it"
            ) from None
        self._on_record: Callable[[bytes], None] = lambda _: None
        # The library calls this from a thread of its own, for as long as the process lives.
        self._callback = _CALLBACK(lambda at: self._on_record(ctypes.string_at(at, RECORD_BYTES)))
        self._started = False

    def version(self) -> str:
        text = ctypes.c_char_p()
        if ask := getattr(self._library, "SRanipal_GetVersion", None):
            ask(ctypes.byref(text))
        return (text.value or b"of unknown version").decode(errors="replace")

    def start(self, on_record: Callable[[bytes], None]) -> None:
        self._on_record = on_record
        _check(self._library.Initial(_EYE_V2, None), "start")
        self._started = True
        if not self._library.IsViveProEye():  # success alone does not mean that it tracks eyes
            self.stop()
            raise GazeTeachError(f"SRanipal starts, but {_NO_TRACKER}")
        _check(self._library.RegisterEyeDataCallback_v2(self._callback), "deliver gaze")

    def stop(self) -> None:
        if self._started:
            self._started = False
            self._library.UnregisterEyeDataCallback_v2(self._callback)
            self._library.Release(_EYE_V2)

    def calibrate(self) -> None:
        """Returns when the wearer has been through HTC's own routine."""
        if code := self._library.LaunchEyeCalibration(None):
            cause = _CAUSES.get(code, "seat the headset firmly and try again")
            raise GazeTeachError(f"the eye calibration failed (code {code}): {cause}")


def _check(code: int, doing: str) -> None:
    if code not in (_WORK, _ALREADY):
        raise GazeTeachError(
            f"SRanipal cannot {doing} (code {code}): {_CAUSES.get(code, _RESTART)}"
        )
