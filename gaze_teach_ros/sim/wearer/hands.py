"""The wearer's hands and forearms, as the scene camera shows them."""

import colorsys
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from gaze_teach_ros.sim.wearer.geometry import Pose, heading, rotation
from gaze_teach_ros.sim.wearer.motion import OPENING, PITCH, SIDES, YAW, Motion, shoulder
from gaze_teach_ros.sim.wearer.stage import Stage
from gaze_teach_ros.sim.wearer.world import Xyz, body, text

_THUMB_SWING_RAD, _FINGER_SWING_RAD = 0.17, 0.32

# A right hand in a closed pinch, from the point between its fingertips; the left is its mirror.
_WRIST: Xyz = (0.03, -0.135, 0.05)
_THUMB = [
    (0.012, -0.112, 0.04),
    (-0.014, -0.068, 0.03),
    (-0.02, -0.034, 0.016),
    (-0.012, -0.002, 0.003),
]
_INDEX = [
    (0.016, -0.06, 0.06),
    (0.018, -0.02, 0.046),
    (0.016, -0.005, 0.025),
    (0.012, 0.002, 0.004),
]
_CURLED = [
    [(0.035, -0.058, 0.058), (0.038, -0.016, 0.042), (0.034, -0.008, 0.02), (0.03, -0.014, 0.006)],
    [
        (0.052, -0.064, 0.051),
        (0.056, -0.028, 0.035),
        (0.051, -0.024, 0.015),
        (0.045, -0.036, 0.008),
    ],
    [(0.066, -0.075, 0.042), (0.071, -0.047, 0.028), (0.066, -0.043, 0.013), (0.06, -0.054, 0.008)],
]


class Hands:
    def mjcf(self, rng: np.random.Generator) -> str:
        """With this seed's skin tone and sleeves."""
        tone = rng.random()
        skin = colorsys.hsv_to_rgb(rng.uniform(16, 25) / 360, 0.35 + 0.2 * tone, 0.95 - 0.45 * tone)
        sleeve = colorsys.hsv_to_rgb(rng.random(), 0.1, rng.uniform(0.2, 0.6))
        bare_m = rng.uniform(0.04, 0.3)
        arms = (_hand(i, skin) + _forearm(i, skin, sleeve, bare_m) for i in range(len(SIDES)))
        return f"<worldbody>{''.join(arms)}</worldbody>"

    def pose(self, stage: Stage, motion: Motion, t_s: float) -> None:
        for index, hand in enumerate(motion.hands):
            state = hand.at(t_s)
            pinch = Pose(state[:3], rotation(state[YAW], state[PITCH]))
            self.pose_hand(stage, index, pinch, state[OPENING])

    def pose_hand(self, stage: Stage, index: int, pinch: Pose, opening: float) -> None:
        side = SIDES[index]
        wrist = pinch.to_world(np.multiply(_WRIST, [side, 1, 1]))
        # The elbow hangs below the shoulder and rises as the arm stretches out.
        elbow = shoulder(side) + np.array([0.05 * side, 0.0, -0.2 + 0.35 * wrist[1]])
        stage.place(f"hand{index}", pinch)
        stage.place(f"forearm{index}", Pose(wrist, rotation(*heading(wrist - elbow))))
        stage.bend(f"thumb{index}", _THUMB_SWING_RAD * opening)
        stage.bend(f"fingers{index}", _FINGER_SWING_RAD * opening)

    def effector_body(self, hand: int) -> str:
        return f"hand{hand}"


def _limb(joints: Sequence[Xyz], radius_m: float, rgb: Xyz) -> str:
    return "".join(
        f'<geom type="capsule" fromto="{text(a + b)}" size="{radius_m}" rgba="{text(rgb)} 1"/>'
        for a, b in pairwise(joints)
    )


def _hand(index: int, skin: Xyz) -> str:
    """The thumb and the fingers swing apart."""
    side = SIDES[index]

    def limb(joints: Sequence[Xyz], radius_m: float) -> str:
        return _limb([(side * x, y, z) for x, y, z in joints], radius_m, skin)

    def hinged(name: str, pivot: Xyz, axis: Xyz, geoms: str) -> str:
        at = (side * pivot[0], pivot[1], pivot[2])
        mirrored = (axis[0], side * axis[1], side * axis[2])
        joint = f'<joint name="{name}{index}" pos="{text(at)}" axis="{text(mirrored)}"/>'
        return f"<body>{joint}{geoms}</body>"

    fingers = [_INDEX, *_CURLED]
    palm = "".join(limb([_WRIST, finger[0]], 0.014) for finger in fingers)
    thumb = limb(_THUMB[:2], 0.015) + limb(_THUMB[1:], 0.0095)
    hand = (
        palm
        + limb([_WRIST, _THUMB[0]], 0.02)
        + hinged("thumb", _THUMB[0], (0, 0, 1), thumb)
        + hinged("fingers", _INDEX[0], (0, -0.7, -0.7), "".join(limb(f, 0.0085) for f in fingers))
    )
    return body(f"hand{index}", hand)


def _forearm(index: int, skin: Xyz, sleeve: Xyz, bare_m: float) -> str:
    """It runs back from the wrist along -y."""
    bare = _limb([(0, 0, 0), (0, -0.12, 0)], 0.026, skin)
    bare += _limb([(0, -0.1, 0), (0, -0.3, 0)], 0.031, skin)
    return body(
        f"forearm{index}", bare + _limb([(0, -bare_m - 0.03, 0), (0, -0.5, 0)], 0.038, sleeve)
    )
