"""The ViperX 300 S: its model in the installed gym-aloha package, and where two of them stand.

The frame is the safety guard's: metres, the origin on the table top midway between the bases, x to
the operator's right, y away from them.
"""

import importlib.util
import math
from pathlib import Path
from xml.etree import ElementTree

from gaze_teach_ros.control.arms import Side
from gaze_teach_ros.errors import GazeTeachError

BASE_X_M: dict[Side, float] = {"left": -0.469, "right": 0.469}
BASE_YAW_RAD: dict[Side, float] = {"left": 0.0, "right": math.pi}
TOOL_M = 0.15  # from the gripper link to the point between the fingertips
FINGER_ROOT_M = 0.0687
FINGER_CLOSED_M, FINGER_OPEN_M = 0.021, 0.057


def assets() -> Path:
    """Importing gym_aloha would load dm_control, so it is only located."""
    spec = importlib.util.find_spec("gym_aloha")
    if spec is None or spec.origin is None:
        raise GazeTeachError("the simulated ALOHA needs gym-aloha: install the `sim` extra")
    return Path(spec.origin).parent / "assets"


def arm_body(side: Side, y_m: float = 0.0) -> ElementTree.Element:
    """One arm as an MJCF body, with names such as `left/waist`."""
    text = (assets() / f"vx300s_{side}.xml").read_text().replace(f"vx300s_{side}", side)
    base = ElementTree.fromstring(text)[0]
    base.set("pos", f"{BASE_X_M[side]} {y_m} 0")
    base.set("euler", f"0 0 {BASE_YAW_RAD[side]}")
    remove(base, "site", "camera")
    return base


def remove(root: ElementTree.Element, *tags: str) -> None:
    for body in root.iter("body"):
        for child in [child for child in body if child.tag in tags]:
            body.remove(child)


def finger_m(opening: float) -> float:
    return FINGER_CLOSED_M + opening * (FINGER_OPEN_M - FINGER_CLOSED_M)


def opening_of(slide_m: float) -> float:
    return (slide_m - FINGER_CLOSED_M) / (FINGER_OPEN_M - FINGER_CLOSED_M)
