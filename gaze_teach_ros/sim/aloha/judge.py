"""The numbered layouts and the rules of success. Published results rest on these staying fixed."""

import numpy as np

from gaze_teach_ros.control.arms import Side
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.sim.aloha.layout import lay_table
from gaze_teach_ros.sim.aloha.operator import Plan, plan_trial
from gaze_teach_ros.sim.aloha.world import World
from gaze_teach_ros.sim.wearer.table import DESTINATIONS, TARGETS

LIFTED_M = 0.06
_FIRST_SEED = 1000  # demonstrations take theirs from a million on
_CLOSED_AFTER_S = 0.25  # past the grasp's mark, before the lift begins


def layout_seed(layout: int) -> int:
    return _FIRST_SEED + layout


def objects_of(task: str) -> tuple[str, str]:
    """From TARGET,DESTINATION. A policy that does not say has the paper's task."""
    target, _, destination = (task or "pink_fork,green_cup").partition(",")
    if target not in TARGETS or destination not in DESTINATIONS:
        raise GazeTeachError(f"the simulator has no task {task}: run this policy on its own rig")
    return target, destination


def has_succeeded(world: World, phase: str, target: str, destination: str) -> bool:
    if phase != "pick":
        return world.succeeded(target, destination)
    lifted = world.snapshot().utensil(target).position[2] >= LIFTED_M
    return bool(lifted and world.is_held(target))


def scripted_grasp(layout: int, target: str, destination: str, side: Side) -> tuple[Plan, float]:
    """What a place starts from, and how long it takes. It is the same for every policy."""
    seed = layout_seed(layout)
    plan = plan_trial(np.random.default_rng([seed, 2]), lay_table(seed), target, destination, side)
    return plan, plan.timeline.grasp_s + _CLOSED_AFTER_S
