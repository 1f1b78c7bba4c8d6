from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_teach_ros import resources
from gaze_teach_ros.bringup.rig import Rig, load_rig
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.orders import latin_square
from gaze_teach_ros.study.protocol import load_study

OWN = """\
name: kitchen
devices: {glasses_only: {}, gripper: {embodiment: umi}, arm: {embodiment: leader}}
orders: Latin Square
instructions: {frei: , gelenkt: Schau auf das Ziel.}
objects:
  apple: {label: Äpfel}
  bowl: {label: Schüssel, preposition: in}
trials: [{target: Apple, destination: bowl}]
wording: {trial: "{Target} {preposition} die {destination} <b>"}
appearance: {apple: {colour: {hue_deg: 5}}, bowl: {marker: 7}}
"""


def study_from(tmp_path, text):
    path = tmp_path / "lab.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_study(str(path))


def test_the_presets_are_the_papers_studies():
    study = load_study("embodiment")
    forward = ["wearable", "umi", "leader", "leader_follower"]
    assert [(b.instruction, b.device) for b in study.blocks("reversed")] == [
        (level, device) for level in ("without", "with") for device in forward[::-1]
    ]
    destinations = Counter(trial.destination for trial in study.trials)
    assert destinations == {"green_cup": 3, "left_rest": 3, "right_rest": 2}
    assert list(load_study("visual").devices) == ["wearable", "hmd_ego", "hmd_top_down"]


def test_the_rig_file_lists_the_defaults():
    assert load_rig(resources.config_file("rig.yaml")) == Rig()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_labs_own_study_needs_only_yaml(tmp_path, encoding):
    study = study_from(tmp_path, OWN.replace("\n", "\r\n").encode(encoding))
    assert study.trial_text(study.trials[0]) == "Äpfel in die Schüssel <b>"
    assert len(study.orders) == 6
    assert study.appearance["bowl"].marker.id == 7
    folder = StudyFolder(tmp_path / "out")
    folder.freeze(study, simulated=False)
    assert folder.frozen().study == study


@pytest.mark.parametrize(
    ("old", "new", "clue"),
    [
        ("trials:", "trails:", "did you mean 'trials'"),
        ("target: Apple", "target: pear", "unknown target in trial 1"),
        ("name: kitchen", "name: ../up", "letters, digits"),
        ("name: kitchen", "name: a\nname: b", "line 2.*given twice"),
        ("orders: Latin Square", "orders: {a: [arm]}", "must list each"),
        ("{destination}", "{0.__class__}", "is not one of"),
        ("  apple:", "\tapple:", "line 6: not valid YAML"),
        ("bowl: {marker: 7}", "", "give 'bowl' a colour"),
        ("name: kitchen", "name: k\ntime_limit_s: 1,5", "time_limit_s.*'1,5'"),
    ],
)
def test_a_bad_study_gets_one_line(tmp_path, old, new, clue):
    with pytest.raises(GazeTeachError, match=clue) as raised:
        study_from(tmp_path, OWN.replace(old, new))
    assert "\n" not in str(raised.value)


@given(st.integers(2, 9))
def test_a_latin_square_balances_places_and_neighbours(count):
    rows = list(latin_square([str(number) for number in range(count)]).values())
    places = Counter(pair for row in rows for pair in enumerate(row))
    neighbours = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(places), len(neighbours)) == (count**2, count * (count - 1))
    assert len(set(places.values())) == len(set(neighbours.values())) == 1


def test_newcomers_balance_the_orders_and_keep_their_own(tmp_path):
    study, folder = load_study("embodiment"), StudyFolder(tmp_path)
    names = ["zoe", "P07", "P02", "x"]
    for name in names:
        folder.lock(name).close()
        folder.journal(name).enrol(folder.order_of(study, name))
    assert [folder.order_of(study, name.upper()) for name in names] == ["forward", "reversed"] * 2
