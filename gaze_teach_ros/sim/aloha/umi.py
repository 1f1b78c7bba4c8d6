"""The UMI condition: the scripted wearer, with one of ALOHA's grippers in each hand."""

import math
from xml.etree import ElementTree

import numpy as np

from gaze_teach_ros.control.arms import SIDES
from gaze_teach_ros.sim.aloha import looks, viperx
from gaze_teach_ros.sim.wearer import Wearer
from gaze_teach_ros.sim.wearer.geometry import Pose, rotation
from gaze_teach_ros.sim.wearer.hands import Hands
from gaze_teach_ros.sim.wearer.motion import OPENING, PITCH, YAW, Motion
from gaze_teach_ros.sim.wearer.stage import Figure, Stage

_SLANT_RAD = 0.27
_ON_HANDLE, _WIDE = 0.2, 0.75  # openings


class UmiWearer(Wearer):
    def __init__(self, seed: int, instructed: bool = False) -> None:
        super().__init__(seed, "umi", instructed)

    def figure(self) -> Figure:
        return _HeldGrippers()


class _HeldGrippers(Hands):
    def mjcf(self, rng: np.random.Generator) -> str:
        grippers = []
        for side in SIDES:
            gripper = looks.part(looks.painted_arm(side), f"{side}/gripper_link")
            gripper.remove(gripper.findall("joint")[0])
            gripper.set("mocap", "true")
            grippers.append(ElementTree.tostring(gripper, encoding="unicode"))
        return f"{super().mjcf(rng)}{looks.hull_assets()}<worldbody>{''.join(grippers)}</worldbody>"

    def pose(self, stage: Stage, motion: Motion, t_s: float) -> None:
        for index, side in enumerate(SIDES):
            state = motion.hands[index].at(t_s)
            # Where a bare hand would tip down, the gripper levels out, to keep its tips in sight.
            tool = Pose(state[:3], rotation(state[YAW], _SLANT_RAD - 0.9 * max(state[PITCH], 0.0)))
            link = tool.to_world([0.0, -viperx.TOOL_M, 0.0])
            stage.place(f"{side}/gripper_link", Pose(link, tool.axes @ rotation(math.pi / 2)))
            finger_m = viperx.finger_m(_ON_HANDLE + state[OPENING] * (_WIDE - _ON_HANDLE))
            stage.bend(f"{side}/left_finger", finger_m)
            stage.bend(f"{side}/right_finger", -finger_m)
            # The hand squeezes a trigger at the back of the gripper.
            trigger = Pose(tool.to_world([0.0, -0.135, 0.0]), rotation(state[YAW], -0.3))
            self.pose_hand(stage, index, trigger, state[OPENING])

    def effector_body(self, hand: int) -> str:
        return f"{SIDES[hand]}/gripper_link"
