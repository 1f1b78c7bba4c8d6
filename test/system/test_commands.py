"""Commands that need no graph."""

import gzip
import hashlib
import json
import shutil
import sqlite3

import pytest
from mcap.reader import make_reader

from gaze_teach_ros.annotation.catalogue import study_around
from gaze_teach_ros.study.events import Event
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.protocol import load_study
from support.bags import read_with_rosbags
from support.commands import gaze_teach, one_line


def digest(folder):
    return {p: hashlib.sha1(p.read_bytes()).digest() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("name", ["talker", "multiple_files"])
def test_inspect_counts_every_message_of_upstreams_bags(data_dir, tmp_path, storage, name):
    bag = shutil.copytree(data_dir / "bags" / storage / name, tmp_path / name)
    before = digest(bag)
    counts = json.loads(gaze_teach("inspect", bag, "--json").stdout)
    assert digest(bag) == before
    expected = 0
    for path in bag.glob("*.mcap"):
        with path.open("rb") as file:
            expected += make_reader(file).get_summary().statistics.message_count
    for path in bag.glob("*.db3"):
        expected += sqlite3.connect(path).execute("SELECT count(*) FROM messages").fetchone()[0]
    assert counts["messages"] == sum(counts["topics"].values()) == expected > 0


def test_a_truncated_bag_gets_one_line_and_recover_mends_it(data_dir, tmp_path):
    bag = shutil.copytree(data_dir / "bags/mcap/multiple_files", tmp_path / "bag")
    last = bag / "multiple_files_2.mcap"
    content = last.read_bytes()
    last.unlink()
    last.write_bytes(content[:-100])
    assert "gaze-teach recover" in one_line(gaze_teach("inspect", bag, "--json"))
    assert "1 recovered" in gaze_teach("recover", tmp_path).stdout
    whole = gaze_teach("inspect", data_dir / "bags/mcap/multiple_files", "--json").stdout
    assert gaze_teach("inspect", bag, "--json").stdout == whole


def test_importing_a_real_recording(data_dir, tmp_path):
    command = ("import", "glasses3", data_dir / "glasses3", "--out", tmp_path)
    assert "6547 gaze samples (412 lost, 407 outside" in gaze_teach(*command).stdout
    gaze = read_with_rosbags(tmp_path / "glasses3")["/gaze"]
    lines = gzip.decompress((data_dir / "glasses3/gazedata.gz").read_bytes()).splitlines()
    for sample, line in zip(gaze, map(json.loads, lines), strict=True):
        assert sample.device_time_ns == round(line["timestamp"] * 1e9)
        assert sample.valid == ("gaze2d" in line["data"])
        if sample.valid:
            assert [sample.x / 1920, sample.y / 1080] == pytest.approx(line["data"]["gaze2d"])
    assert "exists already" in one_line(gaze_teach(*command))


def test_a_truncated_recording_gets_one_line_and_no_bag(data_dir, tmp_path):
    (tmp_path / "card").mkdir()
    content = (data_dir / "glasses3/gazedata.gz").read_bytes()
    (tmp_path / "card/gazedata.gz").write_bytes(content[:200_000])
    result = gaze_teach("import", "glasses3", tmp_path / "card", "--out", tmp_path / "out")
    assert "gazedata.gz is cut short" in one_line(result)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "clue"),
    [
        (["wearable", "--sim", "--participant", "../P01"], "not safe as a folder name"),
        (["wearable", "--sim", "--study", "bad.yaml"], "bad.yaml, line 2: not valid YAML"),
        (["wearable", "--sim", "--rig", "absent.yaml"], "cannot read absent.yaml"),
        (["wareable", "--sim"], "choose from wearable, umi"),
        (["wearable"], "--participant P01"),
        (["wearable", "--participant", "P01"], "give the glasses' address"),
        (["wearable", "--participant", "P01", "--sim-domain", "3"], "go with --sim"),
        (["wearable", "--participant", "P01", "--address", "a b"], "IP address or a host name"),
    ],
)
def test_a_run_that_cannot_start_says_why_and_enrols_nobody(tmp_path, arguments, clue):
    (tmp_path / "bad.yaml").write_text("name: x\n  trials: [")
    assert clue in one_line(gaze_teach("run", *arguments, cwd=tmp_path))
    assert not list(tmp_path.rglob("P01"))


@pytest.fixture
def begun(tmp_path):
    """A simulated study in which P01 has finished both Wearable blocks."""
    folder = StudyFolder(tmp_path / "study")
    folder.freeze(load_study("embodiment"), simulated=True)
    folder.lock("P01").close()
    journal = folder.journal("P01")
    journal.enrol("forward")
    for block in (1, 5):
        journal.append(Event(0, "finished", block=block))
    return folder.path


def test_a_finished_block_is_not_run_again(begun):
    result = gaze_teach("run", "wearable", "--sim", "--participant", "p01", "--out", begun)
    assert "P01 has already finished every wearable block" in one_line(result)


def test_the_protocol_cannot_change_mid_study(begun, tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: embodiment\nname: embodiment\ntime_limit_s: 9")
    result = gaze_teach("run", "--sim", "--study", tmp_path / "mine.yaml", "--out", begun)
    assert "changed since this study began (time_limit_s)" in one_line(result)


def test_real_and_simulated_trials_never_share_a_folder(begun):
    result = gaze_teach("run", "wearable", "--participant", "P02", "--out", begun)
    assert "holds a simulated study" in one_line(result)


def test_a_sitting_does_not_begin_if_a_later_block_cannot(tmp_path):
    options = ("--study", "visual", "--participant", "P01", "--address", "127.0.0.1")
    assert "headset.address" in one_line(gaze_teach("run", *options, cwd=tmp_path))
    assert not list(tmp_path.rglob("P01"))


def test_a_labs_own_study_yaml_does_not_hide_the_bags_below_it(tmp_path):
    (tmp_path / "study.yaml").write_text("extends: embodiment")
    assert study_around(tmp_path / "bags/one") is None
