"""How the scripted operator moves a leader through one trial, from START and back to it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gaze_teach_ros.control.arms import START, Side
from gaze_teach_ros.sim.aloha import reach
from gaze_teach_ros.sim.aloha.physics import TIP_M
from gaze_teach_ros.sim.aloha.world import READY_OPENING, World
from gaze_teach_ros.sim.wearer.geometry import Array, Track
from gaze_teach_ros.sim.wearer.motion import Timeline
from gaze_teach_ros.sim.wearer.table import Layout, Placement

# The track is a grip, as in `reach`, then the opening, then how far the arm has left START.
_UP, _OPEN, _OUT = np.eye(7)[2], READY_OPENING * np.eye(7)[5], np.eye(7)[6]
_DOWN_RAD = math.pi / 2
_GRASP_Z_M = 0.006
_CUP_PITCH_RAD = 0.2
_NECK_M = 0.06  # from the middle of the handle to where a rest carries the utensil


@dataclass(frozen=True)
class Plan:
    """Times count from the start of the trial. It is over before the arm is back at START."""

    side: Side
    grip_m: float
    timeline: Timeline
    duration_s: float
    track: Track

    def at(self, t_s: float) -> Array:
        """Six joint angles and the gripper's opening."""
        state = self.track.at(t_s)
        # A straight line from START would pass near the shoulder, and whip the elbow round.
        joints = START + state[6] * np.subtract(reach.solve(self.side, state), START)
        return np.append(joints, state[5])


def choose_side(layout: Layout, target: str, sides: Sequence[Side]) -> Side:
    nearer: Side = "right" if layout[target].position[0] > 0 else "left"
    return nearer if nearer in sides else sides[0]


def plan_trial(
    rng: np.random.Generator,
    layout: Layout,
    target: str,
    destination: str,
    side: Side,
    pick_s: float = 5.2,
    place_s: float = 6.3,
) -> Plan:
    """The default pace is the paper's for Leader-Follower (Table 9)."""
    grip_m, release_s = rng.uniform(-0.012, 0.004), pick_s + place_s

    def into_place(share: float) -> float:
        return pick_s + share * place_s

    grasp = _from_above(side, layout[target], grip_m, _GRASP_Z_M) + _OPEN
    miss = np.append(rng.normal(0.0, 0.006, 2), np.zeros(5))
    track = Track.still(grasp + miss + 0.06 * _UP - _OUT).by(_OUT, 0.04 * pick_s, 0.68 * pick_s)
    track = track.by(-miss, 0.5 * pick_s, 0.78 * pick_s)
    track = track.to(grasp, 0.58 * pick_s, 0.89 * pick_s)
    track = track.by(-_OPEN, 0.89 * pick_s, into_place(0.03))

    if destination == "green_cup":
        release, lift_m, above_m = _over_cup(side, layout[destination], grip_m), 0.12, 0.1
    else:
        release = _from_above(side, layout[destination], grip_m - _NECK_M, 0.028)
        lift_m, above_m = 0.06, 0.04
    track = track.by(lift_m * _UP, into_place(0.05), into_place(0.36))
    track = track.to(release + above_m * _UP, into_place(0.14), into_place(0.76))
    track = track.to(release, into_place(0.68), release_s - 0.15)
    track = track.by(_OPEN, release_s - 0.2, release_s + 0.25)

    track = track.by(0.07 * _UP, release_s + 0.25, release_s + 1.0)
    duration_s = release_s + 2.6
    track = track.by(-_OUT, release_s + 0.6, duration_s)
    return Plan(side, grip_m, Timeline(pick_s, release_s, release_s + 1.3), duration_s, track)


def follow(world: World, plan: Plan, period_s: float = 0.02) -> Iterator[tuple[float, Array]]:
    """Step the world through a plan, yielding each time and command before it takes effect."""
    for tick in range(math.ceil(plan.duration_s / period_s)):
        command = plan.at(tick * period_s)
        yield tick * period_s, command
        world.command(plan.side, command)
        world.step(period_s)


def _from_above(side: Side, place: Placement, along_m: float, z_m: float) -> Array:
    """Rolled so that the utensil's head will hang down once the gripper points ahead."""
    point = place.pose.to_world([0.0, along_m, 0.0])
    roll_rad = reach.bearing_rad(side, point) + math.pi / 2 - place.yaw_rad
    return np.array([*point[:2], z_m, _DOWN_RAD, math.remainder(roll_rad, math.tau), 0.0, 1.0])


def _over_cup(side: Side, cup: Placement, grip_m: float) -> Array:
    bearing_rad, hang_m = reach.bearing_rad(side, cup.position), TIP_M - grip_m
    out_m = 0.5 * hang_m * math.sin(_CUP_PITCH_RAD)  # the utensil's middle is over the cup's
    x_m, y_m = cup.position[:2] + out_m * np.array([math.cos(bearing_rad), math.sin(bearing_rad)])
    z_m = 0.012 + hang_m * math.cos(_CUP_PITCH_RAD)
    return np.array([x_m, y_m, z_m, _CUP_PITCH_RAD, 0.0, 0.0, 1.0])
