"""The room as a MuJoCo model that is posed and photographed, with no physics."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.sim.wearer import world
from gaze_teach_ros.sim.wearer.geometry import Pose
from gaze_teach_ros.sim.wearer.motion import Motion


class Stage:
    """Create, use and close it on one thread, which owns the OpenGL context."""

    def __init__(
        self, seed: int, width: int, height: int, cast: Callable[[np.random.Generator], str]
    ) -> None:
        from gaze_teach_ros.sim import engine  # slow, and bringup imports this package

        self._mujoco = engine.mujoco
        rng = np.random.default_rng([seed, 1])
        self.model = self._mujoco.MjModel.from_xml_string(world.scene_xml(rng, width, height, cast))
        self.model.tex_data[:] = world.table_texture(rng).ravel()
        self._data = self._mujoco.MjData(self.model)
        try:
            self._renderer = self._mujoco.Renderer(self.model, height, width, max_geom=300)
        except engine.LOAD_ERRORS as error:
            raise engine.cannot_render(error) from error

    def place(self, body: str, pose: Pose) -> None:
        index = self.model.body(body).mocapid[0]
        self._data.mocap_pos[index] = pose.position
        self._mujoco.mju_mat2Quat(self._data.mocap_quat[index], pose.axes.ravel())

    def bend(self, joint: str, position: float) -> None:
        self._data.joint(joint).qpos = position

    def aim(self, camera: Pose, fovy_deg: float) -> None:
        """Call this after posing, and before each picture. The camera faces its +y."""
        self.place("head", camera)
        self.model.cam_fovy[0] = fovy_deg
        self._mujoco.mj_kinematics(self.model, self._data)
        self._mujoco.mj_comPos(self.model, self._data)
        self._mujoco.mj_camlight(self.model, self._data)
        self._renderer.update_scene(self._data, "scene")

    def picture(self) -> NDArray[np.uint8]:
        """RGB, of shape (height, width, 3)."""
        return np.asarray(self._renderer.render())

    def shares(self, bodies: Sequence[str]) -> list[float]:
        """How much of the picture each body fills, with all that hangs from it."""
        self._renderer.enable_segmentation_rendering()
        geoms = self._renderer.render()[..., 0]
        self._renderer.disable_segmentation_rendering()
        pixels = np.bincount(geoms.ravel() + 1, minlength=self.model.ngeom + 1)[1:]
        totals = np.bincount(self.model.geom_bodyid, pixels, self.model.nbody)
        for child in range(self.model.nbody - 1, 0, -1):
            totals[self.model.body_parentid[child]] += totals[child]
        return [float(totals[self.model.body(name).id] / geoms.size) for name in bodies]

    def close(self) -> None:
        self._renderer.close()


class Figure(Protocol):
    """Whatever does the task in the picture: hands, hand-held grippers or arms."""

    def mjcf(self, rng: np.random.Generator) -> str:
        """Top-level sections to add to the room."""

    def pose(self, stage: Stage, motion: Motion, t_s: float) -> None: ...

    def effector_body(self, hand: int) -> str: ...
