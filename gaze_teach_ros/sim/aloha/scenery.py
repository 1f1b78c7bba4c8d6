"""A snapshot of the world, set up in the wearer's room to be photographed."""

from functools import lru_cache
from xml.etree import ElementTree

import numpy as np

from gaze_teach_ros.control.arms import ARM_JOINTS, SIDES
from gaze_teach_ros.sim.aloha import looks, viperx
from gaze_teach_ros.sim.aloha.layout import DISTRACTOR_COUNT, lay_table, scatter_distractors
from gaze_teach_ros.sim.aloha.world import Snapshot
from gaze_teach_ros.sim.engine import mujoco
from gaze_teach_ros.sim.wearer.geometry import Pose
from gaze_teach_ros.sim.wearer.stage import Stage
from gaze_teach_ros.sim.wearer.table import OBJECTS, TARGETS, Layout, Placement
from gaze_teach_ros.sim.wearer.world import body

ORIGIN_IN_ROOM = np.array([0.0, 0.3, 0.0])


def in_room(pose: Pose) -> Pose:
    return Pose(pose.position + ORIGIN_IN_ROOM, pose.axes)


@lru_cache(maxsize=8)
def room_layout(seed: int) -> Layout:
    places = lay_table(seed).items()
    return {name: Placement(p.position + ORIGIN_IN_ROOM, p.yaw_rad) for name, p in places}


def object_pose(snapshot: Snapshot, name: str) -> Pose:
    if name in TARGETS:
        return in_room(snapshot.utensil(name))
    return room_layout(snapshot.layout_seed)[name].pose


class Scenery:
    """The arms and, if asked for, the distractors. Those are seen and never touched."""

    def __init__(self, distractors: bool) -> None:
        self.distractors = distractors
        self._scattered: tuple[int, bool] | None = None

    def mjcf(self, rng: np.random.Generator) -> str:
        arms = (looks.painted_arm(side, ORIGIN_IN_ROOM[1]) for side in SIDES)
        bodies = [ElementTree.tostring(arm, encoding="unicode") for arm in arms]
        for number in range(DISTRACTOR_COUNT):
            bodies.append(body(f"distractor{number}", '<geom type="box" size="0.03 0.03 0.03"/>'))
        return f"{looks.hull_assets()}<worldbody>{''.join(bodies)}</worldbody>"

    def show(self, stage: Stage, snapshot: Snapshot) -> None:
        for side in SIDES:
            *angles, opening = snapshot.arm(side)
            for joint, angle_rad in zip(ARM_JOINTS, angles, strict=True):
                stage.bend(f"{side}/{joint}", angle_rad)
            stage.bend(f"{side}/left_finger", viperx.finger_m(opening))
            stage.bend(f"{side}/right_finger", -viperx.finger_m(opening))
        for name in OBJECTS:
            stage.place(name, object_pose(snapshot, name))
        if (snapshot.layout_seed, self.distractors) != self._scattered:
            self._scatter(stage, snapshot.layout_seed)

    def _scatter(self, stage: Stage, seed: int) -> None:
        self._scattered = seed, self.distractors
        for number, thing in enumerate(scatter_distractors(seed)):
            stage.place(f"distractor{number}", in_room(thing.placement.pose))
            geom = stage.model.geom(stage.model.body(f"distractor{number}").geomadr[0])
            geom.type = int(getattr(mujoco.mjtGeom, f"mjGEOM_{thing.shape.upper()}"))
            geom.size = thing.half_size_m[[0, 2, 2] if thing.shape == "cylinder" else [0, 1, 2]]
            geom.rgba = (*thing.rgb, float(self.distractors))  # MuJoCo leaves out the clear
