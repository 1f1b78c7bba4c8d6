"""From a 1080p JPEG frame to its gaze distances, against the 40 ms between frames."""

import argparse
import json
import time
from collections.abc import Sequence

import cv2
import numpy as np

from gaze_teach_ros.experiments.accuracy import PAPER_TRIALS
from gaze_teach_ros.experiments.footage import FRAME_NS, Footage, film, to_ns
from gaze_teach_ros.gaze.live import LiveDistance
from gaze_teach_ros.sim.wearer import Wearer
from gaze_teach_ros.study.protocol import load_study

FRAME_MS = FRAME_NS / 1e6
TARGET_HEADROOM = 4


def time_live_distance_ms(block: Sequence[Footage]) -> list[float]:
    """Wall time of each frame inside a trial. Gaze is ahead, as it is from the glasses."""
    live = LiveDistance(load_study("embodiment").appearance, "hand")
    times_ms = []
    for footage in block:
        live.begin_trial(to_ns(footage.start_s), footage.target, footage.destination)
        live.end_trial(to_ns(footage.timeline.end_s))
        for sample in footage.gaze:
            live.add_gaze(*sample)
        for shot in footage.shots:
            began_s = time.perf_counter()
            results = live.add_frame(shot.stamp_ns, shot.jpeg)
            elapsed_s = time.perf_counter() - began_s
            if results and results[-1].phase != "idle":
                times_ms.append(1e3 * elapsed_s)
    return times_ms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--passes", type=int, default=3, help="over the same eight trials")
    options = parser.parse_args()
    if options.passes < 1 or options.seed < 0:
        parser.error("--passes must be at least 1, and --seed at least 0")

    cv2.setNumThreads(1)
    print("Filming eight simulated trials at 1920x1080...", flush=True)
    block = list(film(Wearer(options.seed), PAPER_TRIALS, 1920, 1080))
    jpeg_kb = np.mean([len(shot.jpeg) for footage in block for shot in footage.shots]) / 1e3
    times_ms = [ms for _ in range(options.passes) for ms in time_live_distance_ms(block)]
    median_ms, p99_ms = np.percentile(times_ms, [50, 99]).tolist()
    headroom = FRAME_MS / p99_ms
    print(f"{len(times_ms)} frames of {jpeg_kb:.0f} kB, one thread")
    print(f"LiveDistance: median {median_ms:.2f} ms, p99 {p99_ms:.2f} ms")
    print(f"Headroom in {FRAME_MS:.0f} ms: {headroom:.1f}x (target {TARGET_HEADROOM}x)")
    figures = {"headroom": headroom, "median_ms": median_ms, "p99_ms": p99_ms}
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
