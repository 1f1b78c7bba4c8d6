"""Published results rest on these. If one has to change, docs/results must be made anew."""

import zlib

import numpy as np
import pytest

from gaze_teach_ros.sim.aloha import judge
from gaze_teach_ros.sim.aloha.cameras import CAMERAS
from gaze_teach_ros.sim.aloha.layout import lay_table, scatter_distractors
from gaze_teach_ros.sim.aloha.operator import follow
from gaze_teach_ros.sim.aloha.world import World
from gaze_teach_ros.study.evaluation import load_protocol

SEEDS = [judge.layout_seed(layout) for layout in range(1, 51)]
TASK = ("pink_fork", "green_cup")


def digest(rows):
    """To a hundredth of a millimetre, which no platform's rounding reaches."""
    return zlib.crc32(np.rint(1e5 * np.array(rows)).astype("<i8").tobytes())


def test_the_fifty_layouts_and_their_distractors():
    places = [place for seed in SEEDS for place in lay_table(seed).values()]
    things = [thing for seed in SEEDS for thing in scatter_distractors(seed)]
    looks = [
        [len(t.shape), *t.half_size_m, *t.rgb, *t.placement.position, t.placement.yaw_rad]
        for t in things
    ]
    assert digest([[*place.position, place.yaw_rad] for place in places]) == 198886711
    assert (len(things), digest(looks)) == (300, 4026631574)


def test_the_cameras():
    corners = np.array([[-0.24, -0.24, 0.0], [0.24, 0.24, 0.0]])
    seen_px = [
        [round(px) for c in corners for px in CAMERAS[n].project(c, 320, 240)] for n in CAMERAS
    ]
    assert seen_px == [[62, 218, 258, 22], [-5, 229, 247, 76]]


def test_the_rules_of_success():
    rules = load_protocol()
    assert (rules.first_layout, rules.environments) == (1, ("id", "ood"))
    assert [rules.tasks[task].time_limit_s for task in ("pick", "place")] == [10, 12]
    world, first = World(), {}
    world.reset(SEEDS[0])
    plan, grasped_s = judge.scripted_grasp(1, *TASK, "left")
    for t_s, _ in follow(world, plan, 0.04):
        for task in {"pick", "place"} - first.keys():
            if judge.has_succeeded(world, task, *TASK):
                first[task] = t_s, world.snapshot().utensil(TASK[0]).position[2]
    assert grasped_s == pytest.approx(5.45)
    assert first["pick"][1] == pytest.approx(0.063, abs=0.003)  # just over 6 cm
    assert first["place"][0] == pytest.approx(plan.timeline.release_s, abs=0.25)
