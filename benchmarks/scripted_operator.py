"""How often the scripted operator succeeds at the simulated ALOHA, one trial a layout.

With --watch, how well the live gaze distance follows that gripper, over eight trials a seed.
Seeds 0 to 99 are for tuning. Report only seeds from 1000 up.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterable

import cv2
import numpy as np
from rich.console import Console
from rich.progress import track

from gaze_teach_ros.control.arms import SIDES, Side
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.experiments.accuracy import PAPER_TRIALS, Accuracy, play
from gaze_teach_ros.experiments.footage import film, to_ns
from gaze_teach_ros.gaze.live import LiveDistance
from gaze_teach_ros.sim.aloha.operator import choose_side, follow, plan_trial
from gaze_teach_ros.sim.aloha.world import World
from gaze_teach_ros.sim.people import participant
from gaze_teach_ros.study.protocol import load_study


def measure_success(seeds: Iterable[int], sides: list[Side]) -> dict[str, object]:
    """Judged when the pedal would end the trial, as in a real-time run."""
    world, tried, done, failed = World(), Counter(), Counter(), []
    simulated_s, started_s = 0.0, time.process_time()
    for seed in seeds:
        target, destination = task = PAPER_TRIALS[seed % len(PAPER_TRIALS)]
        world.reset(seed, sides)
        side = choose_side(world.layout, target, sides)
        plan = plan_trial(np.random.default_rng(seed), world.layout, target, destination, side)
        simulated_s += next(t_s for t_s, _ in follow(world, plan) if t_s >= plan.timeline.end_s)
        tried[task] += 1
        if world.succeeded(target, destination):
            done[task] += 1
        else:
            failed.append(seed)
    return {
        "success": done.total() / tried.total(),
        "tasks": {" -> ".join(task): f"{done[task]}/{n}" for task, n in sorted(tried.items())},
        "failed_seeds": failed,
        "times_real_time": round(simulated_s / (time.process_time() - started_s)),
    }


def measure_accuracy(seeds: Iterable[int], sides: list[Side], embodiment: str) -> dict[str, object]:
    """Where there is a gripper reading, the true grasp and release stand in for its marks."""
    appearances, accuracy = load_study("embodiment").appearance, Accuracy()
    for seed in seeds:
        live = LiveDistance(appearances, "gripper")
        for footage in film(participant(embodiment, seed, sides=sides), PAPER_TRIALS):
            marks = footage.timeline.grasp_s, footage.timeline.release_s
            told = _Marked(live, *map(to_ns, marks)) if embodiment != "umi" else live
            accuracy.add(footage, play(told, footage))
    return accuracy.summary()


class _Marked:
    """A LiveDistance that is told of each mark when the frames reach it."""

    def __init__(self, live: LiveDistance, grasp_ns: int, release_ns: int) -> None:
        self._live = live
        self._marks = [(release_ns, live.mark_release), (grasp_ns, live.mark_grasp)]

    def __getattr__(self, name: str) -> object:
        return getattr(self._live, name)

    def add_frame(self, stamp_ns: int, jpeg: bytes) -> object:
        if self._marks and self._marks[-1][0] <= stamp_ns:
            at_ns, mark = self._marks.pop()
            mark(at_ns)
        return self._live.add_frame(stamp_ns, jpeg)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, help="how many; 100, or 3 with --watch")
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=list(SIDES))
    parser.add_argument("--watch", choices=("umi", "leader", "leader_follower"))
    options = parser.parse_args()
    if options.seeds is None:
        options.seeds = 3 if options.watch else 100
    if options.seeds < 1 or options.first_seed < 0:
        parser.error("--seeds must be at least 1, and --first-seed at least 0")

    cv2.setNumThreads(1)
    numbers = range(options.first_seed, options.first_seed + options.seeds)
    seeds = track(numbers, "Simulating", console=Console(stderr=True), transient=True)
    try:
        if options.watch:
            result = measure_accuracy(seeds, options.sides, options.watch)
        else:
            result = measure_success(seeds, options.sides)
    except GazeTeachError as error:
        sys.exit(str(error))
    print(json.dumps(result | vars(options)))


if __name__ == "__main__":
    main()
