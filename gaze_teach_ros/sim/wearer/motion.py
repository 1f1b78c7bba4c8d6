"""How the hands and the head move through a pick-and-place trial."""

from dataclasses import dataclass, replace

import numpy as np

from gaze_teach_ros.sim.wearer.geometry import Array, Pose, Track, heading, rotation
from gaze_teach_ros.sim.wearer.table import Layout, centre

SIDES = (-1, 1)  # Left and right, as the sign of x.

# A hand's state: the point between its fingertips (3), then these.
YAW, PITCH, OPENING, UTENSIL_PITCH = 3, 4, 5, 6
_UP = np.eye(7)[2]
_OPEN = np.eye(7)[OPENING]
_TABLE_CENTRE = np.array([0.0, 0.29, 0.0])
_NEARER_HAND_SHARE = 0.8


@dataclass(frozen=True)
class Timeline:
    """When the fingers close, when they let go, and when the wearer ends the trial."""

    grasp_s: float
    release_s: float
    end_s: float


@dataclass(frozen=True)
class Task:
    target: str
    destination: str
    hand: int  # Index into SIDES.
    grip_m: float  # How far from the middle of the handle the fingers will close.


@dataclass(frozen=True)
class Motion:
    """Everything that moves, from one instruction on."""

    layout: Layout
    task: Task
    hands: tuple[Track, ...]
    head_aim: Track
    timeline: Timeline | None = None

    def effector(self, t_s: float) -> Array:
        return self.hands[self.task.hand].at(t_s)[:3]

    def pose(self, name: str, t_s: float) -> Pose:
        lying = self.layout[name]
        if name != self.task.target or self.timeline is None or t_s <= self.timeline.grasp_s:
            return lying.pose
        hand = self.hands[self.task.hand]
        now = hand.at(min(t_s, self.timeline.release_s))
        turned_rad = now[YAW] - hand.at(self.timeline.grasp_s)[YAW]
        axes = rotation(lying.yaw_rad + turned_rad, now[UTENSIL_PITCH])
        return Pose(now[:3] - axes[:, 1] * self.task.grip_m, axes)

    def grasped_point(self, t_s: float) -> Array:
        return self.pose(self.task.target, t_s).to_world([0.0, self.task.grip_m, 0.0])


def choose_task(rng: np.random.Generator, layout: Layout, target: str, destination: str) -> Task:
    nearer = int(layout[target].position[0] > 0)
    hand = nearer if rng.random() < _NEARER_HAND_SHARE else 1 - nearer
    return Task(target, destination, hand, rng.uniform(-0.012, 0.012))


def settle(
    rng: np.random.Generator, t_s: float, layout: Layout, task: Task, before: Motion | None
) -> Motion:
    """Bring the hands to rest at the table's edge and face the table, from wherever they are."""
    rest = [_resting_hand(rng, side) for side in SIDES]
    aim = _TABLE_CENTRE + rng.uniform(-0.03, 0.03, 3)
    if before is None:
        return Motion(layout, task, tuple(map(Track.still, rest)), Track.still(aim))
    hands = tuple(
        Track.still(hand.at(t_s)).to(state, t_s, t_s + 0.6)
        for hand, state in zip(before.hands, rest, strict=True)
    )
    # A glance up at the instruction, and back.
    head = Track.still(before.head_aim.at(t_s)).to(aim + np.array([0, 0.1, 0.02]), t_s, t_s + 0.5)
    return Motion(layout, task, hands, head.to(aim, t_s + 0.6, t_s + 1.2))


def pick_and_place(
    rng: np.random.Generator, t_s: float, ready: Motion, pick_s: float, place_s: float
) -> Motion:
    """Script a trial that starts at `t_s`, with phases of the given lengths."""
    task, layout = ready.task, ready.layout
    grasp_s, release_s = t_s + pick_s, t_s + pick_s + place_s
    timeline = Timeline(grasp_s, release_s, release_s + rng.uniform(0.45, 0.75))
    hand = ready.hands[task.hand]
    rest = hand.final

    grip = ready.grasped_point(t_s)
    reach_yaw_rad = _reach_yaw_rad(grip, task.hand) + 0.4 * layout[task.target].yaw_rad
    holding = np.array([*grip, reach_yaw_rad, rng.uniform(-0.1, 0.1), 0.0, 0.0])
    hand = _reach(rng, hand, holding, t_s + rng.uniform(0.1, 0.2), grasp_s - 0.05 * pick_s, 0.05)
    hand = hand.by(_OPEN, t_s + 0.2 * pick_s, t_s + 0.6 * pick_s)
    hand = hand.by(-_OPEN, t_s + 0.7 * pick_s, grasp_s)

    placing = _placing_hand(rng, ready, holding)
    lift_m = 0.13 if task.destination == "green_cup" else 0.07
    hand = _reach(rng, hand, placing, grasp_s + 0.03 * place_s, release_s - 0.08 * place_s, lift_m)
    hand = hand.by(0.7 * _OPEN, release_s - 0.03, release_s + 0.15)
    leave_s = release_s + rng.uniform(0.03, 0.1)
    hand = _reach(rng, hand, rest, leave_s, leave_s + 0.6 + 0.15 * place_s, 0.05)

    hands = tuple(hand if i == task.hand else other for i, other in enumerate(ready.hands))
    head = turn_head(rng, t_s, ready, timeline)
    return replace(ready, hands=hands, head_aim=head, timeline=timeline)


def turn_head(rng: np.random.Generator, t_s: float, ready: Motion, timeline: Timeline) -> Track:
    """The head covers part of each gaze shift, later and more slowly than the eyes."""
    grasp_s, release_s = timeline.grasp_s, timeline.release_s
    aim, share = ready.head_aim.final, rng.uniform(0.35, 0.65)
    grip, place_s = ready.grasped_point(t_s), release_s - grasp_s
    head = ready.head_aim.to(aim + share * (grip - aim), t_s + 0.15, t_s + 0.75)
    goal = centre(ready.layout, ready.task.destination)
    head = head.to(aim + share * (goal - aim), grasp_s - 0.05, grasp_s + 0.6 * place_s)
    return head.to(aim, release_s + 0.15, release_s + 1.0)


def shoulder(side: int) -> Array:
    return np.array([0.2 * side, -0.2, 0.24])


def _resting_hand(rng: np.random.Generator, side: int) -> Array:
    x_m, y_m = side * rng.uniform(0.19, 0.26), rng.uniform(0.13, 0.19)
    return np.array([x_m, y_m, 0.01, side * rng.uniform(0.1, 0.5), 0.0, 0.35, 0.0])


def _reach_yaw_rad(point: Array, hand: int) -> float:
    return heading(point - shoulder(SIDES[hand]))[0]


def _placing_hand(rng: np.random.Generator, ready: Motion, holding: Array) -> Array:
    """The utensil leans in the cup head down, or lies with its neck on the rest."""
    task = ready.task
    goal = centre(ready.layout, task.destination)
    yaw_rad = _reach_yaw_rad(goal, task.hand) + rng.uniform(-0.15, 0.15)
    utensil_yaw_rad = ready.layout[task.target].yaw_rad + yaw_rad - holding[YAW]
    if task.destination == "green_cup":
        hand_pitch_rad, pitch_rad = 0.35, 1.15
        contact, behind_m = goal - np.array([0.0, 0.0, 0.042]), 0.062
    else:
        hand_pitch_rad, pitch_rad = 0.0, -0.16
        contact, behind_m = goal + np.array([0.0, 0.0, 0.003]), rng.uniform(0.03, 0.05)
    grip = contact - rotation(utensil_yaw_rad, pitch_rad)[:, 1] * (behind_m - task.grip_m)
    return np.array([*grip, yaw_rad, hand_pitch_rad, 0.0, pitch_rad])


def _reach(
    rng: np.random.Generator, hand: Track, goal: Array, start_s: float, end_s: float, lift_m: float
) -> Track:
    """An arched main movement that falls a little off, and a correction that overlaps it."""
    span_s = end_s - start_s
    miss = np.concatenate([rng.normal(0.0, 0.01, 2), np.zeros(5)])
    hand = hand.to(goal + miss, start_s, start_s + 0.85 * span_s)
    hand = hand.by(-miss, start_s + 0.55 * span_s, end_s)
    hand = hand.by(lift_m * _UP, start_s, start_s + 0.5 * span_s)
    return hand.by(-lift_m * _UP, start_s + 0.45 * span_s, end_s)
