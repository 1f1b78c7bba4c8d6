import datetime
import json
import os
import pty
import shutil
import struct

import pytest
from analysis.planted import NOON_NS, Visit, new_study
from typer.testing import CliRunner

from gaze_teach_ros.analysis.records import read_records
from gaze_teach_ros.analysis.report_folder import replace_report
from gaze_teach_ros.analysis.withdrawal import withdrawal_count
from gaze_teach_ros.annotation.clip import Clip
from gaze_teach_ros.annotation.cut import Cut, cut_trial
from gaze_teach_ros.cli.main import app
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.export import export_demonstrations
from support.commands import gaze_teach
from support.demonstrations import record_attempt, request


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = new_study(tmp_path / "study", trials=1)
    for participant in ("P01", "P02"):
        for block in (1, 2, 3):
            Visit(folder, participant, block).trial("cc", video=True)
    return folder


def withdraw(folder, *arguments):
    command = ["withdraw", str(folder.path), *map(str, arguments)]
    return CliRunner().invoke(app, command, catch_exceptions=False).stdout


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def checkpoint(path, metadata):
    header = json.dumps({"__metadata__": metadata}).encode()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(struct.pack("<Q", len(header)) + header + bytes(16))


def test_no_trace_is_left_and_nothing_else_is_touched(folder, tmp_path):
    study = folder.path
    (study / "P01/annotations/raters/p02").mkdir(parents=True)  # a rater of the same name
    (study / "P01/annotations/raters/p02/trial.json").write_text("{}")
    kept = contents(study / "P01")
    shutil.copytree(study / "P02", study / "imported/P02")
    (study / "P02/.cache").mkdir()
    (study / "P02/.cache/frames.npy").write_bytes(b"P02")
    for out in (study / "report", tmp_path / "shared"):
        replace_report(out, study, ["P01", "P02"], {"report.html": b"P02", "scores.csv": b"P02"})
    (tmp_path / "shared/letter.txt").write_text("mine")

    assert "P02 is withdrawn" in withdraw(folder, "p02", "--yes")
    for path, content in contents(tmp_path).items():
        assert b"P02" not in bytes(path.relative_to(tmp_path)) + content
    assert contents(study / "P01") == kept
    assert os.listdir(tmp_path / "shared") == ["letter.txt"]  # noqa: PTH208
    assert set(read_records(folder).trials["participant"]) == {"P01"}
    assert withdrawal_count(study) == 1
    assert folder.order_of(folder.require_frozen().study, "P03") == "reversed"


def test_backups_and_checkpoints_are_named_and_kept(folder, tmp_path, tmp_path_factory):
    Visit(folder, "P02", 6, has_tracker=False).trial("cc")
    elsewhere = tmp_path_factory.mktemp("gpu")
    checkpoint(tmp_path / "runs/both.safetensors", {"participants": '["P01", "P02"]'})
    checkpoint(tmp_path / "runs/other.safetensors", {"participants": '["P01", "P020"]'})
    checkpoint(elsewhere / "far.safetensors", {"participants": '["p02"]'})
    (elsewhere / "torn.safetensors").write_bytes(b"\xff" * 20)

    printed = withdraw(folder, "P02", "--yes", "--checkpoints", elsewhere)
    day = datetime.date.fromtimestamp(NOON_NS / 1e9)
    # In the reversed order, blocks 1 and 2 are in the headset, which has no card.
    backups = [line.strip() for line in printed.splitlines() if "P02 block" in line]
    assert backups == [f'"P02 block 3" of {day}']
    trained, unknown = printed.split("trained on P02")[1].split("do not say")
    assert "both.safetensors" in trained
    assert "far.safetensors" in trained
    assert "torn.safetensors" in unknown
    assert "other.safetensors" not in printed
    assert "both.safetensors" in withdraw(folder, "P02")  # it can be asked again


def test_the_same_id_in_a_study_inside_this_one_is_named_and_kept(folder):
    bag = Visit(new_study(folder.path / "pilot"), "P02", 1).trial("cc", video=True)
    assert f"more of P02's data):\n  {bag.parent}" in withdraw(folder, "P02", "--yes")
    assert bag.exists()
    assert not (folder.path / "P02").exists()


def test_the_recording_that_their_trials_were_cut_from_goes_unless_it_is_shared(folder):
    for name, participants in (("own", ["P03"]), ("shared", ["P03", "P04"])):
        recording = shutil.copytree(min(folder.path.glob("P01/block*")), folder.path / name)
        for participant in participants:
            cut = Cut(1, 5, participant, "forward", "wearable", "without", 1)
            cut_trial(folder, Clip(recording), cut)
    assert list(read_records(folder).trials["participant"])[-2:] == ["P03", "P04"]
    printed = withdraw(folder, "P03", "--yes")
    assert "the folder own\n  the folder shared" in printed
    assert f"more of P03's data):\n  {folder.path / 'shared'}" in printed
    assert [(folder.path / name).exists() for name in ("own", "shared")] == [False, True]


def test_undoing_a_mistyped_id_spares_the_recording_in_anothers_folder(folder):
    recording = shutil.copytree(min(folder.path.glob("P01/block*")), folder.path / "P01/card")
    cut_trial(folder, Clip(recording), Cut(1, 5, "P1", "forward", "wearable", "without", 1))
    assert f"more of P1's data):\n  {recording}" in withdraw(folder, "P1", "--yes")
    assert recording.exists()


def test_it_asks_first(folder):
    before = contents(folder.path)
    with pytest.raises(GazeTeachError, match="nothing was deleted: give --yes"):
        withdraw(folder, "P02")
    for typed, deleted in ((b"y\n", False), (b"P02\n", True)):
        assert contents(folder.path) == before
        keyboard, terminal = pty.openpty()
        os.write(keyboard, typed)
        result = gaze_teach("withdraw", folder.path, "P02", stdin=terminal)
        os.close(keyboard), os.close(terminal)
        assert (result.returncode == 0) == deleted != (folder.path / "P02").exists()


@pytest.mark.parametrize(
    ("typed", "message"),
    [("P2", "participants are P01, P02"), ("..", "not safe"), ("notes", "no participant's folder")],
)
def test_a_wrong_id_deletes_nothing(folder, typed, message):
    (folder.path / "notes").mkdir()
    (folder.path / "notes/plan.txt").write_text("mine")
    before = contents(folder.path)
    with pytest.raises(GazeTeachError, match=message):
        withdraw(folder, typed, "--yes")
    assert contents(folder.path) == before


def test_a_participant_being_recorded_is_not_deleted(folder):
    before, lock = contents(folder.path), folder.lock("P02")
    with pytest.raises(GazeTeachError, match="being recorded"):
        withdraw(folder, "P02", "--yes")
    lock.close()
    assert contents(folder.path) == before


def test_a_moved_folder_with_a_damaged_journal_goes_but_what_it_links_to_stays(folder, tmp_path):
    home = folder.path / "P02"
    home.rename(tmp_path / "disk")
    home.symlink_to(tmp_path / "disk")
    (home / "journal.jsonl").write_text("damaged\n")
    (home / "link").symlink_to(folder.path / "P01")
    kept = contents(folder.path / "P01")
    printed = withdraw(folder, "P02", "--yes")
    assert '"P02 block"' in printed
    assert f"more of P02's data):\n  {folder.path / 'P01'}" in printed
    assert not home.is_symlink()
    assert not (tmp_path / "disk").exists()
    assert contents(folder.path / "P01") == kept


def test_an_exported_dataset_is_named_for_those_who_are_in_it(folder, tmp_path):
    record_attempt(folder.path / "P03", 1)
    dataset = tmp_path / "shared/dataset"
    export_demonstrations(folder.path / "P03", dataset, "aloha", request())
    assert str(dataset) not in withdraw(folder, "P01", "--yes")
    assert f"(they hold P03's episodes):\n  {dataset}\n" in withdraw(folder, "P03", "--yes")
    assert (dataset / "episode_0.hdf5").exists()
