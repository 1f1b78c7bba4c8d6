"""The emulated motors and their hazards, stepped in simulated time."""

import math

import numpy as np
import pytest

from gaze_teach_ros.control.arms import FOLLOWER, LEADER, START
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.sim.aloha.bench import TICK_S, Bench, Fault
from gaze_teach_ros.sim.aloha.operator import plan_trial

CLOSED_RAD = 0.6197


@pytest.fixture
def bench():
    return Bench(["left"])


def run(bench, seconds, arm="follower_left"):
    for _ in range(round(seconds / TICK_S)):
        bench.step(bench.t_s + TICK_S)
    return bench.arms[arm].read(bench.t_s)


def raise_follower(bench):
    arm = bench.arms["follower_left"]
    arm.command(arm.motors[:6], START)
    assert run(bench, 1.5).position[:6] == pytest.approx(START, abs=1e-3)
    return arm


def test_a_sleeping_arm_stays_put_and_a_raised_one_falls(bench):
    arm = bench.arms["follower_left"]
    for motor in arm.motors:
        motor.torque(False)
    assert run(bench, 1).position[:3] == pytest.approx(FOLLOWER.sleep[:3], abs=0.02)
    for motor in arm.motors:
        motor.torque(True)
    raise_follower(bench)
    height_m = bench.world.data.body("left/gripper_link").xpos[2]
    for motor in arm.motors:
        motor.torque(False)
    assert run(bench, 1).effort == [0] * 9
    assert bench.world.data.body("left/gripper_link").xpos[2] < height_m - 0.05


def test_a_change_of_mode_drops_the_arm_a_little_and_leaves_torque_on(bench):
    arm = raise_follower(bench)
    bench.set_mode(arm.motors[:6], "position")
    assert 0.01 < np.abs(np.subtract(run(bench, 1).position[:6], START)).max() < 0.3
    assert [motor.read("Torque_Enable") for motor in arm.motors] == [1] * 7


@pytest.mark.parametrize(("kind", "value", "rad"), [("velocity", 21, 0.504), ("time", 4000, 0.25)])
def test_a_profile_sets_the_speed(bench, kind, value, rad):
    arm = bench.arms["leader_left"]
    bench.set_mode(arm.motors[:1], "position", kind, (value, 0))
    arm.command(arm.motors[:1], [1.0])
    assert run(bench, 1, "leader_left").position[0] == pytest.approx(rad, abs=0.002)


def test_radians_sent_to_a_linear_gripper_are_read_as_metres(bench):
    arm = bench.arms["follower_left"]
    arm.command([arm.gripper], [0.05])
    assert run(bench, 1).position[7:] == pytest.approx([0.05, -0.05], abs=1e-4)
    arm.command([arm.gripper], [CLOSED_RAD])
    assert run(bench, 1).position[7] > 0.06


@pytest.mark.parametrize(("mode", "torque"), [("position", 0), ("current_based_position", 1)])
def test_gripping_overloads_the_motor_unless_its_current_is_limited(bench, mode, torque):
    arm, world = bench.arms["follower_left"], bench.world
    bench.set_mode([arm.gripper], mode)
    plan = plan_trial(np.random.default_rng(0), world.layout, "pink_fork", "green_cup", "left")
    raise_follower(bench)
    for t_s in np.arange(0, plan.timeline.grasp_s + 3, TICK_S):
        *joints, opening = plan.at(t_s)
        arm.command(arm.motors, [*joints, arm.build.gripper.angle_rad(opening)])
        run(bench, TICK_S)
    assert arm.gripper.read("Torque_Enable") == torque
    assert (world.data.body("pink_fork").xpos[2] > 0.05) == bool(torque)


def test_only_a_reboot_revives_an_overloaded_gripper(bench):
    arm = bench.arms["follower_left"]
    bench.inject(Fault(arm="follower_left", fault="overload"))
    bench.set_mode([arm.gripper], "current_based_position")
    arm.command([arm.gripper], [CLOSED_RAD])
    assert run(bench, 1).position[6] > 1.3
    bench.reboot([arm.gripper], enable=True, only_faulty=True)
    arm.command([arm.gripper], [CLOSED_RAD])
    assert run(bench, 1).position[6] == pytest.approx(CLOSED_RAD, abs=0.01)


def test_a_blocked_arm_strains_until_it_is_freed(bench):
    arm = raise_follower(bench)
    assert max(map(abs, run(bench, 0.1).effort)) < 1000
    bench.inject(Fault(arm="follower_left", fault="blocked"))
    arm.command(arm.motors[:1], [0.5])
    reading = run(bench, 1)
    assert abs(reading.position[0]) < 0.01 and reading.effort[0] > 2500
    bench.inject(Fault(arm="follower_left", fault="clear"))
    assert run(bench, 1).position[0] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("fault", "shows"),
    [
        ("bad_read", lambda reading: reading.position[:7] == [-math.pi] * 7),
        ("nan_read", lambda reading: np.isnan(reading.position).all()),
        ("silence", lambda reading: reading is None),
    ],
)
def test_a_read_fault_passes(bench, fault, shows):
    bench.inject(Fault(arm="follower_left", fault=fault, seconds=0.3))
    assert shows(run(bench, 0.25))
    assert run(bench, 0.1).position[:6] == pytest.approx(FOLLOWER.sleep, abs=1e-3)


def test_a_leader_obeys_its_motors_then_a_hand_then_gravity(bench):
    arm, pose = bench.arms["leader_left"], [0.3, -0.5, 0.9, 0.1, 0.2, 0.3, 0.0]
    arm.motors[0].torque(True)
    bench.inject(Fault(arm="leader_left", fault="hold_at", joints=pose, seconds=0.2))
    assert run(bench, 1, "leader_left").position[:7] == pytest.approx([0.0, *pose[1:]])
    bench.compensate_gravity(arm, True)
    bench.inject(Fault(arm="leader_left", fault="let_go"))
    assert run(bench, 1, "leader_left").position[1:7] == pytest.approx(pose[1:])
    bench.compensate_gravity(arm, False)
    for motor in arm.motors:
        motor.torque(False)
    assert run(bench, 1, "leader_left").position[1:3] == pytest.approx(LEADER.sleep[1:3])


def test_without_followers_the_leaders_move_the_world():
    bench = Bench(["right"], followers=False)
    bench.inject(Fault(arm="leader_right", fault="hold_at", joints=[*START, 0.8298], seconds=1))
    assert run(bench, 2, "leader_right").position[:7] == pytest.approx([*START, 0.8298], abs=0.01)
    assert bench.world.arm("right") == pytest.approx([*START, 1.0], abs=0.01)
    with pytest.raises(GazeTeachError, match="use leader_right"):
        bench.inject(Fault(arm="follower_right", fault="silence"))
