"""The one safety guard. Every command to an arm comes out of it.

An arm without brakes is safest holding its last goal, so whenever the guard is in doubt it gives
no command. Times are monotonic. It has no clock and does no I/O.
"""

import math
from dataclasses import dataclass, field

from gaze_teach_ros.control import workspace
from gaze_teach_ros.control.arms import (
    ARM_JOINTS,
    FOLLOWER,
    LEADER,
    ArmModel,
    GripperRange,
    Joints,
    Side,
    follower,
    leader,
)
from gaze_teach_ros.control.readings import Reading
from gaze_teach_ros.control.settings import ArmSettings

_MAX_STEP_S = 0.025  # a pause earns no larger step
_GRIPPER_RAMP_RAD_S = 2.0
_BISECTIONS = 4


@dataclass(frozen=True)
class Command:
    arm: str
    joints: Joints  # the six of the arm, then the gripper's motor
    limited_by: tuple[str, ...] = ()  # joints at their limits, fences, "speed" or "ramp"


@dataclass
class _Arm:
    model: ArmModel
    lower: Joints
    upper: Joints
    side: Side | None  # None for a leader, which has no workspace
    reading: Reading | None = None
    read_s: float = -math.inf
    goal: Joints | None = None  # None until the arm is next commanded, from where it then is
    commanded_s: float = -math.inf
    ramping: bool = True
    strained_since_s: float = math.inf
    neighbour: "_Arm | None" = field(default=None, repr=False)

    @property
    def pose(self) -> Joints | None:
        return self.goal or (self.reading and self.reading.joints)


class Guard:
    def __init__(self, settings: ArmSettings, leaders: bool = True) -> None:
        self.stop_reason, self.strained = "", False  # whether the stop was for a strain
        self._settings, safety = settings, settings.safety
        self._safety = safety
        self._arms: dict[str, _Arm] = {}
        grippers = settings.grippers
        for side in settings.sides:
            if leaders:
                limits = _with_gripper(LEADER.lower, LEADER.upper, grippers.leader)
                self._arms[leader(side)] = _Arm(LEADER, *limits, side=None)
            limits = _with_gripper(safety.lower_rad, safety.upper_rad, grippers.follower)
            self._arms[follower(side)] = _Arm(FOLLOWER, *limits, side=side)
        if len(settings.sides) == 2:
            left, right = (self._arms[follower(side)] for side in settings.sides)
            left.neighbour, right.neighbour = right, left

    def measured(self, name: str, now_s: float) -> Joints | None:
        """None unless the arm has been read lately."""
        arm = self._arms[name]
        fresh = now_s - arm.read_s <= self._safety.stale_s
        return arm.reading.joints if arm.reading and fresh else None

    def goal(self, name: str) -> Joints | None:
        """The last command, unless there has been a stop since."""
        return self._arms[name].goal

    def observe(self, name: str, reading: Reading, now_s: float) -> list[Command]:
        """Take a valid reading. Returns the commands of a stop, if it has caused one."""
        arm = self._arms[name]
        arm.reading, arm.read_s = reading, now_s
        strain = self._strain(arm, reading)
        arm.strained_since_s = min(arm.strained_since_s, now_s) if strain else math.inf
        if now_s - arm.strained_since_s >= self._safety.strain_s:
            self.strained |= not self.stop_reason
            return self.stop(f"{name} {strain}", now_s)
        return []

    def watch(self, now_s: float) -> list[Command]:
        """Call it often while arms are engaged. After a long silence nothing resumes by itself."""
        for name, arm in self._arms.items():
            if now_s - arm.read_s > self._safety.stop_after_stale_s:
                return self.stop(f"{name} has sent no valid reading", now_s)
        return []

    def stop(self, reason: str, now_s: float) -> list[Command]:
        """Latch. An arm that was on its way somewhere is told to stay where it is."""
        self.stop_reason = self.stop_reason or reason
        commands = []
        for name, arm in self._arms.items():
            if arm.goal and (measured := self.measured(name, now_s)):
                # The gripper keeps its goal, and so whatever it is holding.
                commands.append(Command(name, (*measured[:6], arm.goal[6]), ("stop",)))
            arm.goal = None
        return commands

    def reset(self) -> None:
        """The operator's deliberate act after a stop."""
        self.stop_reason, self.strained = "", False

    def let_go(self, name: str) -> None:
        """The arm is now moved by hand."""
        self._arms[name].goal = None

    def command(self, name: str, target: Joints, now_s: float) -> Command | None:
        """One safe step towards `target`, or None to hold."""
        arm = self._arms[name]
        if len(target) != 7 or not all(map(math.isfinite, target)):
            return None
        inside = tuple(map(_clamp, target, arm.lower, arm.upper))
        clamped = [j for j, a, b in zip(ARM_JOINTS, target, inside, strict=False) if a != b]
        return self._step(name, inside, now_s, clamped, fenced=arm.side is not None)

    def park(self, name: str, target: Joints, now_s: float) -> Command | None:
        """A slow step that may leave the limits, though only towards the sleep pose."""
        arm = self._arms[name]
        if len(target) != 7 or not all(map(math.isfinite, target)):
            return None
        sleep = (*arm.model.sleep, arm.lower[6])
        inside = tuple(map(_clamp, target, map(min, arm.lower, sleep), map(max, arm.upper, sleep)))
        arm.ramping = True
        return self._step(name, inside, now_s, [], fenced=False)

    def _step(
        self, name: str, target: Joints, now_s: float, limited_by: list[str], fenced: bool
    ) -> Command | None:
        arm, safety = self._arms[name], self._safety
        measured = self.measured(name, now_s)
        if self.stop_reason or measured is None:
            return None
        if arm.neighbour and now_s - arm.neighbour.read_s > safety.stale_s:
            return None
        elapsed_s = now_s - arm.commanded_s
        arm.ramping |= arm.goal is None or elapsed_s > safety.stale_s
        start, step_s = arm.goal or measured, _clamp(elapsed_s, 0.0, _MAX_STEP_S)
        speed = safety.max_speed_rad_s
        # Its motor limits the gripper's speed, and people close it faster than they move an arm.
        reach_rad = [speed * step_s] * 6 + [math.inf]
        if arm.ramping:
            speed = min(speed, safety.ramp_speed_rad_s)
            reach_rad = [speed * step_s] * 6 + [_GRIPPER_RAMP_RAD_S * step_s]
        goal = tuple(
            _clamp(to, at - reach, at + reach)
            for to, at, reach in zip(target, start, reach_rad, strict=True)
        )
        if goal != target:
            limited_by.append("ramp" if arm.ramping else "speed")
        if fenced and (fences := self._fences_crossed(arm, start, goal)):
            goal, arm.ramping = self._slide(arm, start, goal), True
            limited_by += fences
        arm.ramping &= goal != target
        arm.goal, arm.commanded_s = goal, max(now_s, arm.commanded_s)
        return Command(name, goal, tuple(limited_by))

    def _slide(self, arm: _Arm, start: Joints, wanted: Joints) -> Joints:
        """As much of the step as is allowed: up to the fence, then along it a joint at a time."""
        goal, blocked = (*start[:6], wanted[6]), wanted
        for _ in range(_BISECTIONS):
            middle = tuple((a + b) / 2 for a, b in zip(goal, blocked, strict=True))
            goal, blocked = (
                (goal, middle) if self._fences_crossed(arm, start, middle) else (middle, blocked)
            )
        for joint in range(6):
            moved = (*goal[:joint], wanted[joint], *goal[joint + 1 :])
            goal = goal if self._fences_crossed(arm, start, moved) else moved
        return goal

    def _fences_crossed(self, arm: _Arm, start: Joints, goal: Joints) -> list[str]:
        other = self._skeleton(arm.neighbour, arm.neighbour.pose) if arm.neighbour else None
        after = workspace.intrusions_m(self._skeleton(arm, goal), other, self._safety)
        if not any(after):
            return []
        before = workspace.intrusions_m(self._skeleton(arm, start), other, self._safety)
        depths = zip(workspace.FENCES, before, after, strict=True)
        return sorted({fence for fence, was_m, is_m in depths if is_m > was_m})

    def _skeleton(self, arm: _Arm, joints: Joints | None) -> workspace.Skeleton:
        assert arm.side is not None and joints is not None
        return workspace.skeleton(joints, self._settings.base(arm.side))

    def _strain(self, arm: _Arm, reading: Reading) -> str:
        if arm.goal is None:
            return ""
        errors_rad = [abs(a - b) for a, b in zip(arm.goal[:6], reading.joints, strict=False)]
        if (worst_rad := max(errors_rad)) > self._safety.max_tracking_error_rad:
            joint = ARM_JOINTS[errors_rad.index(worst_rad)]
            return f"is not following: its {joint} is {worst_rad:.2f} rad off"
        if reading.effort_ma > self._safety.max_effort_ma:
            return f"is straining at {reading.effort_ma:.0f} mA"
        return ""


def _with_gripper(lower: Joints, upper: Joints, gripper: GripperRange) -> tuple[Joints, Joints]:
    return (*lower, gripper.closed_rad), (*upper, gripper.open_rad)


def _clamp(value: float, least: float, most: float) -> float:
    return least if value < least else most if value > most else value
