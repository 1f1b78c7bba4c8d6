"""How ALOHA's parts are drawn: the convex hull of each mesh, which renders three times faster."""

from xml.etree import ElementTree

import numpy as np

from gaze_teach_ros.control.arms import Side
from gaze_teach_ros.sim.aloha import viperx
from gaze_teach_ros.sim.wearer.world import text

_HULL_VERTICES = 28
_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
_METAL, _PLASTIC, _TAPE = "0.3 0.3 0.32 1", "0.16 0.16 0.17 1", "0.6 0.2 1 1"


def hull_assets() -> str:
    """Given vertices and no faces, MuJoCo takes their hull."""
    meshes = []
    for mesh in ElementTree.parse(viperx.assets() / "vx300s_dependencies.xml").iter("mesh"):
        triangles = np.fromfile(viperx.assets() / mesh.attrib["file"], _STL_TRIANGLE, offset=84)
        vertices_m = np.unique(triangles["corners"].reshape(-1, 3), axis=0) / 1000
        meshes.append(
            f'<mesh name="{mesh.attrib["name"]}" maxhullvert="{_HULL_VERTICES}" '
            f'vertex="{text(vertices_m.ravel().tolist())}"/>'
        )
    return f"<asset>{''.join(meshes)}</asset>"


def painted_arm(side: Side, y_m: float = 0.0) -> ElementTree.Element:
    """With the tape on its fingertips that the `gripper` appearance looks for."""
    base = viperx.arm_body(side, y_m)
    for geom in base.iter("geom"):
        kept = {key: geom.attrib[key] for key in ("pos", "quat", "euler") if key in geom.attrib}
        mesh = geom.attrib["mesh"]
        rgba = _PLASTIC if "gripper" in mesh else _METAL
        geom.attrib = kept | {"type": "mesh", "mesh": mesh, "rgba": rgba}
        if mesh.endswith("gripper_bar"):  # an open frame, whose hull would hide the fingers
            geom.attrib = {"type": "box", "size": "0.018 0.075 0.014", "pos": "0.058 0 0"}
            geom.set("rgba", rgba)
    x_m = viperx.TOOL_M - viperx.FINGER_ROOT_M - 0.0115
    for finger, sign in (("left", -1), ("right", 1)):
        y_m = sign * (viperx.FINGER_CLOSED_M - 0.0065)
        tape = {"type": "box", "size": "0.016 0.0075 0.011", "pos": f"{x_m} {y_m} 0"}
        ElementTree.SubElement(part(base, f"{side}/{finger}_finger_link"), "geom", tape, rgba=_TAPE)
    return base


def part(arm: ElementTree.Element, name: str) -> ElementTree.Element:
    return next(body for body in arm.iter("body") if body.get("name") == name)
