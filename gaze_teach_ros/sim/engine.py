"""MuJoCo, set to render without a display. It and Mesa read these variables once, on import."""

import os
from typing import NoReturn

from gaze_teach_ros.errors import GazeTeachError

os.environ.setdefault("MUJOCO_GL", "egl")
os.environ.setdefault("LP_NUM_THREADS", "0")

# Which of these is raised depends on which library is missing.
LOAD_ERRORS = (ImportError, AttributeError, OSError, RuntimeError)


def cannot_render(error: Exception) -> GazeTeachError:
    return GazeTeachError(
        f"The simulator cannot render ({' '.join(str(error).split())}); it needs MuJoCo "
        "(the `sim` extra) and "
        "`sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri libopengl0`."
    )


class _Missing:
    """Fails on first use, where a node or a command can still say why in one line."""

    def __init__(self, error: Exception) -> None:
        self._error = error

    def __getattr__(self, name: str) -> NoReturn:
        raise cannot_render(self._error) from self._error


try:
    import mujoco
except LOAD_ERRORS as error:
    mujoco = _Missing(error)

__all__ = ["LOAD_ERRORS", "cannot_render", "mujoco"]
