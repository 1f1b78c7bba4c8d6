import pytest
from analysis.planted import Visit, new_study

from gaze_teach_ros.analysis.records import read_records
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.protocol import load_study


def test_a_choice_may_be_typed_in_any_letter_case(tmp_path):
    path = tmp_path / "lab.yaml"
    path.write_text("extends: visual\nname: lab\ndevices: {hmd: {tracker: VIVE, view: Top-down}}")
    device = load_study(str(path)).devices["hmd"]
    assert (device.tracker, device.view) == ("vive", "top_down")


@pytest.mark.parametrize("text", ["name:\u00a0lab\nextends: visual", "wording:\n\tready: Go"])
def test_white_space_that_cannot_be_seen_is_named(tmp_path, text):
    (tmp_path / "lab.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(GazeTeachError, match=r"line 2: .*tabs and no-break spaces"):
        load_study(str(tmp_path / "lab.yaml"))


def test_an_edited_journal_is_refused_but_one_torn_by_a_crash_is_read(tmp_path):
    folder = new_study(tmp_path)
    Visit(folder, "P01", 1).trial("cc")
    path = folder.journal("P01").path
    whole = path.read_bytes()
    quoted = whole.replace(b'"block": 1', b'"block": "1"')
    for edited in (whole.rstrip(), whole.replace(b"\n", b"\r"), quoted, b""):
        path.write_bytes(edited)
        with pytest.raises(GazeTeachError, match=r"journal\.jsonl (was edited|is damaged)"):
            read_records(folder)
    path.write_bytes(whole + b'{"stamp_ns": 17')
    assert len(read_records(folder).trials) == 1
