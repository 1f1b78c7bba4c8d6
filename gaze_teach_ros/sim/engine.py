"""MuJoCo, set to render without a display. It and Mesa read these variables once, on import."""

import os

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


try:
    import mujoco
except LOAD_ERRORS as error:
    raise cannot_render(error) from error

__all__ = ["LOAD_ERRORS", "cannot_render", "mujoco"]
