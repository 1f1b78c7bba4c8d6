"""The MuJoCo model of the room and the objects, as MJCF text."""

import math
from collections.abc import Callable, Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.sim.wearer.table import CUP_HEIGHT_M, CUP_RADIUS_M, DISPLAY, REST_HEIGHT_M

Xyz = tuple[float, float, float]

TABLE_TEXTURE_PX = 512


def scene_xml(
    rng: np.random.Generator, width: int, height: int, cast: Callable[[np.random.Generator], str]
) -> str:
    """The whole model, with this seed's light. `cast` gives the sections for what moves in it."""
    warmth = rng.uniform(-0.04, 0.04)
    tint = np.array([1 + warmth, 1.0, 1 - warmth]) * rng.uniform(0.8, 1.1)
    light_direction = (*rng.uniform(-0.6, 0.6, 2), -1.0)
    return f"""
    <mujoco>
      <compiler angle="radian"/>
      <statistic extent="1"/>
      <visual>
        <global offwidth="{width}" offheight="{height}"/>
        <quality offsamples="0" shadowsize="0" numslices="10" numstacks="6" numquads="1"/>
        <headlight ambient="{text(0.42 * tint)}" diffuse="{text(0.22 * tint)}" specular="0 0 0"/>
        <map znear="0.03" zfar="10"/>
      </visual>
      <default><geom contype="0" conaffinity="0"/></default>
      <asset>
        <texture name="table" type="2d" builtin="flat" width="{TABLE_TEXTURE_PX}"
                 height="{TABLE_TEXTURE_PX}"/>
        <material name="table" texture="table" specular="0"/>
      </asset>
      <worldbody>
        <light directional="true" castshadow="false" dir="{text(light_direction)}"
               diffuse="{text(0.45 * tint)}" specular="0.15 0.15 0.15"/>
        <body name="head" mocap="true"><camera name="scene" xyaxes="1 0 0 0 0 1"/></body>
        {_room()}
        {body("pink_fork", _fork((0.96, 0.45, 0.68)))}
        {body("blue_spoon", _spoon((0.2, 0.52, 0.9)))}
        {body("green_cup", _cup((0.33, 0.74, 0.36)))}
        {body("left_rest", _rest((0.93, 0.8, 0.16)))}
        {body("right_rest", _rest((0.93, 0.8, 0.16)))}
      </worldbody>
      {cast(rng)}
    </mujoco>"""


def table_texture(rng: np.random.Generator) -> NDArray[np.uint8]:
    """Whitewashed wood: long grain under broad patches."""
    size = (TABLE_TEXTURE_PX, TABLE_TEXTURE_PX)
    shade = np.ones(size)
    for cells, depth in (((7, 5), 0.02), ((70, 9), 0.025), ((220, 40), 0.018)):
        shade += depth * cv2.resize(rng.normal(size=cells), size, interpolation=cv2.INTER_CUBIC)
    return np.asarray(np.clip(shade[..., None] * [212, 204, 192], 0, 255), dtype=np.uint8)


def text(numbers: Iterable[float]) -> str:
    return " ".join(f"{number:.5f}" for number in numbers)


def geom(
    kind: str, size: Sequence[float], at: Sequence[float], rgb: Xyz, yaw_rad: float = 0
) -> str:
    return (
        f'<geom type="{kind}" size="{text(size)}" pos="{text(at)}" euler="0 0 {yaw_rad}" '
        f'rgba="{text(rgb)} 1"/>'
    )


def body(name: str, geoms: str) -> str:
    return f'<body name="{name}" mocap="true">{geoms}</body>'


def _room() -> str:
    x, y, z = DISPLAY
    dark, paper = (0.1, 0.1, 0.11), (0.95, 0.95, 0.96)
    lines = [
        geom("box", (half_m, 0.001, 0.005), (x, y - 0.003, z + dz), dark)
        for half_m, dz in ((0.11, 0.02), (0.08, -0.01))
    ]
    return "".join(
        [
            '<geom type="plane" size="0.75 0.45 1" pos="0 0.42 0" material="table"/>',
            geom("box", (0.19, 0.008, 0.11), (x, y + 0.01, z), dark),
            geom("box", (0.178, 0.001, 0.098), (x, y, z), paper),
            *lines,
            geom("box", (0.08, 0.05, 0.005), (x, y + 0.01, 0.005), dark),
            geom("box", (0.1, 0.14, 0.002), (-0.5, 0.47, 0.002), paper, 0.25),
            geom("box", (0.005, 0.07, 0.004), (-0.47, 0.45, 0.008), dark, -0.3),
            geom("box", (0.04, 0.065, 0.012), (0.48, 0.5, 0.012), (0.25, 0.25, 0.27), -0.3),
            geom("box", (6, 1.6, 0.01), (0, 0.6, -0.72), (0.42, 0.43, 0.45)),
            geom("box", (6, 0.01, 1.5), (0, 2.2, 0.7), (0.9, 0.9, 0.88)),
        ]
    )


def _handle(rgb: Xyz) -> str:
    return geom("box", (0.007, 0.055, 0.003), (0, 0, 0), rgb) + geom(
        "cylinder", (0.007, 0.003), (0, -0.055, 0), rgb
    )


def _fork(rgb: Xyz) -> str:
    tines = [
        geom("box", (0.0024, 0.016, 0.002), (x, 0.092, 0), rgb)
        for x in (-0.0105, -0.0035, 0.0035, 0.0105)
    ]
    return (
        _handle(rgb) + geom("ellipsoid", (0.014, 0.018, 0.004), (0, 0.068, 0), rgb) + "".join(tines)
    )


def _spoon(rgb: Xyz) -> str:
    return _handle(rgb) + geom("ellipsoid", (0.018, 0.029, 0.005), (0, 0.079, 0), rgb)


def _cup(rgb: Xyz) -> str:
    staves = 18
    size = (0.0015, CUP_RADIUS_M * math.tan(math.pi / staves) + 0.0003, CUP_HEIGHT_M / 2)
    walls = [
        geom("box", size, (CUP_RADIUS_M * math.cos(a), CUP_RADIUS_M * math.sin(a), size[2]), rgb, a)
        for a in np.linspace(0, math.tau, staves, endpoint=False)
    ]
    return geom("cylinder", (CUP_RADIUS_M, 0.002), (0, 0, 0.002), rgb) + "".join(walls)


def _rest(rgb: Xyz) -> str:
    half_m = REST_HEIGHT_M / 2
    ends = [geom("box", (0.004, 0.011, 0.011), (x, 0, 0.011), rgb) for x in (-0.03, 0.03)]
    return geom("box", (0.03, 0.008, half_m), (0, 0, half_m), rgb) + "".join(ends)
