"""Tiny demonstrations in which every picture and every joint tells the time."""

import math
from dataclasses import replace

import numpy as np

from gaze_teach_ros import topics
from gaze_teach_ros.control.arms import GRIPPER_PRESETS, JOINT_STATE_NAMES, SIDES, follower
from gaze_teach_ros.learning.attempts import Selection
from gaze_teach_ros.learning.episodes import Request
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.mcap_writer import write_bag
from gaze_teach_ros.study.events import Event
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.video import encode_jpeg

ZERO_NS = 1_767_258_000 * 10**9
CAMERAS = ("cam_high", "cam_low")
GRIPPER = GRIPPER_PRESETS["aloha2"].follower
GRASP_S, RELEASE_S, END_S, LEAD_S = 0.8, 1.6, 2.0, 0.05
LEVELS_PER_S, BLUE = 100, 30  # red is 20 + this x the time; blue is fixed


def request(phase="whole", **given):
    return Request(Selection(phase=phase), GRIPPER, **given)


def ns(t_s):
    return ZERO_NS + round(t_s * 1e9)


def time_shown_s(rgb):
    return (np.mean(np.asarray(rgb)[..., 0]) - 20) / LEVELS_PER_S


def left_arm(t_s):
    """The follower's pose. It is told to be where it will be LEAD_S later."""
    return np.array([*(0.2 * t_s * np.arange(1, 7) / 6), 0.1 + 0.4 * t_s])


def write_demonstration(bag, cameras=CAMERAS, sides=SIDES, hole_s=(0, 0), seed=0):
    """Streams at unrelated rates, late and out of order, with a failed read and a broken JPEG."""
    rng, records = np.random.default_rng(seed), []
    for number, camera in enumerate(cameras):
        for t_s in np.arange(-0.12 + 0.013 * number, END_S + 0.1, 0.04):
            bgr = np.full((48, 64, 3), (BLUE, 90 * number, round(20 + LEVELS_PER_S * t_s)), "u1")
            jpeg = np.frombuffer(encode_jpeg(bgr, 98), np.uint8)[: 200 if t_s < -0.1 else None]
            if not hole_s[0] < t_s < hole_s[1]:
                records.append(
                    messages.record(topics.camera(camera), ns(t_s), format="", data=jpeg)
                )
    for side in sides:
        for tick, t_s in enumerate(np.arange(-0.1, END_S + 0.1, 0.031)):
            idle = 0.5 + rng.normal(0, 0.001, (2, 7))
            state, told = (left_arm(t_s), left_arm(t_s + LEAD_S)) if side == "left" else idle
            angles = np.append(state[:6], GRIPPER.angle_rad(state[6]))
            joints = {"name": list(JOINT_STATE_NAMES[:7]), "effort": np.empty(0)}
            joints |= {"position": np.full(7, -math.pi) if tick == 20 else angles}
            action = {"reading_ns": 0, "joints": told[:6], "opening": told[6], "limited_by": ""}
            records += [
                messages.record(
                    topics.joint_states(follower(side)), ns(t_s), velocity=np.arange(7.0), **joints
                ),
                messages.record(topics.arm_action(side), ns(t_s), **action),
            ]
    late = [r._replace(received_ns=r.received_ns + int(rng.integers(10**8))) for r in records]
    described = [messages.describe(name) for name in sorted({r.topic for r in records})]
    write_bag(bag, described, sorted(late, key=lambda record: record.received_ns))
    return bag


def record_attempt(home, trial, attempt=1, ending=("saved",), marks=True, about=(), **content):
    """A bag and its lines in the journal."""
    name = f"trial{trial}_attempt{attempt}"
    write_demonstration(home / name, seed=trial, **content)
    journal = StudyFolder.journal_in(home)
    if not journal.order:
        journal.enrol("fixed")
    event = Event(0, "", participant=home.name, block=1, trial=trial, attempt=attempt, bag=name)
    task = {"device": "leader_follower", "target": "pink_fork", "destination": "green_cup"}
    event = replace(event, instruction="without", **(task | dict(about)))
    moments = [("start", 0.0), *[("grasp", GRASP_S), ("release", RELEASE_S)] * marks]
    for kind, t_s in [*moments, *((kind, END_S) for kind in ("end", *ending))]:
        journal.append(replace(event, kind=kind, stamp_ns=ns(t_s)))
    return home / name
