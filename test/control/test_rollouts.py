"""Whatever happens around an evaluation, the arms move only on the operator's word."""

import contextlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaze_teach_ros.control import rollouts
from gaze_teach_ros.control.arms import GRIPPER_PRESETS, START
from gaze_teach_ros.control.chunks import Chunk
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.evaluation import (
    Entrant,
    Evaluation,
    Model,
    StageFiles,
    load_protocol,
    outcomes,
)

STAGES = (StageFiles(policy=Model(path=Path("none"), crc32="0")),)
EVALUATION = Evaluation(
    rig="real",
    seed=1,
    protocol=load_protocol(layouts=2),
    entrants=[
        Entrant(name=task, task=task, recipe="gaze", stages=STAGES) for task in ("pick", "place")
    ],
)
MOVING = ("opening", "following", "parking", "driven")


class Arms:
    """Each move goes on until `arrive`."""

    def __init__(self):
        self.state, self.stop_reason, self._goal = "holding", "", ""
        self.strained, self.stale_problem = False, ""

    def _begin(self, state, goal):
        assert self.state not in MOVING
        self.state, self._goal = state, goal

    def home(self, targets):
        self._begin("opening", "holding")

    def engage(self):
        self._begin("opening", "following")

    def park(self):
        self._begin("parking", "parked")

    def arrive(self):
        self.state = self._goal if self.state in ("opening", "parking") else self.state

    def keep_grasp(self):
        self.state = "holding"

    def stop(self, reason):
        if self.state in MOVING:
            self.state, self.stop_reason = "stopped", reason

    def take_control(self, sides):
        assert self.state == "holding"
        self.state = "driven"
        return [(*START, 1.0)]

    def drive(self, targets):
        return list(targets.values())


class Rig:
    def __init__(self, monkeypatch, earlier=()):
        self.now_s, self.arms, self.events = 100.0, Arms(), list(earlier)
        monkeypatch.setattr(rollouts, "time", SimpleNamespace(monotonic=lambda: self.now_s))
        stances = dict.fromkeys(("pick", "place"), rollouts.Stance(("left",), {}))
        gripper = GRIPPER_PRESETS["aloha2"].follower
        self.machine = rollouts.RolloutMachine(
            EVALUATION, stances, self.arms, gripper, self.events, self.events.append
        )
        self.do("mend")

    def do(self, what):
        machine, now_ns = self.machine, round(self.now_s * 1e9)
        if what in rollouts.ACTIONS:
            with contextlib.suppress(GazeTeachError):
                machine.act(now_ns, what, "a reason")
        elif what == "mend":
            machine.pedal_problem = machine.policy_problem = machine.recorder_problem = ""
        elif what.endswith("_problem"):
            setattr(machine, what, "broken")
        elif what == "stale":
            self.arms.stale_problem = "silent"
        elif what in ("knock", "rival"):
            self.arms.strained = what == "knock"
            self.arms.stop(what)
        elif what == "pedal":
            machine.pedal(now_ns)
        elif what == "arrive":
            self.arms.arrive()
        elif what in ("chunk", "nan"):
            actions = np.full((15, 7), np.nan if what == "nan" else 0.1)
            machine.add_chunk(now_ns, machine.armed_ns, Chunk(now_ns, 10**8, actions))
        elif what in ("saved", "lost") and self.events:
            machine.bag_closed(now_ns, self.events[-1].bag, "", "disk full" * (what == "lost"))
        self.now_s += 0.7 if what == "wait" else 0.02
        return machine.tick(round(self.now_s * 1e9))

    def usual(self):
        """What an operator and a sound rig would do next."""
        if self.machine.step == "grasping" and self.arms.state == "following":
            return "pedal"
        steps = {"countdown": "wait", "running": "chunk", "saving": "saved"}
        steps |= dict.fromkeys(("homing", "grasping", "parking"), "arrive")
        return steps.get(self.machine.step, self.machine.actions[0])

    def until(self, step):
        while self.machine.step != step:
            self.do(self.usual())


MISHAPS = ["pedal", "nan", "lost", "knock", "rival", "wait", "mend", "mend", *rollouts.ACTIONS]
MISHAPS += [f"{part}_problem" for part in ("pedal", "policy", "recorder")]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from(MISHAPS)), max_size=25))
def test_no_move_is_unasked_and_every_press_stops(script):
    with pytest.MonkeyPatch.context() as monkeypatch:
        rig, armed_s = Rig(monkeypatch), None
        machine, arms = rig.machine, rig.arms
        for what in (each for usual, mishap in script for each in [None] * usual + [mishap]):
            what, was, step = what or rig.usual(), arms.state, machine.step
            commands = rig.do(what)
            if machine.step == "countdown" and step != "countdown":
                assert what == "arm"
                armed_s = rig.now_s - 0.02
            if arms.state == "driven":
                assert rig.now_s - armed_s >= 3 and not machine.policy_problem
            elif arms.state in MOVING and was not in MOVING:
                assert what in ("home", "engage", "park")
            if what in ("pedal", "stop") or machine.pedal_problem:
                assert arms.state not in MOVING and machine.step != "countdown"
            assert np.isfinite(commands).all() and (not commands or arms.state == "driven")
        starts = [event.bag for event in rig.events if event.kind == "start"]
        saved = {event.bag for event in rig.events if event.kind == "saved"}
        assert len(starts) == len(set(starts))
        assert {e.bag for e in rig.events if e.kind == "success"} <= saved


@pytest.mark.parametrize(
    ("mishap", "counts"),
    [(mishap, True) for mishap in ("pedal", "nan", "knock")]
    + [(mishap, False) for mishap in ("policy_problem", "pedal_problem", "wait", "stale", "rival")],
)
def test_a_fault_of_the_rig_is_not_held_against_the_policy(monkeypatch, mishap, counts):
    rig = Rig(monkeypatch)
    rig.until("running")
    while rig.machine.step == "running":
        rig.do(mishap)
    rig.do("saved")
    assert rig.machine.step == ("verdict" if counts else "away")
    assert rig.machine.rollout.number == 1
    rig.do("failure")  # the operator's to give, even so
    assert outcomes(rig.events) == {1: False} and "failure" not in rig.machine.actions


def test_a_wrong_verdict_can_be_redone_and_a_new_run_resumes(monkeypatch):
    rig = Rig(monkeypatch)
    for _ in range(2):
        rig.until("running")
        rig.do("pedal")
        rig.until("away")
    with pytest.raises(GazeTeachError, match="cannot home now"):
        rig.machine.act(0, "home", number=2)
    rig.do("redo")
    assert outcomes(rig.events) == {1: True}

    again = Rig(monkeypatch, rig.events)
    again.until("running")
    assert again.events[-1].bag == "rollout0002_attempt2"
