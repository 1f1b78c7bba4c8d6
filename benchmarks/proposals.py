"""Proposals for one simulated participant: their time, their memory, and the truth.

The 64 trials have head motion, occlusion, distractors and changes of light. Seeds below 100 are
for tuning; report only seeds from 1000 up.
"""

import argparse
import contextlib
import json
import tempfile
import threading
import time
from pathlib import Path

import psutil
from rich.console import Console
from rich.table import Table

from gaze_teach_ros.annotation.catalogue import catalogue
from gaze_teach_ros.annotation.propose import ensure_proposals
from gaze_teach_ros.annotation.store import load_annotation
from gaze_teach_ros.experiments.scripted_rater import compare, rate
from gaze_teach_ros.experiments.simulated_study import (
    TRUTH_FOLDER,
    Scenario,
    load_truth,
    simulate_study,
)
from gaze_teach_ros.parallel import on_all_cores
from gaze_teach_ros.study.protocol import load_study


def timed_proposals(bags: list[Path]) -> dict[str, float]:
    own, peak_bytes, done = psutil.Process(), [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.2):
            with contextlib.suppress(psutil.Error):
                family = [own, *own.children(recursive=True)]
                peak_bytes.append(sum(each.memory_full_info().pss for each in family))

    threading.Thread(target=watch, daemon=True).start()
    began_s, cpu_s = time.monotonic(), sum(own.cpu_times()[:4])
    ensure_proposals(bags, lambda _: None)
    done.set()
    return {
        "wall_s": round(time.monotonic() - began_s, 1),
        "cpu_s": round(sum(own.cpu_times()[:4]) - cpu_s, 1),
        "peak_mb": round(max(peak_bytes) / 2**20),
    }


def linked(study: Path, scratch: Path) -> list[Path]:
    """Its bags under another roof, so that no annotation is found or left behind."""
    bags = []
    for bag in catalogue(study).trials:
        (home := scratch / bag.parent.name).mkdir(exist_ok=True)
        with contextlib.suppress(FileExistsError):
            (home / TRUTH_FOLDER).symlink_to(bag.parent / TRUTH_FOLDER)
        (home / bag.name).symlink_to(bag)
        bags.append(home / bag.name)
    return bags


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--width", type=int, default=1920, choices=(960, 1280, 1920))
    parser.add_argument("--study", type=Path, help="where the trials are kept for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        study = options.study or Path(scratch, "study")
        if not study.exists():
            Console(stderr=True).print("Rendering 64 trials; this takes some minutes.")
            scenario = Scenario(load_study("embodiment"), options.seed, options.width, True)
            simulate_study(study, scenario, participants=1)
        bags = linked(study, Path(scratch))
        cost = timed_proposals(bags)
        truths = [load_truth(bag) for bag in bags]
        annotations = {
            "proposed": map(load_annotation, bags),
            "corrected": on_all_cores(rate, bags),
        }
        runs = {
            name: compare(list(zip(each, truths, strict=True)))
            for name, each in annotations.items()
        }
    table = Table("simulated", *runs)
    for key in runs["proposed"]:
        table.add_row(key.replace("_", " "), *(str(run[key]) for run in runs.values()))
    Console().print(table)
    size = {"trials": len(bags), "frames": sum(len(truth.stamps_ns) for truth in truths)}
    print(json.dumps({**size, "width_px": truths[0].size_px[0], **cost, **runs}))


if __name__ == "__main__":
    main()
