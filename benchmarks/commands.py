"""Wall time of each offline command, and of the annotator's page, on a small and a large study.

It follows the manual from simulated recordings to an exported policy, so it also checks that chain.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

GAZE_TEACH = Path(sys.executable).with_name("gaze-teach")
SIZES = {
    "small": {"trials": 1, "demos": 5, "layouts": 1, "steps": 20},
    "large": {"trials": 4, "demos": 20, "layouts": 8, "steps": 200},
}
BEFORE_THE_PAGE = {
    "simulate": "simulate --out study --participants 1 --trials {trials} --seed {seed}",
    "inspect": "inspect study",
    "recover": "recover study",
    "overlay": "overlay study --out overlay.mp4",
    "track": "track overlay.mp4 --frame 20 --point 480,400",
    "report, first": "report study",
    "report, again": "report study",
}
AFTER_THE_PAGE = {
    "simulate-demos": "simulate-demos --out demos --episodes {demos} --seed {seed}",
    "export lerobot": "export demos --out lerobot",
    "export aloha": "export demos --out aloha --format aloha",
    "import aloha": "import aloha aloha --out imported",
    "train-gaze": "train-gaze study --device any --instruction any --task any --steps {steps} "
    "--out gaze.safetensors",
    "label-gaze": "label-gaze demos --checkpoint gaze.safetensors --camera cam_low",
    "train-policy": "train-policy demos --camera cam_low --arm left --recipe focus "
    "--steps {steps} --out pick.safetensors",
    "evaluate": "evaluate pick.safetensors --layouts {layouts} --out evaluation",
    "withdraw": "withdraw study SIM01 --yes",
}

Timings = Iterator[tuple[str, float]]


def time_commands(commands: dict[str, str], home: Path, values: dict[str, int]) -> Timings:
    for name, line in commands.items():
        began_s = time.monotonic()
        command = [GAZE_TEACH, *shlex.split(line.format(**values))]
        subprocess.run(command, cwd=home, stdout=subprocess.DEVNULL, check=True)
        yield name, time.monotonic() - began_s


def time_annotator(home: Path) -> Timings:
    command = [GAZE_TEACH, "annotate", "study", "--no-browser"]
    path = shutil.which(os.environ.get("GAZE_TEACH_BROWSER", "chromium"))
    with sync_playwright() as playwright:
        page, began_s = (
            playwright.chromium.launch(executable_path=path).new_page(),
            time.monotonic(),
        )
        with subprocess.Popen(command, cwd=home, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = re.search(r"http\S+", server.stdout.readline())[0]
                yield "annotate, to its address", time.monotonic() - began_s
                for name, act, answer in (
                    ("first frame", lambda: page.goto(url), "frame"),
                    ("a moved mark", lambda: page.keyboard.press("g"), "edit"),
                    ("next trial", lambda: page.keyboard.press("Enter"), "frame"),
                ):
                    page.wait_for_timeout(1000)  # a person looks first
                    began_s = time.monotonic()
                    with page.expect_response(re.compile(f"/api/{answer}")):
                        act()
                    yield f"annotator, {name}", time.monotonic() - began_s
            finally:
                server.send_signal(signal.SIGINT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, action="append")
    parser.add_argument("--seed", type=int, default=2000)
    parser.add_argument("--out", type=Path, help="keeps what the commands write")
    options, seconds = parser.parse_args(), {}
    for size in options.size or SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            (home := Path(options.out or scratch, size)).mkdir(parents=True)
            values = SIZES[size] | {"seed": options.seed}
            for timings in (
                time_commands(BEFORE_THE_PAGE, home, values),
                time_annotator(home),
                time_commands(AFTER_THE_PAGE, home, values),
            ):
                for name, spent_s in timings:
                    print(f"{size}, {name}: {spent_s:.2f} s", file=sys.stderr, flush=True)
                    seconds.setdefault(name, {})[size] = round(spent_s, 2)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
