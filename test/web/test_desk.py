"""What the pages are told: forms, health, and the buttons that the state machine accepts."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.health import Health, Level
from gaze_teach_ros.study.events import Event
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.machine import ACTIONS, BlockMachine, RefusedError
from gaze_teach_ros.study.progress import BlockProgress
from gaze_teach_ros.study.protocol import load_study
from gaze_teach_ros.study.questionnaire import Questionnaire
from gaze_teach_ros.study.workload_answers import SCALES, read_answers
from gaze_teach_ros.web.console.desk import Desk, DeskSettings
from gaze_teach_ros.web.console.forms import Forms
from gaze_teach_ros.web.console.gauges import Gauges

STUDY = load_study("embodiment")
BLOCKS = STUDY.blocks("forward")


def open_blocks(forms):
    return [form["block"] for form in (forms.view() or {"forms": []})["forms"]]


@pytest.mark.parametrize(
    ("when", "after_third", "after_last"),
    [("each_block", [3], [8]), ("end", [], list(range(1, 9))), ("never", [], [])],
)
def test_the_study_says_when_forms_are_asked(tmp_path, when, after_third, after_last):
    forms = Forms(Questionnaire(when=when), tmp_path)
    forms.choose(BLOCKS, [1, 2], BLOCKS[2], resuming=False)
    assert open_blocks(forms) == after_third
    forms.choose(BLOCKS, [1, 2, 3], None, resuming=True)  # it was finished with no answer
    assert open_blocks(forms) == after_third
    forms.choose(BLOCKS, range(1, 8), BLOCKS[7], resuming=False)
    assert open_blocks(forms) == after_last


def test_a_form_cut_off_by_the_end_of_its_block_comes_back(tmp_path):
    forms = Forms(Questionnaire(), tmp_path)
    forms.choose(BLOCKS, [1], BLOCKS[1], resuming=False)
    forms.answer(2, "mental", 0)
    for block, scale, rating in ((1, "mental", 5), (2, "mood", 5), (2, "effort", 101)):
        with pytest.raises(GazeTeachError):
            forms.answer(block, scale, rating)
    forms = Forms(Questionnaire(), tmp_path)
    forms.choose(BLOCKS, [1, 2], None, resuming=True)
    (form,) = forms.view()["forms"]
    assert (form["title"], form["answers"]) == ("How was block 2 (umi)?", {"mental": 0})
    for scale in SCALES[1:]:
        forms.answer(2, scale, 100)
    assert read_answers(tmp_path) == {2: dict.fromkeys(SCALES, 100) | {"mental": 0}}


def test_a_part_that_falls_silent_is_not_shown_as_well():
    gauges = Gauges()
    gauges.report("glasses", [Health("battery", Level.OK, "90%")], now_s=0)
    gauges.report("glasses", [Health("glasses", Level.OK, "connected")], now_s=1)
    gauges.report("recorder", [Health("disk", Level.OK, "9 GB free")], now_s=9)
    levels = {row["name"]: row["level"] for row in gauges.view(now_s=10)}
    assert levels == {"disk": "ok", "glasses": "error"}


@settings(max_examples=40)
@given(st.lists(st.sampled_from([*ACTIONS, *["step"] * 8, *["next"] * 3, "saved"]), max_size=50))
def test_the_next_steps_buttons_always_work(tmp_path_factory, actions):
    folder = StudyFolder(tmp_path_factory.getbasetemp() / "desk")
    folder.freeze(STUDY, simulated=True)
    where = {"study_folder": folder.path, "participant": "P1", "order": "forward"}
    desk = Desk(DeskSettings(**where, block=1, earlier_events=0))
    listeners = [desk.follow]
    machine = BlockMachine(
        STUDY, BLOCKS[0], BlockProgress(), lambda event: [tell(event) for tell in listeners]
    )
    machine.obstacle = ""
    machine.open(0)
    for now_ns, action in enumerate(actions, 1):
        try:
            if action != "saved":
                machine.act(now_ns, action, "a reason")
            elif machine.state == "saving":
                machine.bag_closed(now_ns, "fine")
        except RefusedError:
            continue
        view = desk.console_view(0)
        assert view["state"] == machine.state
        if action == "skip":
            assert "redo" in view["actions"]
            assert view["trials"][view["last_trial"] - 1]["status"] == "skipped"
        listeners.clear()
        for button, _ in view["step"]["buttons"]:
            if button != "calibrate":
                copy.deepcopy(machine).act(now_ns, button)
        listeners.append(desk.follow)


@pytest.mark.parametrize(("done", "first", "last"), [(0, 1, 21), (300, 101, 321)])
def test_of_thousands_of_episodes_those_around_the_next_are_listed(tmp_path, done, first, last):
    StudyFolder(tmp_path).freeze(load_study("demonstrations"), simulated=True)
    where = {"study_folder": tmp_path, "participant": "P1", "block": 1, "earlier_events": 0}
    order = next(iter(load_study("demonstrations").orders))
    desk = Desk(DeskSettings(**where, order=order, episodes=10_000))
    for trial in range(1, done + 1):
        for kind in ("start", "saved"):
            desk.follow(Event(0, kind, state="ready", block=1, trial=trial, attempt=1))
    statuses = {row["number"]: row["status"] for row in desk.console_view(0)["trials"]}
    assert statuses == {n: "to come" if n > done else "completed" for n in range(first, last + 1)}
