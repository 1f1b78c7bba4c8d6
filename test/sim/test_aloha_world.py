"""The world, the scripted operator and the pictures, with no ROS."""

from contextlib import closing

import cv2
import numpy as np
import pytest

from gaze_teach_ros.control.arms import SIDES, START, follower
from gaze_teach_ros.control.guard import Guard
from gaze_teach_ros.control.readings import Reading
from gaze_teach_ros.control.settings import ArmSettings
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.experiments.accuracy import PAPER_TRIALS
from gaze_teach_ros.sim.aloha import reach
from gaze_teach_ros.sim.aloha.cameras import CAMERAS, RobotCameras
from gaze_teach_ros.sim.aloha.history import History
from gaze_teach_ros.sim.aloha.layout import lay_table
from gaze_teach_ros.sim.aloha.operator import choose_side, follow, plan_trial
from gaze_teach_ros.sim.aloha.world import Snapshot, World
from gaze_teach_ros.sim.people import participant
from gaze_teach_ros.sim.processes import simulator_nodes
from gaze_teach_ros.sim.wearer import SceneRenderer
from gaze_teach_ros.sim.wearer.table import DESTINATIONS, TARGETS
from gaze_teach_ros.study.protocol import load_study
from gaze_teach_ros.vision.detect import colour_mask, to_hsv
from gaze_teach_ros.vision.scene import SceneTracker

TASKS = sorted(set(PAPER_TRIALS))


@pytest.fixture(scope="module")
def world():
    return World()


def plan_for(world, seed, target, destination, sides=SIDES):
    world.reset(seed, sides)
    side = choose_side(world.layout, target, sides)
    return plan_trial(np.random.default_rng(seed), world.layout, target, destination, side)


@pytest.mark.parametrize("side", SIDES)
def test_inverse_kinematics_agree_with_the_model(world, side):
    rng = np.random.default_rng(0)
    for grip in rng.uniform([-0.17, -0.2, 0.01, 0.2, -2], [0.17, 0.2, 0.2, 1.57, 2], (30, 5)):
        joints = reach.solve(side, grip)
        world.put(side, (*joints, 0.5))
        world.lay(0)
        link = world.data.body(f"{side}/gripper_link")
        assert link.xpos + 0.15 * link.xmat[::3] == pytest.approx(grip[:3], abs=1e-5)
        assert reach.grip_of(side, joints)[:3] == pytest.approx(grip[:3], abs=1e-9)


@pytest.mark.parametrize("sides", [("left",), ("right",)])
@pytest.mark.parametrize(("target", "destination"), TASKS)
def test_either_arm_does_every_task(world, sides, target, destination):
    plan = plan_for(world, TASKS.index((target, destination)), target, destination, sides)
    for t_s, _ in follow(world, plan):
        if abs(t_s - (plan.timeline.release_s - 0.4)) < 0.01:
            assert world.is_held(target) and not world.succeeded(target, destination)
    done = [(t, d) for t in TARGETS for d in DESTINATIONS if world.succeeded(t, d)]
    assert done == [(target, destination)]
    offset_m = world.data.body(target).xpos - world.data.body(destination).xpos
    assert np.hypot(*offset_m[:2]) < 0.075
    assert world.arm(plan.side)[:6] == pytest.approx(START, abs=0.01)


def test_a_gripper_that_stays_open_moves_nothing(world):
    plan = plan_for(world, 1, "pink_fork", "green_cup")
    for t_s in np.arange(0, plan.duration_s, 0.02):
        world.command(plan.side, (*plan.at(t_s)[:6], 0.75))
        world.step(0.02)
    assert not world.succeeded("pink_fork", "green_cup")
    lying = lay_table(1)["pink_fork"].position
    assert world.data.body("pink_fork").xpos == pytest.approx(lying, abs=0.002)


@pytest.mark.parametrize("seed", range(12))
def test_the_guard_passes_the_operators_moves_unchanged(world, seed):
    """Both arms are up, and one of them does the task even where the other is nearer."""
    plan = plan_for(world, seed, *TASKS[seed % 6], sides=(SIDES[seed // 6],))
    guard, now = Guard(ArmSettings()), dict.fromkeys(SIDES, (*START, 1.0))
    for t_s in np.arange(0, plan.duration_s, 0.02):
        for side, joints in now.items():
            guard.observe(follower(side), Reading(0, joints), t_s)
        now[plan.side] = (*plan.at(t_s)[:6].tolist(), 1.0)
        assert guard.command(follower(plan.side), now[plan.side], t_s).limited_by == ()


def test_a_snapshot_carries_the_verdict_to_another_world(world):
    for _ in follow(world, plan_for(world, 5, "blue_spoon", "left_rest")):
        pass
    other = World()
    assert not other.succeeded("blue_spoon", "left_rest")
    other.restore(world.snapshot())
    assert other.succeeded("blue_spoon", "left_rest")


def test_history_blends_within_a_layout_and_never_across_two():
    history = History(Snapshot(0, np.zeros(1)))
    for t_s, seed, value in ((1.0, 0, 2.0), (2.0, 0, 4.0), (3.0, 7, 50.0)):
        history.add(t_s, Snapshot(seed, np.array([value])))
    assert [history.at(t_s).qpos[0] for t_s in (0.5, 1.25, 2.9, 9.0)] == [0.0, 2.5, 4.0, 50.0]


def test_both_cameras_show_each_object_where_it_lies(world):
    world.reset(3, ())
    looks = load_study("embodiment").appearance
    with closing(RobotCameras()) as cameras:
        for name, camera in CAMERAS.items():
            picture = cameras.render(world.snapshot(), name)
            assert picture.shape == (240, 320, 3)
            hsv = to_hsv(picture[..., ::-1].copy())
            for thing, place in world.layout.items():
                x, y = camera.project(place.position, 320, 240)
                assert colour_mask(hsv, looks[thing].colour)[int(y), int(x)], (name, thing)


def test_distractors_change_the_picture_and_follow_the_seed(world):
    def pictures(distractors):
        with closing(RobotCameras(distractors)) as cameras:
            for seed in (3, 4, 3):
                world.reset(seed, ())
                yield cameras.render(world.snapshot(), "cam_high")

    plain, cluttered = list(pictures(False)), list(pictures(True))
    first, second, again = ((a != b).any(axis=2) for a, b in zip(plain, cluttered, strict=True))
    assert first.sum() > 500 and (first == again).all() and (first != second).sum() > 500


@pytest.mark.parametrize("embodiment", ["umi", "leader", "leader_follower"])
def test_vision_finds_the_gripper_in_what_the_glasses_see(embodiment):
    wearer = participant(embodiment, seed=2)
    start_s = wearer.prepare(0.0, "blue_spoon", "right_rest")
    timeline = wearer.perform(start_s)
    tracker = SceneTracker(load_study("embodiment").appearance, "gripper")
    errors_px = []
    with closing(SceneRenderer(wearer)) as renderer:
        for t_s in np.linspace(start_s, timeline.release_s, 30):
            jpeg = cv2.imencode(".jpg", renderer.render(t_s)[..., ::-1])[1].tobytes()
            seen = tracker.update(round(t_s * 1e9), jpeg).hands[wearer.motion(t_s).task.hand]
            errors_px.append(np.linalg.norm(seen - wearer.truth(t_s, 960, 540).effector))
    assert np.mean(np.array(errors_px) < 0.02 * 960) >= 0.9
    # Just after the lift: later, a knock may shift the spoon in the grip.
    motion, t_s = (
        wearer.motion(start_s),
        timeline.grasp_s + 0.25 * (timeline.release_s - timeline.grasp_s),
    )
    assert motion.grasped_point(t_s) == pytest.approx(motion.effector(t_s), abs=0.006)


def test_each_embodiment_starts_only_the_processes_it_needs():
    def modules(embodiment):
        return [module.rpartition(".")[2] for _, module, _ in simulator_nodes(embodiment, {})]

    assert modules("hand") == modules("umi") == ["rig"]
    assert modules("leader") == ["rig", "xs_sdk"]
    assert modules("leader_follower") == ["rig", "xs_sdk", "realsense"]
    with pytest.raises(GazeTeachError, match="use one of hand, umi"):
        modules("tentacle")
