"""The scripted participant: a pure function of time, given the instructions so far."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.targets import SHEET
from gaze_teach_ros.sim.wearer import eyes, table
from gaze_teach_ros.sim.wearer.eyes import GazeReading, Look, Point
from gaze_teach_ros.sim.wearer.geometry import Array, Pose, heading, rotation
from gaze_teach_ros.sim.wearer.hands import Hands
from gaze_teach_ros.sim.wearer.motion import Motion, Timeline, choose_task, pick_and_place, settle
from gaze_teach_ros.sim.wearer.papers import DESK_MARKER, HeldSheet
from gaze_teach_ros.sim.wearer.stage import Figure

_READY_AFTER_S = 1.2
_MEMORY_S = 30.0
_REACTION_S = 0.2


@dataclass(frozen=True)
class _Habit:
    pick_s: float  # The paper's Table 9.
    place_s: float
    watching: float  # The share of fixations on the end effector. Invented, not measured.


_HABITS = {
    "wearable": _Habit(0.9, 1.3, 0.2),
    "umi": _Habit(1.9, 2.1, 0.38),
    "leader": _Habit(3.7, 2.5, 0.5),
    "leader_follower": _Habit(5.2, 6.3, 0.65),
}


@dataclass(frozen=True)
class Truth:
    """Noise-free points in pixels, whether or not they are hidden or inside the image."""

    gaze: Point
    target: Point
    destination: Point
    effector: Point


@dataclass(frozen=True)
class _Episode:
    """What the wearer does from `start_s` until the next instruction."""

    start_s: float
    motion: Motion
    looks: tuple[Look, ...]
    wander_from_s: float


class Wearer:
    """A participant who wears the glasses and does what each instruction says.

    One thread may call `prepare` and `perform` while others read: the episodes are immutable
    and are replaced in one assignment.
    """

    OBJECTS = table.OBJECTS
    seat = (0.0, -0.06, 0.43)  # Where the eyes are.
    has_desk_marker = False
    fixed_camera: Pose | None = None  # Seen through a headset, in place of the head's own view.
    sheet: HeldSheet | None = None
    _asked: tuple[Look, ...] = ()  # Each holds until the next, or until the next episode.

    def __init__(self, seed: int, device: str = "wearable", instructed: bool = False) -> None:
        if device not in _HABITS:
            raise GazeTeachError(
                f"The simulated wearer has no device {device!r}; use one of {', '.join(_HABITS)}."
            )
        self.seed = seed
        self._habit = _HABITS[device]
        self._watching = self._habit.watching * (0.5 if instructed else 1.0)
        rng = self._rng = np.random.default_rng(seed)
        self._pace = rng.uniform(0.9, 1.1)
        self._eye_position = np.array(self.seat) + rng.uniform(-0.03, 0.03, 3)
        self._sway_rad_s = rng.uniform(0.5, 4.0, (6, 3))
        self._sway_phase_rad = rng.uniform(0.0, math.tau, (6, 3))
        self._wandering = eyes.Wandering(rng)
        self._tracker = eyes.Tracker(rng)
        idle = self._settle(0.0, table.TARGETS[0], table.DESTINATIONS[0], None)
        self._episodes: tuple[_Episode, ...] = (_Episode(-math.inf, idle, (), -math.inf),)

    def figure(self) -> Figure:
        return Hands()

    def prepare(self, t_s: float, target: str, destination: str) -> float:
        """Lay the table anew and read the instruction. Returns when the wearer will be ready."""
        if target not in table.TARGETS or destination not in table.DESTINATIONS:
            raise GazeTeachError(
                f"The simulated wearer cannot move {target!r} to {destination!r}; use a target "
                f"from {', '.join(table.TARGETS)} and a destination from "
                f"{', '.join(table.DESTINATIONS)}."
            )
        motion = self._settle(t_s, target, destination, self.motion(t_s))
        self._begin(_Episode(t_s, motion, eyes.reading_looks(self._rng, t_s), t_s + 0.9))
        return t_s + _READY_AFTER_S

    def perform(self, t_s: float) -> Timeline:
        """Do the prepared trial, starting at `t_s`."""
        ready = self._episodes[-1].motion
        if ready.timeline is not None:
            raise GazeTeachError("The simulated wearer has done this trial; prepare another.")
        pick, place = self._pace * self._rng.uniform(0.85, 1.15, 2)
        pick_s, place_s = float(pick * self._habit.pick_s), float(place * self._habit.place_s)
        motion = self._script(t_s, ready, pick_s, place_s)
        timeline = motion.timeline
        assert timeline is not None
        looks = eyes.trial_looks(self._rng, t_s, timeline, ready.task.destination, self._watching)
        self._begin(_Episode(t_s, motion, (self._look(t_s), *looks), timeline.release_s + 0.25))
        return timeline

    def look_at_sheet(self, t_s: float, label: str) -> None:
        """The operator holds up the gaze check's sheet, and names one of its markers."""
        if self.sheet is None or self.sheet.until_s <= t_s:
            self.sheet = HeldSheet(self.head(t_s), t_s)
        target = next(target for target in SHEET.targets if target.label == label)
        self._ask(t_s + _REACTION_S, self.sheet.point(*target.centre_mm))

    def put_sheet_away(self, t_s: float) -> None:
        if self.sheet and self.sheet.until_s > t_s:
            self.sheet = replace(self.sheet, until_s=t_s)

    def look_at_desk_marker(self, t_s: float) -> None:
        self._ask(t_s, DESK_MARKER)

    def gaze(self, t_s: float) -> GazeReading | None:
        """What the eye tracker reports; None in a blink."""
        return self._tracker.read(t_s, self._gaze_point(t_s, self.head(t_s)))

    def truth(self, t_s: float, width: int, height: int) -> Truth:
        motion, head = self.motion(t_s), self.head(t_s)
        points = (
            self._gaze_point(t_s, head),
            head.project(motion.grasped_point(t_s)),
            head.project(table.centre(motion.layout, motion.task.destination)),
            head.project(motion.effector(t_s)),
        )
        return Truth(*((width * (0.5 + x), height / 2 + width * y) for x, y in points))

    def motion(self, t_s: float) -> Motion:
        return self._episode(t_s).motion

    def head(self, t_s: float) -> Pose:
        """The scene camera: it leans and turns towards the work, and is never quite still."""
        if self.fixed_camera:
            return self.fixed_camera
        aim = self.motion(t_s).head_aim.at(t_s)
        sway = np.sin(self._sway_rad_s * t_s + self._sway_phase_rad).sum(axis=1)
        position = self._eye_position + 0.12 * (aim - [0.0, 0.29, 0.0]) + 0.002 * sway[:3]
        yaw_rad, pitch_rad = heading(aim - position)
        yaw_sway, pitch_sway, roll_sway = (0.008 * sway[3:]).tolist()
        return Pose(position, rotation(yaw_rad + yaw_sway, pitch_rad + pitch_sway, roll_sway))

    def _settle(self, t_s: float, target: str, destination: str, before: Motion | None) -> Motion:
        layout = table.lay_table(self._rng)
        task = choose_task(self._rng, layout, target, destination)
        return settle(self._rng, t_s, layout, task, before)

    def _script(self, t_s: float, ready: Motion, pick_s: float, place_s: float) -> Motion:
        return pick_and_place(self._rng, t_s, ready, pick_s, place_s)

    def _ask(self, t_s: float, point: Array) -> None:
        self._asked = (*self._asked[-9:], Look(t_s, "room", point))

    def _begin(self, episode: _Episode) -> None:
        in_use = self._episode(episode.start_s - _MEMORY_S).start_s
        self._episodes = (*(old for old in self._episodes if old.start_s >= in_use), episode)

    def _episode(self, t_s: float) -> _Episode:
        episodes = self._episodes
        return next((e for e in reversed(episodes) if e.start_s <= t_s), episodes[0])

    def _look(self, t_s: float) -> Look:
        episode = self._episode(t_s)
        for asked in reversed(self._asked):
            if episode.start_s < asked.onset_s <= t_s:
                return asked
        if t_s < episode.wander_from_s:
            return next((x for x in reversed(episode.looks) if x.onset_s <= t_s), episode.looks[0])
        look = self._wandering.look(t_s)
        return Look(max(look.onset_s, episode.wander_from_s), look.thing, look.offset_m)

    def _gaze_point(self, t_s: float, head: Pose) -> Point:
        def see(look: Look, when_s: float) -> Point:
            motion = self.motion(when_s)
            if look.thing == "room":
                point = np.zeros(3)
            elif look.thing == "display":
                point = table.DISPLAY
            elif look.thing == "effector":
                point = motion.effector(when_s)
            elif look.thing in ("target", motion.task.target):
                point = motion.grasped_point(when_s)
            else:
                point = table.centre(motion.layout, look.thing)
            return head.project(point + look.offset_m)

        return eyes.gaze_point(t_s, self._look, see)
