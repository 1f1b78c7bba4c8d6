import importlib.util
import math
from pathlib import Path

import mujoco
import numpy as np
import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaze_teach_ros.control import workspace
from gaze_teach_ros.control.arms import FOLLOWER, JOINT_STATE_NAMES, START
from gaze_teach_ros.control.carrying import CarryDetector
from gaze_teach_ros.control.guard import Guard
from gaze_teach_ros.control.readings import Reading, parse_reading
from gaze_teach_ros.control.settings import ArmSettings, Safety

SETTINGS = ArmSettings()
GRIPPER = SETTINGS.grippers.follower
ARMS = ("follower_left", "follower_right")
READY = (*START, 1.0)
poses = st.tuples(*map(st.floats, FOLLOWER.lower, FOLLOWER.upper))


class Vendor:
    """The arms' geometry by another route: MuJoCo, on the model that ships with gym-aloha."""

    def __init__(self):
        assets = Path(importlib.util.find_spec("gym_aloha").origin).parent / "assets"
        self.model = mujoco.MjModel.from_xml_path(str(assets / "bimanual_viperx_transfer_cube.xml"))
        self.data = mujoco.MjData(self.model)

    def points(self, arm, joints):
        """Elbow, wrist and tip."""
        side = arm.removeprefix("follower_")
        first = self.model.joint(f"vx300s_{side}/waist").qposadr[0]
        self.data.qpos[first : first + 6] = joints[:6]
        mujoco.mj_kinematics(self.model, self.data)
        links = [
            self.data.body(f"vx300s_{side}/{n}_link") for n in ("upper_forearm", "wrist", "gripper")
        ]
        tip = links[2].xpos + 0.15 * links[2].xmat[[0, 3, 6]]
        return np.array([links[0].xpos, links[1].xpos, tip]) - [0, 0.5, 0]

    def outside_m(self, arm, joints):
        _, wrist, tip = self.points(arm, joints)
        depths = [
            *(np.array([-0.68, -0.45, 0.002]) - tip),
            *(tip - [0.68, 0.45, 0.8]),
            0.03 - wrist[2],
        ]
        return np.maximum(depths, 0)

    def apart_m(self, goals):
        left, right = (
            np.vstack([np.linspace(*points[i : i + 2], 60) for i in (0, 1)])
            for points in (self.points(arm, goals[arm]) for arm in ARMS)
        )
        return np.linalg.norm(left[:, None] - right, axis=2).min()


VENDOR = Vendor()


class Rig:
    """Followers that go exactly where they are told."""

    def __init__(self, left=READY, right=READY, settings=SETTINGS):
        self.guard, self.now_s = Guard(settings), 100.0
        self.at = dict(zip(ARMS, (left, right), strict=True))

    def read(self, effort_ma=0):
        stops = []
        for arm, joints in self.at.items():
            stops += self.guard.observe(arm, Reading(0, joints, effort_ma), self.now_s)
        return stops

    def step(self, target, arm=ARMS[0], wait_s=0.01, moves=True, method="command"):
        self.now_s += wait_s
        self.read()
        command = getattr(self.guard, method)(arm, target, self.now_s)
        if command and moves:
            self.at[arm] = command.joints
        return command

    def chase(self, target, arm=ARMS[0], steps=800, **options):
        return [self.step(target, arm, **options) for _ in range(steps)]


@given(poses, poses)
def test_kinematics_match_the_vendors_model(left, right):
    skeletons = []
    for arm, joints in zip(ARMS, (left, right), strict=True):
        skeletons.append(workspace.skeleton(joints, SETTINGS.base(arm.removeprefix("follower_"))))
        assert np.array(skeletons[-1]) == pytest.approx(VENDOR.points(arm, joints), abs=2e-5)
    sampled_m = VENDOR.apart_m(dict(zip(ARMS, (left, right), strict=True)))
    assert workspace.separation_m(*skeletons) == pytest.approx(sampled_m, abs=4e-3)


garbage = st.one_of(
    st.lists(st.floats(), min_size=0, max_size=9).map(tuple),
    st.just((-math.pi,) * 7),
    st.tuples(*[st.floats(-7, 7)] * 7),
    st.tuples(
        st.floats(-0.1, 0.1), st.floats(-0.3, 1.2), st.floats(-1, 1), *[st.floats(-1, 1)] * 4
    ),
)
waits_s = st.sampled_from([0, 0.001, 0.01, 0.02, 0.02, 0.09, 0.2, 5])
moves = st.tuples(st.sampled_from(ARMS), garbage, waits_s, st.integers(1, 40))


@settings(max_examples=150)
@given(st.one_of(poses, st.just(START), st.just(FOLLOWER.sleep)), st.lists(moves, max_size=12))
def test_no_sequence_of_readings_gaps_and_garbage_gives_an_unsafe_command(start, sequence):
    rig = Rig(left=(*start, 1.0), right=(0, 0.1, 0.1, 0, 0, 0, 1.0))
    commanded_s = dict.fromkeys(ARMS, -math.inf)
    for arm, target, wait_s, repeats in sequence:
        apart_m = VENDOR.apart_m(rig.at)
        for _ in range(repeats):
            before = rig.at[arm]
            if (command := rig.step(target, arm, wait_s)) is None:
                continue
            assert np.isfinite(command.joints).all()
            elapsed_s, commanded_s[arm] = rig.now_s - commanded_s[arm], rig.now_s
            allowed_rad = math.pi * min(elapsed_s, 0.025) if elapsed_s < 0.15 else 0.8 * 0.025
            assert np.abs(np.subtract(command.joints, before))[:6].max() <= allowed_rad + 1e-9
            assert (np.minimum(FOLLOWER.lower, before[:6]) <= command.joints[:6]).all()
            assert (np.maximum(FOLLOWER.upper, before[:6]) >= command.joints[:6]).all()
            assert GRIPPER.closed_rad <= command.joints[6] <= GRIPPER.open_rad
            assert (
                VENDOR.outside_m(arm, command.joints) <= VENDOR.outside_m(arm, before) + 3e-5
            ).all()
        assert VENDOR.apart_m(rig.at) >= min(apart_m, 0.07) - 4e-3


@given(st.lists(st.floats(), max_size=10))
def test_only_a_pose_is_a_reading(positions):
    if reading := parse_reading(0, JOINT_STATE_NAMES, positions):
        assert reading.joints == tuple(positions[:7])
        assert np.abs(reading.joints).max() < 6.3


@pytest.mark.parametrize("value", [-math.pi, -3.1415927410125732, math.nan])
def test_a_failed_bus_read_is_no_pose(value):
    assert parse_reading(0, JOINT_STATE_NAMES, [value] * 9) is None


def test_a_joint_past_its_limit_is_clamped_and_named_while_the_others_follow():
    command = Rig().chase((0.3, -0.96, 1.16, 0, -2.5, 0.5, 1.2))[-1]
    assert command.joints == (0.3, -0.96, 1.16, 0, FOLLOWER.lower[4], 0.5, 1.2)
    assert command.limited_by == ("wrist_angle",)


def test_the_gripper_stops_at_the_table_slides_along_it_and_comes_free():
    rig = Rig()
    assert "the table" in rig.chase((0, 0.5, 0.4, 0, 0.7, 0, 1))[-1].limited_by
    assert 0.002 - 3e-5 <= VENDOR.points(ARMS[0], rig.at[ARMS[0]])[2, 2] < 0.004
    assert rig.chase((0.6, 0.5, 0.4, 0, 0.7, 0, 1))[-1].joints[0] == 0.6
    assert rig.chase(READY)[-1].joints == READY


def test_the_arms_keep_clear_of_each_other():
    rig, outstretched = Rig(), (0, 0.2, 0, 0, -0.2, 0, 1)
    rig.chase((0, -0.5, 0.7, 0, -0.2, 0, 1), ARMS[1])
    assert "the other arm" in rig.chase(outstretched)[-1].limited_by


def test_only_parking_reaches_the_sleep_pose_and_only_inward_moves_leave_it():
    rig, asleep = Rig(), (*FOLLOWER.sleep, 1.0)
    assert rig.chase(asleep)[-1].joints[1] == FOLLOWER.lower[1]
    assert rig.chase((0, -3, 3, 0, -3, 0, 1), method="park")[-1].joints == asleep
    assert rig.step((0, -3, 3, 0, -3, 0, 1)).joints[1] > asleep[1]
    assert rig.chase(READY)[-1].joints == READY


def test_a_stale_follower_is_not_commanded():
    rig = Rig()
    rig.step(READY)
    assert rig.guard.command(ARMS[0], READY, rig.now_s + 0.11) is None


def test_a_blocked_arm_is_stopped_where_it_is_until_reset():
    rig = Rig()
    rig.step(READY)
    assert rig.chase((1, *READY[1:]), steps=100, moves=False)[-1] is None
    assert "follower_left is not following: its waist" in rig.guard.stop_reason
    rig.guard.reset()
    assert rig.step((1, *READY[1:])).joints[0] <= 0.8 * 0.025


def test_sustained_effort_stops_at_the_measured_pose_and_a_spike_does_not():
    rig = Rig()
    for strained_s, stops in ((0.4, 0), (0.51, 1)):
        rig.step((0.01, *READY[1:]), moves=False)
        rig.read(3000)
        rig.now_s += strained_s
        assert [stop.joints for stop in rig.read(3000)] == [READY] * stops


def human_episode(data_dir):
    path = data_dir / "aloha/aloha_sim_transfer_cube_human/episode.arrow"
    return np.array(pyarrow.ipc.open_stream(path).read_all()["action"].to_pylist()).reshape(
        -1, 2, 7
    )


def test_a_real_demonstration_passes_the_joint_and_speed_limits(data_dir):
    actions = human_episode(data_dir)
    targets = actions.copy()
    targets[..., 6] = GRIPPER.angle_rad(actions[..., 6])
    # The episode hands a cube from gripper to gripper, which needs no clearance.
    rig = Rig(*map(tuple, targets[0]), settings=ArmSettings(safety=Safety(clearance_m=0)))
    passed = np.array(
        [
            [rig.step(tuple(target), arm).joints for arm, target in zip(ARMS, step, strict=True)]
            for step in targets
        ]
    )
    too_fast = np.argwhere(np.abs(np.diff(actions[..., :6], axis=0)) > math.pi * 0.02)
    too_fast[:, 0] += 1
    changed = np.argwhere(passed[..., :6] != actions[..., :6])
    assert [(arm, joint) for _, arm, joint in too_fast] == [(1, 5), (1, 5)]
    assert {(arm, joint) for _, arm, joint in changed} == {(1, 5)}
    assert all(
        np.any((step - too_fast[:, 0] >= 0) & (step - too_fast[:, 0] <= 1))
        for step in changed[:, 0]
    )
    assert GRIPPER.opening(passed[..., 6]) == pytest.approx(np.clip(actions[..., 6], 0, 1))


def test_a_missed_grasp_and_a_later_squeeze_are_not_marked():
    leader = SETTINGS.grippers.leader
    detector = CarryDetector(leader)
    waist_and_opening = [
        (0, 0),
        (0.5, 0),
        (0.5, 1),
        (0.5, 0),
        (0.5, 1),
        (0.5, 0.2),
        (1, 0.2),
        (1, 1),
        (1, 0),
        (0, 0),
    ]
    marks = [
        detector.feed(Reading(stamp, (waist, *START[1:], leader.angle_rad(opening))))
        for stamp, (waist, opening) in enumerate(waist_and_opening)
    ]
    assert list(filter(None, marks)) == [("grasp", 5), ("release", 7)]
