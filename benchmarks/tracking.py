"""Our point tracker beside OpenCV's CSRT: one click, both ways, on outside videos.

CSRT is in opencv-contrib, which cannot share an environment with our OpenCV, so another
interpreter runs it:

    python3 -m venv /tmp/csrt && /tmp/csrt/bin/pip install opencv-contrib-python-headless
    python benchmarks/tracking.py --csrt-python /tmp/csrt/bin/python

Times are CPU time on one thread, from decoded frames.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from rich.console import Console
from rich.table import Table

from gaze_teach_ros.annotation.track import track
from gaze_teach_ros.experiments.real_videos import TOLERANCE_PX, VIDEOS, Labelled

CSRT = """
import json, sys, time, cv2, numpy as np
cv2.setNumThreads(1)
frames, (clicked, x, y, side) = np.load(sys.argv[1]), json.loads(sys.argv[2])
points, began_s = [[x, y]] * len(frames), time.process_time()
for order in (range(clicked - 1, -1, -1), range(clicked + 1, len(frames))):
    box = (round(x - side / 2), round(y - side / 2), side, side)
    tracker = cv2.TrackerCSRT_create()
    tracker.init(frames[clicked], box)
    for n in order:
        found, moved = tracker.update(frames[n])
        box = moved if found else box
        points[n] = [box[0] + box[2] / 2, box[1] + box[3] / 2]
print(json.dumps([points, time.process_time() - began_s]))
"""
BOXES_PX = (24, 18, 24)  # CSRT is also told how large each thing is.


def ours(video: Labelled, clicked: int) -> tuple[np.ndarray, float]:
    began_s = time.process_time()
    rows = track(video.frames, clicked, tuple(video.reference[clicked]))
    return np.array([(row.x, row.y) for row in rows]), time.process_time() - began_s


def csrt(python: str, video: Labelled, clicked: int, side_px: int) -> tuple[np.ndarray, float]:
    with tempfile.TemporaryDirectory() as scratch:
        np.save(path := Path(scratch, "frames.npy"), video.frames)
        click = json.dumps([clicked, *video.reference[clicked], side_px])
        try:
            output = subprocess.check_output([python, "-I", "-c", CSRT, path, click], text=True)
        except (OSError, subprocess.CalledProcessError):
            sys.exit(f"{python} cannot run CSRT: install opencv-contrib-python-headless for it")
    points, spent_s = json.loads(output)
    return np.array(points), spent_s


def summary(runs: list[tuple[np.ndarray, float, int]]) -> dict[str, float]:
    errors_px = np.concatenate([run[0] for run in runs])
    return {
        "within": round(float(np.mean(errors_px <= TOLERANCE_PX)), 4),
        "mean_px": round(float(errors_px.mean()), 2),
        "ms": round(1e3 * sum(run[1] for run in runs) / sum(run[2] for run in runs), 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, default=os.getenv("GAZE_TEACH_DATA", "../shared/data"))
    parser.add_argument("--csrt-python", default=os.getenv("GAZE_TEACH_CSRT_PYTHON"))
    options = parser.parse_args()
    if missing := [name for name in VIDEOS if not (options.data / name).exists()]:
        print(json.dumps({"skipped": f"no {options.data / missing[0]}: give --data"}))
        return
    cv2.setNumThreads(1)
    table = Table("video", "tracker", f"within {TOLERANCE_PX} px", "mean px", "ms a frame")
    table.caption = "Each is clicked in its first, middle and last frame."
    pooled: dict[str, list[tuple[np.ndarray, float, int]]] = {}
    results = {}
    for name, side_px in zip(VIDEOS, BOXES_PX, strict=True):
        colour = Labelled.read(options.data, name)
        visible = np.flatnonzero(np.isfinite(colour.reference[:, 0])).tolist()
        clicks = (visible[0], visible[len(visible) // 2], visible[-1])
        for tone, video in (("", colour), ("_grey", colour.in_grey())):
            paths = {"ours": [ours(video, n) for n in clicks]}
            if options.csrt_python:
                paths["csrt"] = [csrt(options.csrt_python, video, n, side_px) for n in clicks]
            for who, each in paths.items():
                runs = [(video.errors_px(points), s, len(points)) for points, s in each]
                pooled.setdefault(who + tone, []).extend(runs)
                by_click = [summary([run])["within"] for run in runs]
                results[f"{Path(name).stem}_{who}{tone}"] = by_click
                shares = " ".join(f"{share:.1%}" for share in by_click)
                figures = [str(summary(runs)[key]) for key in ("mean_px", "ms")]
                table.add_row(Path(name).name, who + tone, shares, *figures)
    Console().print(table)
    totals = {who: summary(runs) for who, runs in pooled.items()}
    if not options.csrt_python:
        print("No speed-up without a baseline: give --csrt-python (see --help).", file=sys.stderr)
    speedup = round(totals["csrt"]["ms"] / totals["ours"]["ms"], 2) if "csrt" in totals else None
    print(json.dumps({"speedup": speedup, **totals, "within_by_click": results}))


if __name__ == "__main__":
    main()
