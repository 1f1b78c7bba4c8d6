"""Against a real ROS installation: colcon, `ros2 launch` and rosbag2."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.bags import journal, read_with_rosbags
from support.commands import Running, in_ros

pytestmark = pytest.mark.realtime

ROOT = Path(__file__).parents[2]
BAG = "SIM01/block1_wearable_without_trial01_attempt1"


@pytest.fixture(scope="module")
def ros(tmp_path_factory):
    """Runs a script in a workspace where colcon has built this package."""
    build = in_ros("colcon build --cmake-args -DBUILD_TESTING=OFF")
    workspace = tmp_path_factory.mktemp("workspace")
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).exists():
            (workspace / "src/gaze_teach_ros" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, workspace / "src/gaze_teach_ros" / name)
    own = workspace / "src/gaze_teach_ros/libraries/mcap-9.9.dist-info"
    own.mkdir(parents=True)
    (own / "METADATA").write_text("Name: mcap\nVersion: 9.9\n")
    subprocess.run(build, cwd=workspace, check=True)

    def run(script, patience_s=200):
        with Running(in_ros(f"source install/setup.bash; {script}"), cwd=workspace) as running:
            return running.wait(patience_s), running.output

    run.workspace = workspace
    return run


@pytest.fixture(scope="module")
def launched(ros):
    code, output = ros("exec ros2 launch gaze_teach_ros wearable.launch.py sim:=true trials:=1")
    assert code == 0, output
    assert "has died" not in output
    return ros.workspace / "bags/embodiment-sim"


def test_ros2_launch_runs_the_condition(launched):
    assert [event["kind"] for event in journal(launched / "SIM01")][-2:] == ["saved", "paused"]


def test_our_nodes_use_our_libraries_and_the_labs_programs_do_not(ros, launched):
    setups = [event.setup for event in read_with_rosbags(launched / BAG)["/trial/event"]]
    assert json.loads(max(setups))["versions"]["mcap"] == "9.9"
    theirs = "import gaze_teach_ros.msg, importlib.metadata as m; print(m.version('mcap'))"
    code, output = ros(f'python3 -c "{theirs}"')
    assert code == 0 and "9.9" not in output


@pytest.mark.parametrize("name", ["umi", "leader", "leader_follower", "hmd_ego", "hmd_top_down"])
def test_ros2_launch_runs_each_other_condition(ros, name):
    study = "visual" if name.startswith("hmd") else "embodiment"
    quick = f"{{extends: {study}, name: {name}, practice: never, gaze_check: {{required: false}}}}"
    (ros.workspace / f"{name}.yaml").write_text(quick)
    launch = f"exec ros2 launch gaze_teach_ros {name}.launch.py sim:=true trials:=1"
    code, output = ros(f"{launch} study:={name}.yaml out:={name}")
    assert code == 0 and "has died" not in output, output
    assert "saved" in [event["kind"] for event in journal(ros.workspace / name / "SIM01")]


def test_ros2_launch_runs_a_policy(ros):
    if ros("python3 -c 'import torch, torchvision, safetensors'")[0]:
        pytest.skip("that ROS installation lacks requirements/learn.txt")
    untrained = pytest.importorskip("support.untrained", reason="needs the learn extra")
    for phase in ("pick", "place"):
        untrained.write_policy(ros.workspace / f"{phase}.safetensors", phase=phase)
    untrained.write_gaze_model(ros.workspace / "eyes.safetensors")
    (ros.workspace / "short.yaml").write_text("tasks: {whole: {time_limit_s: 3}}")
    models = "checkpoint:=pick.safetensors then:=place.safetensors gaze_model:=eyes.safetensors"
    rest = "sim:=true trials:=1 protocol:=short.yaml out:=rollouts"
    code, output = ros(f"exec ros2 launch gaze_teach_ros policy.launch.py {models} {rest}")
    assert code == 0 and "has died" not in output, output
    bag = read_with_rosbags(ros.workspace / "rollouts/rollout0001_attempt1")
    assert bag["/arms/left/action"] and bag["/policy/gaze"]


def test_a_mistyped_launch_argument_starts_nothing(ros):
    code, output = ros("ros2 launch gaze_teach_ros wearable.launch.py simm:=true participant:=P01")
    assert code != 0
    assert "unknown launch argument 'simm'" in output


def test_replay_gives_the_live_verdicts(ros, launched, own_domain):
    domain = f"ROS_DOMAIN_ID={own_domain}"
    _, output = ros(f"{domain} ros2 launch gaze_teach_ros replay.launch.py bag:={launched / BAG}")
    live = read_with_rosbags(launched / BAG)["/gaze_distance"][-1]
    replayed = re.findall(r"(?:pick|place): (\w+) \(cue (\d+) px", output)
    assert [verdict for verdict, _ in replayed] == [live.pick.verdict, live.place.verdict], output
    assert int(replayed[0][1]) == pytest.approx(live.pick.cue_mean_px, abs=3)


def test_rosbag2_reads_a_recorded_trial(ros, launched):
    total = sum(map(len, read_with_rosbags(launched / BAG).values()))
    assert re.search(rf"Messages: +{total}\n", ros(f"ros2 bag info {launched / BAG}")[1])


def test_humbles_reader_opens_it(launched):
    if not (humble := os.environ.get("GAZE_TEACH_HUMBLE_READER")):
        pytest.skip("set GAZE_TEACH_HUMBLE_READER to a program that reads a bag with Humble")
    assert subprocess.run(in_ros(f"{humble} {launched / BAG}")).returncode == 0


def test_both_writers_pass_their_tests(ros):
    tests = "src/gaze_teach_ros/test/recording/test_writers.py"
    code, output = ros(f"python3 -m pytest -q -p no:launch_testing -p no:launch_ros {tests}")
    assert code == 0, output
    assert "skipped" not in output


def test_the_recorder_can_write_through_rosbag2(ros):
    (ros.workspace / "rig.yaml").write_text("recorder: {writer: rosbag2, storage: sqlite3}")
    code, output = ros("gaze-teach run wearable --sim --trials 1 --rig rig.yaml --out sqlite")
    assert code == 0, output
    assert list((ros.workspace / "sqlite" / BAG).glob("*.db3"))
    assert "1.1    pink_fork > green_cup" in output
