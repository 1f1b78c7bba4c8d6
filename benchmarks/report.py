"""Time and memory of `gaze-teach report` for 8 participants, and for ten times as many."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from gaze_teach_ros.annotation import store
from gaze_teach_ros.experiments.simulated_study import Scenario, simulate_study
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.protocol import load_study
from gaze_teach_ros.study.workload_answers import read_answers, save_answer

PARTICIPANTS, GROWTH, TARGET_S = 8, 10, 30
REPORT = [sys.executable, "-c", "from gaze_teach_ros.cli.main import main; main()", "report"]


def clone(source: StudyFolder, out: Path, participants: int) -> None:
    """Copies of the first participant, in every order. Filming each would take hours."""
    frozen, folder = source.require_frozen(), StudyFolder(out)
    folder.freeze(frozen.study, simulated=True)
    journal = min(source.journals().items())[1]
    original, rng = journal.path.parent.resolve(), np.random.default_rng(0)
    answers = read_answers(original)
    for number in range(participants):
        home = out / f"SIM{number + 1:02d}"
        shutil.copytree(original / store.FOLDER, home / store.FOLDER)
        for bag in original.glob("block*"):
            (home / bag.name).symlink_to(bag)
        order = list(frozen.study.orders)[number % len(frozen.study.orders)]
        lines = [{"order": order}]
        for block in frozen.study.blocks(order):
            condition = (block.device, block.instruction)
            records = [r for r in journal.records if (r["device"], r["instruction"]) == condition]
            lines += [r | {"participant": home.name, "block": block.number} for r in records]
            for scale, rating in answers[records[0]["block"]].items():
                varied = int(np.clip(rating + rng.normal(0, 10), 0, 100))
                save_answer(home, block.number, scale, varied)
        (home / journal.path.name).write_text("".join(json.dumps(line) + "\n" for line in lines))


def measure(study: Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes of the whole command."""
    began_s = time.perf_counter()
    process = subprocess.Popen([*REPORT, str(study)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the report failed")
    return time.perf_counter() - began_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--study", type=Path, help="one from `gaze-teach simulate`, to save time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        source = options.study or Path(scratch, "source")
        if not options.study:
            print("Simulating one participant's 64 trials...", flush=True)
            simulate_study(source, Scenario(load_study("embodiment")), 1)
        measure(source)  # proposes what is missing, which has a benchmark of its own
        runs = []
        for count in (PARTICIPANTS, GROWTH * PARTICIPANTS):
            clone(StudyFolder(source), Path(scratch, str(count)), count)
            runs.append(measure(Path(scratch, str(count))))
            print("{} participants: {:.1f} s, {:.1f} s of CPU, {:.0f} MB".format(count, *runs[-1]))
    (seconds, cpu_s, peak_mb), (more_s, _, more_mb) = runs
    print(f"Targets: under {TARGET_S} s; at most {GROWTH}x the time and about the same memory")
    figures = {"seconds": seconds, "cpu_s": cpu_s, "peak_mb": peak_mb}
    figures |= {"time_growth": more_s / seconds, "memory_growth": more_mb / peak_mb}
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
