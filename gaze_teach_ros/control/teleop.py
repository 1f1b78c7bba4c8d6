"""Leader-follower teleoperation: ALOHA's opening moves, following, stopping and parking."""

import contextlib
import functools
import queue
import threading
import time
from collections.abc import Callable, Iterable

from gaze_teach_ros.control import motors
from gaze_teach_ros.control.arms import FOLLOWER, LEADER, START, ArmState, Joints, follower, leader
from gaze_teach_ros.control.guard import Command, Guard
from gaze_teach_ros.control.port import ArmPort
from gaze_teach_ros.control.readings import Reading
from gaze_teach_ros.control.settings import ArmSettings
from gaze_teach_ros.errors import GazeTeachError

OPERATORS_STOP = "the operator stopped the arms"

_TICK_S = 0.02
_GLIDE_RAD_S = 0.45  # on average; from the sleep pose, ALOHA's four seconds
_SHORTEST_GLIDE_S, _SETTLING_S = 1.0, 4.0
_ARRIVED_RAD = 0.15
_HALF_OPEN, _SQUEEZED = 0.5, 0.1
_IDLE = (ArmState.HOLDING, ArmState.STOPPED, ArmState.PARKED)
_ADVICE = {
    ArmState.HOLDING: "when all hands are clear, engage the arms",
    ArmState.OPENING: "moving to the start pose: keep clear",
    ArmState.WAITING: "take the leaders and close their grippers",
    ArmState.PARKING: "moving to the sleep pose: keep clear",
}


class _StoppedError(Exception):
    pass


class Teleop:
    """Readings are followed on the caller's thread; whatever has to wait runs on another."""

    def __init__(self, settings: ArmSettings, port: ArmPort, leaders: bool = True) -> None:
        self.state = ArmState.STARTING
        self._settings, self._port = settings, port
        self._guard = Guard(settings, leaders)
        self._follower_of = {leader(side): follower(side) for side in settings.sides if leaders}
        self._models = dict.fromkeys(self._follower_of, LEADER)
        self._models |= {follower(side): FOLLOWER for side in settings.sides}
        self._in_hand: list[str] = []
        self._note = ("", 0.0)
        self._lock = threading.RLock()
        self._jobs: queue.Queue[Callable[[], None] | None] = queue.Queue()
        self._worker = threading.Thread(target=self._work, daemon=True)
        self._worker.start()

    @property
    def is_busy(self) -> bool:
        return self._jobs.unfinished_tasks > 0

    @property
    def stop_reason(self) -> str:
        return self._guard.stop_reason

    @property
    def message(self) -> str:
        if self.state == ArmState.STOPPED:
            return f"{self._guard.stop_reason}. Let go, then engage or park"
        if silent := [arm for arm in self._models if not self._measured(arm)]:
            cure = "is xs_sdk running, on a clock that agrees with this one?"
            return f"no valid, fresh joint states from {', '.join(silent)}: {cure}"
        note, noted_s = self._note
        return note if time.monotonic() - noted_s < 1 else _ADVICE.get(self.state, "")

    def on_reading(self, arm: str, reading: Reading) -> Command | None:
        """Returns the command that a leader's reading has just caused."""
        with self._lock:
            now_s = time.monotonic()
            self._after_guard(self._guard.observe(arm, reading, now_s))
            if self.state != ArmState.FOLLOWING or arm not in self._follower_of:
                return None
            grippers = self._settings.grippers
            gripper_rad = grippers.follower.angle_rad(grippers.leader.opening(reading.joints[6]))
            target = (*reading.joints[:6], gripper_rad)
            if command := self._guard.command(self._follower_of[arm], target, now_s):
                self._port.send(command)
                if limits := [each for each in command.limited_by if each not in ("speed", "ramp")]:
                    self._note = (f"{command.arm} is held back by {', '.join(limits)}", now_s)
            return command

    def tick(self) -> None:
        with self._lock:
            if self.state == ArmState.STARTING:
                if all(map(self._measured, self._models)):
                    self.state = ArmState.HOLDING
            elif self.state not in _IDLE:
                self._after_guard(self._guard.watch(time.monotonic()))
                if rival := self._rival():
                    self.stop(rival)

    def engage(self) -> None:
        """Call it only on the operator's word that hands are clear."""
        self._begin(ArmState.OPENING, self._open)

    def park(self) -> None:
        self._begin(ArmState.PARKING, self._park)

    def stop(self, reason: str) -> None:
        with self._lock:
            if self.state not in (ArmState.STARTING, *_IDLE):
                self._after_guard(self._guard.stop(reason, time.monotonic()))

    def between_trials(self) -> None:
        if self.state == ArmState.FOLLOWING:
            for arm in self._follower_of.values():
                self._jobs.put(functools.partial(self._port.revive_gripper, arm))

    def _begin(self, state: ArmState, job: Callable[[], None]) -> None:
        with self._lock:
            self._require_ready()
            self._guard.reset()
            self.state = state
            self._jobs.put(job)

    def _require_ready(self) -> None:
        if self.state == ArmState.STARTING or not all(map(self._measured, self._models)):
            raise GazeTeachError(self.message or "the arms are starting")
        if self.state not in _IDLE or self.is_busy:
            raise GazeTeachError(f"the arms are {self.state}: stop them first, and let go")
        if rival := self._rival():
            raise GazeTeachError(rival)

    def _rival(self) -> str:
        for arm in map(follower, self._settings.sides):
            if others := self._port.other_commanders(arm):
                return f"{', '.join(others)} can also command {arm}: end that program"
        return ""

    def _after_guard(self, commands: list[Command]) -> None:
        for command in commands:
            self._port.send(command)
        if self._guard.stop_reason and self.state != ArmState.STOPPED:
            self.state = ArmState.STOPPED
            self._jobs.put(self._take_back_leaders)

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except _StoppedError:
                pass
            except Exception as error:  # whatever it was, the arms must not carry on
                self.stop(str(error) or repr(error))
            finally:
                self._jobs.task_done()

    def _open(self) -> None:
        grippers = self._settings.grippers
        self._prepare(self._models)
        half_open_rad = grippers.leader.angle_rad(_HALF_OPEN)
        self._glide(
            dict.fromkeys(self._follower_of, (*START, half_open_rad))
            | dict.fromkeys(self._follower_of.values(), (*START, grippers.follower.closed_rad))
        )
        for arm in self._follower_of:
            # A gripper that never opened would pass for one that a hand has closed.
            if grippers.leader.opening(self._wait_for(arm)[6]) < 3 * _SQUEEZED:
                raise GazeTeachError(f"{arm}'s gripper did not open: check `grippers` in the rig")
            self._port.set_torque(arm, "gripper", False)
        self._enter(ArmState.WAITING)
        while any(
            grippers.leader.opening(self._wait_for(a)[6]) > _SQUEEZED for a in self._follower_of
        ):
            self._pause()
        for arm in self._follower_of:
            with self._lock:
                self._check()
                self._guard.let_go(arm)
            self._in_hand.append(arm)
            motors.hand_over_leader(self._port, arm)
        self._enter(ArmState.FOLLOWING)

    def _park(self) -> None:
        if not all(motors.is_asleep(self._wait_for(a), m) for a, m in self._models.items()):
            self._prepare(self._models)
            grip_rad = {arm: self._wait_for(arm)[6] for arm in self._models}
            self._glide({arm: (*START, grip_rad[arm]) for arm in self._models})
            asleep = {arm: (*model.sleep, grip_rad[arm]) for arm, model in self._models.items()}
            self._glide(asleep, parking=True)
        for arm in self._follower_of:
            with self._lock:
                self._guard.let_go(arm)
            for part in ("arm", "gripper"):
                self._port.set_torque(arm, part, False)
        self._enter(ArmState.PARKED)

    def _prepare(self, arms: Iterable[str]) -> None:
        for arm in arms:
            prepare = motors.prepare_leader if arm in self._follower_of else motors.prepare_follower
            prepare(self._port, arm, self._wait_for(arm))

    def _take_back_leaders(self) -> None:
        while self._in_hand:
            with contextlib.suppress(GazeTeachError):  # one dead arm must not strand the other
                motors.take_back_leader(self._port, self._in_hand.pop())

    def _glide(self, targets: dict[str, Joints], parking: bool = False) -> None:
        starts = {arm: self._wait_for(arm) for arm in targets}
        farthest_rad = max(_apart_rad(starts[arm], targets[arm]) for arm in targets)
        ticks = round(max(farthest_rad / _GLIDE_RAD_S, _SHORTEST_GLIDE_S) / _TICK_S)
        step = self._guard.park if parking else self._guard.command
        for tick in range(1, ticks + round(_SETTLING_S / _TICK_S)):
            done = min(tick / ticks, 1.0)
            eased = done * done * (3 - 2 * done)
            late = [a for a in targets if _apart_rad(self._wait_for(a), targets[a]) > _ARRIVED_RAD]
            with self._lock:
                for arm, target in targets.items():
                    on_way = tuple(
                        a + eased * (b - a) for a, b in zip(starts[arm], target, strict=True)
                    )
                    if command := step(arm, on_way, time.monotonic()):
                        self._port.send(command)
            if tick > ticks + 10 and not late:
                return
            self._pause()
        raise GazeTeachError(f"{', '.join(late)} did not arrive: is something in the way?")

    def _wait_for(self, arm: str) -> Joints:
        """A fresh reading. If none comes, the guard's watch ends the wait with a stop."""
        self._check()
        while not (joints := self._measured(arm)):
            self._pause()
        return joints

    def _measured(self, arm: str) -> Joints | None:
        return self._guard.measured(arm, time.monotonic())

    def _pause(self) -> None:
        time.sleep(_TICK_S)
        self._check()

    def _check(self) -> None:
        if self._guard.stop_reason:
            raise _StoppedError

    def _enter(self, state: ArmState) -> None:
        with self._lock:
            self._check()
            self.state = state


def _apart_rad(a: Joints, b: Joints) -> float:
    return max(abs(x - y) for x, y in zip(a[:6], b[:6], strict=True))
