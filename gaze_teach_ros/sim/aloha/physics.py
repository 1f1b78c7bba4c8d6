"""The MJCF of everything that collides. It holds no meshes, so it loads at once."""

import math
from xml.etree import ElementTree

from gaze_teach_ros.control.arms import ARM_JOINTS, FOLLOWER, SIDES, Side
from gaze_teach_ros.sim.aloha import viperx
from gaze_teach_ros.sim.wearer.table import CUP_HEIGHT_M, CUP_RADIUS_M, REST_HEIGHT_M

STEP_S = 0.0025
TIP_M = 0.108  # from the middle of a utensil's handle to the end of its head

_STIFFNESS = (800, 1600, 800, 100, 100, 100)
_DAMPING = (50, 80, 40, 6, 6, 6)
# Arms touch objects and the table with their pads, and the table alone with their links.
_PAD = {"contype": "1", "conaffinity": "0"}
_LINK = {"contype": "2", "conaffinity": "0"}
_LINKS = {"upper_forearm_link": (0.3, 0.02), "gripper_link": (0.07, 0.03)}  # length, radius


def physics_xml() -> str:
    # With a pyramidal cone or softer contacts, a utensil creeps round in the pinch.
    return f"""
    <mujoco>
      <compiler angle="radian"/>
      <option timestep="{STEP_S}" integrator="implicitfast" cone="elliptic" impratio="10"/>
      <default>
        <geom type="box" condim="4" solref="0.01 1" solimp="0.95 0.99 0.001" contype="0"/>
      </default>
      <worldbody>
        <geom name="table" type="plane" size="1 1 1" conaffinity="3"/>
        {"".join(map(_arm, SIDES))}
        {_utensil("pink_fork", 0.013)}
        {_utensil("blue_spoon", 0.016)}
        {_cup()}
        {_rest("left_rest")}
        {_rest("right_rest")}
      </worldbody>
      <equality>{"".join(map(_mirror, SIDES))}</equality>
      <actuator>{"".join(map(_servos, SIDES))}</actuator>
    </mujoco>"""


def _arm(side: Side) -> str:
    base = viperx.arm_body(side)
    viperx.remove(base, "geom")
    bodies = {body.attrib["name"].partition("/")[2]: body for body in base.iter("body")}
    joints = list(base.iter("joint"))
    for joint in joints:
        joint.set("frictionloss", "0")
        joint.set("armature", "0.2" if joint.get("type") == "slide" else "0.1")
    # The mechanical stops lie beyond the limits, where the sleep pose rests on them.
    for joint, *angles in zip(joints, FOLLOWER.lower, FOLLOWER.upper, FOLLOWER.sleep, strict=False):
        joint.set("range", f"{min(angles)} {max(angles)}")
    for name, (length_m, radius_m) in _LINKS.items():
        shape = {"type": "capsule", "fromto": f"0 0 0 {length_m} 0 0", "size": str(radius_m)}
        ElementTree.SubElement(bodies[name], "geom", _LINK | shape)
    x_m = viperx.TOOL_M - viperx.FINGER_ROOT_M - 0.008
    for finger, sign in (("left", -1), ("right", 1)):
        pad = {
            "name": f"{side}/{finger}_pad",
            "size": "0.012 0.003 0.006",
            "pos": f"{x_m} {sign * (viperx.FINGER_CLOSED_M - 0.003)} 0",
        }
        ElementTree.SubElement(bodies[f"{finger}_finger_link"], "geom", _PAD | pad)
    return ElementTree.tostring(base, encoding="unicode")


def _mirror(side: Side) -> str:
    return (
        f'<joint joint1="{side}/right_finger" joint2="{side}/left_finger" polycoef="0 -1 0 0 0"/>'
    )


def _servos(side: Side) -> str:
    gains = zip((*ARM_JOINTS, "left_finger"), (*_STIFFNESS, 800), (*_DAMPING, 40), strict=True)
    return "".join(
        f'<position joint="{side}/{name}" kp="{kp}" kv="{kv}"/>' for name, kp, kv in gains
    )


def _utensil(name: str, head_half_width_m: float) -> str:
    return f"""
    <body name="{name}"><freejoint name="{name}"/>
      <geom size="0.007 0.058 0.003" pos="0 -0.003 0" mass="0.008" contype="1"/>
      <geom size="{head_half_width_m} 0.0265 0.003" pos="0 {TIP_M - 0.0265} 0" mass="0.002"
            contype="1"/>
    </body>"""


def _cup() -> str:
    staves, half_m = 10, CUP_HEIGHT_M / 2
    walls = "".join(
        f'<geom size="0.002 {CUP_RADIUS_M * math.tan(math.pi / staves)} {half_m}" euler="0 0 {a}" '
        f'pos="{CUP_RADIUS_M * math.cos(a)} {CUP_RADIUS_M * math.sin(a)} {half_m}"/>'
        for a in (math.tau * stave / staves for stave in range(staves))
    )
    return f'<body name="green_cup" mocap="true">{walls}</body>'


def _rest(name: str) -> str:
    half_m = REST_HEIGHT_M / 2
    ends = "".join(f'<geom size="0.004 0.011 0.011" pos="{x} 0 0.011"/>' for x in (-0.03, 0.03))
    bar = f'<geom name="{name}" size="0.03 0.008 {half_m}" pos="0 0 {half_m}"/>'
    return f'<body name="{name}" mocap="true">{bar}{ends}</body>'
