"""The live gaze distance against the simulator's truth, eight trials a seed.

Seeds 0 to 99 are for tuning. Report only seeds from 1000 up.
"""

import argparse
import json
import sys

import cv2
import numpy as np
from rich.console import Console
from rich.progress import track
from rich.table import Table

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.experiments.accuracy import PAPER_TRIALS, POINTS, Accuracy, play
from gaze_teach_ros.experiments.footage import film
from gaze_teach_ros.gaze.live import LiveDistance
from gaze_teach_ros.sim.wearer import Wearer
from gaze_teach_ros.study.protocol import load_study

TARGET = 0.95
BAG_LEAD_IN_S = 1.0


def measure(seeds: range, device: str, width_px: int) -> dict[str, Accuracy]:
    """The same footage twice: as one running block, and trial by trial as from bags."""
    appearances = load_study("embodiment").appearance
    block, replay = Accuracy(), Accuracy()
    for seed in track(seeds, "Filming", console=Console(stderr=True), transient=True):
        live = LiveDistance(appearances, "hand")
        for footage in film(Wearer(seed, device), PAPER_TRIALS, width_px, width_px * 9 // 16):
            block.add(footage, play(live, footage))
            bag = footage.with_lead_in(BAG_LEAD_IN_S)
            replay.add(bag, play(LiveDistance(appearances, "hand"), bag))
    return {"block": block, "replay": replay}


def table(runs: dict[str, Accuracy]) -> Table:
    rows = Table("simulated", *runs, caption=f"The target is {TARGET:.0%} in the first four rows.")
    for name in POINTS:
        cells = (
            f"{run.within_tolerance(name):.1%} of {len(run.errors_widths[name])}"
            for run in runs.values()
        )
        rows.add_row(f"{name} within 2% of width", *cells)
    rows.add_row(
        "verdicts that match",
        *(f"{run.verdict_agreement():.1%} of {run.verdicts.total()}" for run in runs.values()),
    )
    # Most true verdicts are "cue", so the total alone would flatter a constant answer.
    for verdict in ("cue", "effector"):
        cells = (
            f"{run.verdicts[verdict, verdict]} of "
            f"{sum(n for (true, _), n in run.verdicts.items() if true == verdict)}"
            for run in runs.values()
        )
        rows.add_row(f"  where the truth is {verdict}", *cells)
    for mark in ("grasp", "release"):
        cells = (f"{np.median(run.mark_errors_ms[mark]):.0f} ms" for run in runs.values())
        rows.add_row(f"median {mark} error", *cells)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=12, help="how many wearers")
    parser.add_argument("--device", default="wearable", help="whose pace and gaze habits to script")
    parser.add_argument("--width", type=int, default=960, choices=(960, 1280, 1920))
    options = parser.parse_args()
    if options.seeds < 1 or options.first_seed < 0:
        parser.error("--seeds must be at least 1, and --first-seed at least 0")

    cv2.setNumThreads(1)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    try:
        runs = measure(seeds, options.device, options.width)
    except GazeTeachError as error:
        sys.exit(str(error))
    Console().print(table(runs))
    worst = min(
        min(run.verdict_agreement(), *map(run.within_tolerance, POINTS)) for run in runs.values()
    )
    summaries = {name: run.summary() for name, run in runs.items()}
    print(json.dumps({"worst": round(worst, 4), **vars(options), **summaries}))


if __name__ == "__main__":
    main()
