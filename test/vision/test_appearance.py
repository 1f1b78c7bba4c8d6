import pytest

from gaze_teach_ros import resources, yaml_files
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.vision.appearance import Appearance, Colour, Marker


def read(tmp_path, text):
    path = tmp_path / "object.yaml"
    path.write_text(text)
    return yaml_files.validate(Appearance, yaml_files.read_mapping(path), path)


@pytest.mark.parametrize("text", ["marker: 7", 'marker: "7"', "marker: {id: 7}"])
def test_a_marker_may_be_a_bare_id(tmp_path, text):
    assert read(tmp_path, text).marker == Marker(id=7, dictionary="4x4_50")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("marker: seven", "marker.id"),
        ("marker: -1", "marker.id"),
        ("marker: 50", "ids 0 to 49"),
        ("marker: {id: 1, dictionary: 3x3}", "unknown dictionary '3x3'"),
        ("side: left", "either colour or marker"),
        ("{marker: 1, colour: {hue_deg: 5}}", "either colour or marker"),
        ("colour: {hue_deg: 400}", "colour.hue_deg"),
        ("colour: {hue_deg: nan}", "colour.hue_deg"),
        ("colour: {hue_deg: 5, value: [0.9, 0.1]}", "lowest, highest"),
        ("color: {hue_deg: 5}", "did you mean 'colour'"),
        ("{marker: 1, side: top}", "side"),
    ],
)
def test_a_fault_is_named_in_one_line(tmp_path, text, problem):
    with pytest.raises(GazeTeachError, match=problem) as raised:
        read(tmp_path, text)
    assert "\n" not in str(raised.value)


def test_the_shipped_appearances_survive_being_written_back(tmp_path):
    for fields in yaml_files.read_mapping(resources.config_file("appearance.yaml")).values():
        appearance = Appearance.model_validate(fields)
        text = yaml_files.dump(appearance.model_dump(mode="json", exclude_none=True))
        assert read(tmp_path, text) == appearance


def test_a_taught_colour_replaces_a_marker_and_keeps_side_and_point():
    old = Appearance(marker=Marker(id=1), side="left", point="handle")
    colour = Colour(hue_deg=10)
    new = old.with_colour_of(Appearance(colour=colour))
    assert new == Appearance(colour=colour, side="left", point="handle")
