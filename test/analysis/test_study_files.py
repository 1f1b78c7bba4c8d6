import pytest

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
