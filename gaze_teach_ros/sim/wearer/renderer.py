"""Pictures from the wearer's scene camera."""

import math
import os
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.sim.wearer import world
from gaze_teach_ros.sim.wearer.geometry import FOCAL_WIDTHS, Pose, heading, rotation
from gaze_teach_ros.sim.wearer.motion import OPENING, PITCH, SIDES, YAW, shoulder
from gaze_teach_ros.sim.wearer.participant import Wearer

_VISIBLE_SHARE = 2e-5  # Ten pixels at 960x540.
_THUMB_SWING_RAD, _FINGER_SWING_RAD = 0.17, 0.32


@dataclass(frozen=True)
class Visible:
    """Whether any part of each thing shows. For scoring only."""

    target: bool
    destination: bool
    effector: bool


class SceneRenderer:
    """Renders without a display. Create, use and close it on one thread, which owns the context."""

    def __init__(self, wearer: Wearer, width: int = 960, height: int = 540) -> None:
        # MuJoCo and Mesa read these once, on import.
        os.environ.setdefault("MUJOCO_GL", "egl")
        os.environ.setdefault("LP_NUM_THREADS", "0")
        rng = np.random.default_rng([wearer.seed, 1])
        fovy_deg = math.degrees(2 * math.atan(height / (2 * FOCAL_WIDTHS * width)))
        xml = world.scene_xml(rng, width, height, fovy_deg)
        try:
            import mujoco

            self._model = mujoco.MjModel.from_xml_string(xml)
            self._model.tex_data[:] = world.table_texture(rng).ravel()
            self._renderer = mujoco.Renderer(self._model, height, width, max_geom=300)
        except (ImportError, AttributeError, OSError, RuntimeError) as error:
            # Which of these is raised depends on which library is missing.
            raise GazeTeachError(
                f"The simulator cannot render ({' '.join(str(error).split())}); it needs MuJoCo "
                "(the `sim` extra) and "
                "`sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri libopengl0`."
            ) from error
        self._mujoco = mujoco
        self._data = mujoco.MjData(self._model)
        self._wearer = wearer

    def render(self, t_s: float) -> NDArray[np.uint8]:
        """The RGB picture at `t_s`, of shape (height, width, 3)."""
        self._pose(t_s)
        return np.asarray(self._renderer.render())

    def visible(self, t_s: float) -> Visible:
        self._pose(t_s)
        self._renderer.enable_segmentation_rendering()
        geoms = self._renderer.render()[..., 0]
        self._renderer.disable_segmentation_rendering()
        pixels = np.bincount(geoms.ravel() + 1, minlength=self._model.ngeom + 1)[1:]
        owners = self._model.body_rootid[self._model.geom_bodyid]
        task = self._wearer.motion(t_s).task
        return Visible(
            *(
                bool(
                    pixels[owners == self._model.body(name).id].sum() >= _VISIBLE_SHARE * geoms.size
                )
                for name in (task.target, task.destination, f"hand{task.hand}")
            )
        )

    def close(self) -> None:
        self._renderer.close()

    def _pose(self, t_s: float) -> None:
        motion = self._wearer.motion(t_s)
        self._place("head", self._wearer.head(t_s))
        for name in Wearer.OBJECTS:
            self._place(name, motion.pose(name, t_s))
        for index, side in enumerate(SIDES):
            state = motion.hands[index].at(t_s)
            hand = Pose(state[:3], rotation(state[YAW], state[PITCH]))
            wrist = hand.to_world(np.multiply(world.WRIST, [side, 1, 1]))
            # The elbow hangs below the shoulder and rises as the arm stretches out.
            elbow = shoulder(side) + np.array([0.05 * side, 0.0, -0.2 + 0.35 * wrist[1]])
            self._place(f"hand{index}", hand)
            self._place(f"forearm{index}", Pose(wrist, rotation(*heading(wrist - elbow))))
            self._data.joint(f"thumb{index}").qpos = _THUMB_SWING_RAD * state[OPENING]
            self._data.joint(f"fingers{index}").qpos = _FINGER_SWING_RAD * state[OPENING]
        self._mujoco.mj_kinematics(self._model, self._data)
        self._mujoco.mj_comPos(self._model, self._data)
        self._mujoco.mj_camlight(self._model, self._data)
        self._renderer.update_scene(self._data, "scene")

    def _place(self, body: str, pose: Pose) -> None:
        index = self._model.body(body).mocapid[0]
        self._data.mocap_pos[index] = pose.position
        self._mujoco.mju_mat2Quat(self._data.mocap_quat[index], pose.axes.ravel())
