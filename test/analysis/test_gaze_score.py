import itertools
import math
import shutil

import numpy as np
import pytest
from analysis.planted import Visit, new_study
from hypothesis import given, settings
from hypothesis import strategies as st

from gaze_teach_ros.analysis import report_tables
from gaze_teach_ros.analysis.examples import typical_trials
from gaze_teach_ros.analysis.findings import findings
from gaze_teach_ros.analysis.gaze_effects import analyse_phase
from gaze_teach_ros.analysis.gaze_score import score_table
from gaze_teach_ros.analysis.records import read_records
from gaze_teach_ros.analysis.results import analyse_study
from gaze_teach_ros.annotation.store import annotation_path, load_annotation, save_annotation
from gaze_teach_ros.errors import GazeTeachError


def analysed(folder):
    return analyse_study(folder, read_records(folder))


@pytest.fixture(scope="module")
def crossed(tmp_path_factory):
    """Six people. Picks suffer on the top-down view unless instructed; places never do."""
    folder = new_study(tmp_path_factory.mktemp("crossed"), trials=2)
    for person, block in itertools.product(range(6), range(1, 7)):
        visit = Visit(folder, f"P{person}", block)
        poor = (visit.block.device, visit.block.instruction) == ("hmd_top_down", "without")
        visit.trials("ec ec" if poor else "cc cc")
    return analysed(folder)


def rescored(results, verdicts):
    """The tests of the pick, had its phases been given `verdicts`."""
    picks = results.phases[results.phases["phase"] == "pick"].assign(verdict=verdicts)
    return analyse_phase(score_table(picks, results.records.blocks), results.records.blocks)


def test_the_score_is_the_count_of_trials_and_undetermined_counts_for_neither_side(tmp_path):
    folder = new_study(tmp_path)
    Visit(folder, "P01", 1).trials("cc cu ce eu")
    results = analysed(folder)
    columns = ["phase", "cue", "effector", "undetermined", "score", "lowest", "highest", "scaled"]
    assert results.scores[columns].values.tolist() == [
        ["pick", 3, 1, 0, 3, 3, 3, False],
        ["place", 1, 1, 2, 2, 1, 3, True],
    ]
    pick, place = report_tables.verdict_strength(results).rows
    assert pick[2:] == ["0.1", "100%", "+50", "0 of 4", "0 of 4 (0%)", "3.00", "3.00"]
    assert place[2:] == ["0.2", "50%", "+0", "0 of 2", "2 of 4 (50%)", "2.00", "1.00 to 3.00"]
    assert not results.provisional
    assert typical_trials(tmp_path, results.phases)[0].label == "P01, trial 1"


def test_only_the_last_whole_attempt_counts_and_the_others_are_listed(tmp_path):
    folder = new_study(tmp_path, trials=5)
    visit = Visit(folder, "P01", 1)
    visit.trial("ee")
    visit.act("redo", "dropped the fork")
    visit.trial("cc")
    visit.act("skip", "no spoon")
    visit.begin()
    visit = Visit(folder, "P01", 1)  # after a crash
    visit.trial("cc", reviewed=False)
    annotation_path(visit.trial("ee")).unlink()
    visit.begin()
    results = analysed(folder)
    assert results.records.exclusions[["trial", "reason", "detail"]].values.tolist() == [
        [1, "redone", "dropped the fork"],
        [3, "interrupted", "the previous run died"],
        [4, "bag missing", ""],
        [5, "never closed", ""],
        [2, "skipped", "no spoon"],
    ]
    assert results.scores[["trials", "cue", "provisional"]].values.tolist() == [[2, 2, True]] * 2


def test_a_phase_without_its_mark_is_undetermined(tmp_path):
    folder = new_study(tmp_path)
    bag = Visit(folder, "P01", 1).trial("cc")
    annotation = load_annotation(bag)
    annotation.release_ns = None
    save_annotation(bag, annotation)
    assert list(analysed(folder).phases["verdict"]) == ["cue", "undetermined"]


def test_planted_effects_have_the_p_that_counting_gives(crossed):
    pick, place = ({e.effect: e.p for e in crossed.tests[p].effects} for p in ("pick", "place"))
    # Only if all six have their poor score on the same one of three devices, or of two levels.
    expected = {"device": 3 / 3**6, "instruction": 2 / 2**6, "instruction:device": 3 / 3**6}
    assert pick == pytest.approx(expected)
    assert place == dict.fromkeys(expected, 1)
    steps = {(p.first, p.second): (p.difference, p.p_holm) for p in crossed.tests["pick"].pairs}
    assert steps["wearable", "hmd_top_down"] == pytest.approx((-1, 3 * 2 / 2**6))
    assert "Significant: device (p = 0.004" in findings(crossed)["Gaze score, pick"][2]
    assert findings(crossed)["Gaze score, place"][2].startswith("Not significant: device")


def test_an_effect_of_device_alone_is_no_interaction(crossed):
    picks = crossed.phases[crossed.phases["phase"] == "pick"]
    tests = rescored(crossed, np.where(picks["device"] == "hmd_ego", "effector", "cue"))
    assert [effect.p < 0.05 for effect in tests.effects] == [True, False, False]


def test_an_effect_that_rests_on_undetermined_phases_shows_it(crossed):
    picks = crossed.phases[crossed.phases["phase"] == "pick"]
    lost = (picks["device"] == "hmd_ego") & (picks["trial"] == 1)
    device = rescored(crossed, np.where(lost, "undetermined", "cue")).effects[0]
    assert (device.p, device.p_lowest, device.p_highest) == pytest.approx((1, 3 / 3**6, 1))


@given(st.integers(0, 2**32 - 1))
@settings(max_examples=5)
def test_however_undetermined_phases_fall_each_step_stays_in_its_range(crossed, seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(["cue", "effector"], len(crossed.phases) // 2)
    hidden = (rng.random(len(truth)) < 0.4) & (np.arange(len(truth)) % 2 == 0)
    known = rescored(crossed, truth)
    doubtful = rescored(crossed, np.where(hidden, "undetermined", truth))
    for true, seen in zip(known.pairs, doubtful.pairs, strict=True):
        assert seen.least - 1e-9 <= true.difference <= seen.most + 1e-9
        assert seen.least < seen.most


def test_an_unfinished_participant_is_named_and_left_out_of_the_tests_only(tmp_path):
    folder = new_study(tmp_path, trials=2)
    for participant, block in itertools.product(("P01", "P02", "P03"), (1, 2, 3)):
        unfinished = (participant, block) == ("P03", 3)
        Visit(folder, participant, block).trials("cc" if unfinished else "cc ec")
    results = analysed(folder)
    assert results.tests["pick"].design.participants == ["P01", "P02"]
    assert [effect.effect for effect in results.tests["pick"].effects] == ["device"]
    assert report_tables.untested(results).rows == [["P03", "pick, place", "hmd_top_down/without"]]
    assert len(results.scores) == 18


@given(st.integers(0, 2**32 - 1))
@settings(max_examples=8)
def test_a_study_stopped_anywhere_counts_what_was_done(tmp_path_factory, seed):
    rng, folder = np.random.default_rng(seed), new_study(tmp_path_factory.mktemp("part"), trials=2)
    done = ""
    for person in range(rng.integers(1, 4)):
        for block in range(1, rng.integers(2, 6)):
            visit = Visit(folder, f"P{person}", block)
            for _ in range(rng.choice([0, 1, 2, 2, 2, 2])):
                done += "".join(rng.choice(list("cceu"), 2))
                visit.trial(done[-2:])
            visit.rate(*rng.integers(0, 101, rng.choice([0, 3, 6, 6, 6])).tolist())
    results = analysed(folder)
    counts = results.scores[["cue", "effector", "undetermined"]].sum()
    assert list(counts) == [done.count(letter) for letter in "ceu"]
    assert "nan" not in str(findings(results))
    for tests in results.tests.values():
        named = [*tests.design.participants, *tests.design.incomplete]
        assert sorted(named) == results.participants or not tests.effects


def test_data_quality_comes_from_the_journal(tmp_path):
    folder = new_study(tmp_path, trials=2)
    visit = Visit(folder, "P01", 2, accuracy_deg=3.5)
    visit.trial("cc", lost=40, latency_ms={"median": 21.0, "p99": 48.0})
    visit.trial("cc", latency_ms={"median": 23.0, "p99": 30.0})
    visit.act("failure")
    Visit(folder, "P01", 1).trial("cc")
    records = read_records(folder)
    assert report_tables.device_quality(records).rows[1] == [
        *("HMD-Ego", "2", "25", "50", "0", "20.0%", "0 of 1", "3.50", "0.20", "3.0%", "22", "48")
    ]
    assert math.isnan(records.trials["latency_p99_ms"][0])
    assert [(row[1], row[4]) for row in report_tables.concerns(records).rows] == [
        ("Wearable", "run after a later block of its order"),
        ("HMD-Ego", "its last gaze check failed"),
        ("HMD-Ego", "the operator marked it a failure"),
        ("HMD-Ego", "tracking was lost in 40% of gaze"),
    ]


def test_a_copied_folder_is_no_second_participant_and_a_stray_bag_is_named(tmp_path):
    folder = new_study(tmp_path)
    bag = Visit(folder, "P01", 1).trial("cc", video=True)
    shutil.copytree(bag, bag.with_name("extra"))
    assert read_records(folder).strays == ["P01/extra"]
    shutil.copytree(bag.parent, tmp_path / "P01 copy")
    with pytest.raises(GazeTeachError, match="P01 copy holds the journal of P01"):
        read_records(folder)
