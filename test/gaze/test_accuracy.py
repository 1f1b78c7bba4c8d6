"""A few simulated trials guard the accuracy; `benchmarks/accuracy.py` measures it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from gaze_teach_ros.experiments.accuracy import PAPER_TRIALS, POINTS, Accuracy, play, true_verdicts
from gaze_teach_ros.experiments.footage import film
from gaze_teach_ros.gaze.live import LiveDistance
from gaze_teach_ros.sim.wearer import Wearer
from gaze_teach_ros.study.protocol import load_study
from gaze_teach_ros.vision.teach import teach_colour

APPEARANCES = load_study("embodiment").appearance
TRACKER_ERROR_PX = 4  # Half a degree; a closer margin can fall either way.


@pytest.fixture(scope="module")
def block():
    return list(film(Wearer(90), PAPER_TRIALS[:3]))


def check(plays):
    accuracy = Accuracy()
    for live, footage in plays:
        results = play(live, footage)
        accuracy.add(footage, results)
        scores = (results[-1].pick, results[-1].place)
        for score, verdict in zip(scores, true_verdicts(footage), strict=True):
            assert score.verdict == verdict or abs(score.margin_px) < TRACKER_ERROR_PX
    assert min(map(accuracy.within_tolerance, POINTS)) >= 0.95
    assert max(accuracy.mark_errors_ms["grasp"]) < 100
    assert max(accuracy.mark_errors_ms["release"]) < 200


def test_a_running_block(block):
    live = LiveDistance(APPEARANCES, "hand")
    check((live, footage) for footage in block)


def test_trials_replayed_from_a_second_before_their_start(block):
    check((LiveDistance(APPEARANCES, "hand"), f.with_lead_in(1.0)) for f in block)


def test_colours_taught_from_one_frame(block):
    footage = block[1]
    shot = footage.shots[30]
    image = cv2.imdecode(np.frombuffer(shot.jpeg, np.uint8), cv2.IMREAD_COLOR)
    clicks = {footage.target: shot.truth.target, footage.destination: shot.truth.destination}
    taught = {
        name: APPEARANCES[name].with_colour_of(teach_colour(image, *click))
        for name, click in clicks.items()
    }
    check([(LiveDistance(APPEARANCES | taught, "hand"), footage)])


def test_the_score_counts_wrong_and_missing_points_against_us(block):
    footage = block[0]
    results = play(LiveDistance(APPEARANCES, "hand"), footage)
    spoiled = [
        replace(result, target=None, effector=np.add(shot.truth.effector, (20, 0)))
        for result, shot in zip(results, footage.shots, strict=True)
    ]
    accuracy = Accuracy()
    accuracy.add(footage, spoiled)
    assert [accuracy.within_tolerance(name) for name in POINTS] == [0, 1, 0]


def test_true_verdicts_follow_true_gaze(block):
    def watching(thing):
        shots = [
            replace(shot, truth=replace(shot.truth, gaze=getattr(shot.truth, thing)))
            for shot in block[0].shots
        ]
        return true_verdicts(replace(block[0], shots=shots))

    assert watching("effector") == ["effector", "effector"]
    assert watching("target") == ["cue", "effector"]
    assert watching("destination")[1] == "cue"


def test_the_benchmark_runs_the_studys_trials():
    trials = load_study("embodiment").trials
    assert tuple((trial.target, trial.destination) for trial in trials) == PAPER_TRIALS
