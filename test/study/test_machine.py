import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_teach_ros.gaze.check import CheckResult
from gaze_teach_ros.study.events import Event
from gaze_teach_ros.study.journal import Journal
from gaze_teach_ros.study.machine import ACTIONS, BlockMachine, RefusedError
from gaze_teach_ros.study.progress import BlockProgress
from gaze_teach_ros.study.protocol import load_study

STUDY = load_study("embodiment")


class Block:
    def __init__(self, earlier=(), trial_limit=0, study=STUDY):
        self.events = list(earlier)
        self.progress = BlockProgress.of(earlier, 1)
        self._clock = itertools.count(10**9, 10**9)
        block = study.blocks("forward")[0]
        self.machine = BlockMachine(study, block, self.progress, self.events.append, trial_limit)
        self.machine.open(self.now())
        self.machine.obstacle = ""

    def now(self):
        return next(self._clock)

    def do(self, *steps, text="because", trial=0):
        for step in steps:
            if step == "pedal":
                self.machine.pedal(self.now())
            elif step == "saved":
                self.machine.bag_closed(self.now(), "")
            else:
                self.machine.act(self.now(), step, text, trial)
        return self.events[-1]

    def ready(self):
        self.do("next", "next", "next", "success")
        return self

    def trial(self):
        return self.do("pedal", "pedal", "pedal", "saved")


def test_the_pedal_shows_the_instruction_then_clears_it_then_ends_the_trial():
    block = Block().ready()
    shown, started, ended = (block.do("pedal") for _ in range(3))
    assert (shown.state, shown.prompt) == ("instruction", "Pink fork -> Green cup")
    assert (started.state, started.prompt, ended.state) == ("measuring", "", "saving")


def test_a_double_press_does_not_end_a_trial_and_a_clock_set_back_does_not_jam_the_pedal():
    block = Block().ready()
    start_ns = block.do("pedal", "pedal").stamp_ns
    block.machine.pedal(start_ns + 400_000_000)
    assert (block.events[-1].kind, block.machine.state) == ("refused", "measuring")
    block.do("pedal", "saved")
    block.machine.tick(5)
    block.machine.pedal(6)
    assert block.machine.state == "instruction"


def test_a_failed_proficiency_check_means_more_practice_and_the_pedal_waits():
    block = Block()
    assert block.do("pedal", "next", "next", "next", "pedal", "failure").state == "practice"


def test_a_poor_gaze_check_asks_for_calibration_and_a_good_one_for_practice():
    block = Block()
    with pytest.raises(RefusedError, match="calibration state"):
        block.do("check")
    block.machine.calibrated(block.now(), "")
    assert block.do("check").prompt == "Look at red dot number 1."
    with pytest.raises(RefusedError, match="running"):
        block.do("check")
    block.machine.checked(block.now(), CheckResult(3.2, 0.3, 0.02, False))
    assert (block.events[-1].kind, block.events[-1].state) == ("gaze_checked", "calibration")
    assert "recalibrate" in block.events[-1].text
    block.machine.calibrated(block.now(), "")
    block.do("check")
    block.machine.checked(block.now(), CheckResult(0.7, 0.3, 0.02, True))
    assert block.machine.state == "practice"


def test_a_calibration_between_trials_is_checked_too_and_needs_no_new_practice():
    block = Block().ready()
    block.trial()
    block.machine.calibrated(block.now(), "")
    assert block.do("pedal").state == "gaze_check"
    skipped = block.do("next")
    assert (skipped.kind, skipped.state, skipped.trial) == ("check_skipped", "ready", 2)


def test_the_desk_marker_starts_only_an_instructed_trial_of_the_second_study():
    for name, state in (("embodiment", "instruction"), ("visual", "measuring")):
        block = Block(study=load_study(name)).ready()
        block.machine.dwelt(early_ns := block.now())
        assert block.do("step").state == "instruction"
        block.machine.dwelt(early_ns)
        assert block.machine.state == "instruction"
        block.machine.dwelt(block.now())
        assert block.machine.state == state
    assert block.events[-1].text == "marker"
    overridden = block.do("end", "saved", "step", "step")
    assert (overridden.kind, overridden.text) == ("start", "operator")


def test_the_time_limit_ends_a_trial_at_the_limit():
    block = Block().ready()
    start = block.do("pedal", "pedal")
    block.machine.tick(start.stamp_ns + 59 * 10**9)
    assert block.events[-1] == start
    block.machine.tick(start.stamp_ns + 61 * 10**9)
    assert block.events[-1].stamp_ns == start.stamp_ns + 60 * 10**9
    assert block.progress.attempts[0].outcome == "timeout"


def test_a_trial_cannot_start_past_an_obstacle():
    block = Block().ready()
    block.do("pedal")
    block.machine.obstacle = "nothing is arriving on /gaze"
    refusal = block.do("pedal")
    assert (refusal.kind, refusal.state) == ("refused", "instruction")
    assert "/gaze" in refusal.text


def test_a_redo_is_a_new_attempt_and_needs_a_reason():
    block = Block().ready()
    first = block.trial()
    with pytest.raises(RefusedError, match="reason"):
        block.do("redo", text=" ")
    block.do("redo")
    second = block.trial()
    assert (second.trial, second.attempt) == (1, 2)
    assert first.bag != second.bag
    assert [attempt.counts for attempt in block.progress.attempts] == [False, True]


def test_a_block_finishes_after_review_and_a_trial_limit_only_pauses_it():
    block = Block(trial_limit=2).ready()
    block.do("skip")
    assert block.trial().state == "review"
    assert block.do("next").kind == "paused"
    resumed = Block(block.events)
    resumed.do("next", "next")
    assert [resumed.trial().trial for _ in range(6)] == [3, 4, 5, 6, 7, 8]
    assert resumed.do("next").kind == "finished"


@given(
    st.lists(
        st.tuples(st.sampled_from([*ACTIONS, *["pedal"] * 8, "saved", "crash"]), st.integers(0, 3)),
        max_size=80,
    )
)
def test_whatever_happens_no_bag_name_is_reused_and_the_journal_tells_all(steps):
    block = Block().ready()
    for step, trial in steps:
        before = len(block.events)
        if step == "crash":
            block = Block(block.events)
        elif step != "saved" or block.machine.state == "saving":
            try:
                block.do(step, trial=trial)
            except RefusedError:
                assert len(block.events) == before
    bags = [event.bag for event in block.events if event.kind == "start"]
    assert len(bags) == len(set(bags))
    assert BlockProgress.of(block.events, 1) == block.progress
    counted = [attempt.trial for attempt in block.progress.attempts if attempt.counts]
    assert len(counted) == len(set(counted))


def test_a_journal_torn_at_any_byte_keeps_its_whole_lines(tmp_path):
    path = tmp_path / "journal.jsonl"
    journal = Journal(path)
    journal.enrol("forward")
    header_bytes = path.stat().st_size
    notes = [Event(number, "note", text="Zoë\u2028said\nso") for number in range(2)]
    for note in notes:
        journal.append(note)
    content = path.read_bytes()
    for cut in range(header_bytes, len(content), 7):
        path.write_bytes(content[:cut])
        Journal(path).append(Event(9, "note"))
        whole = content[:cut].count(b"\n") - 1
        assert Journal(path).events == [*notes[:whole], Event(9, "note")]
