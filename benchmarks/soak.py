"""Leader-Follower with glasses, two cameras and the console in Chromium, for an hour.

A message counts as lost if a driver numbered it, or the arms answered it, and no bag holds it. What
an overworked emulator never sent counts as unsent.
"""

import argparse
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
from teleop import delays_in

from gaze_teach_ros import topics
from gaze_teach_ros.recording import messages, reader
from gaze_teach_ros.recording.streams import REDO_ADVICE
from gaze_teach_ros.study.journal import Journal

SAMPLE_S, PORT = 30, 8699
PARTS = 6  # the first is the warm-up


def pss_mb(program: subprocess.Popen) -> float:
    parent, total = psutil.Process(program.pid), 0
    for each in [parent, *parent.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += each.memory_full_info().pss
    return total / 2**20


@contextlib.contextmanager
def running(command: list[object], **options: object) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(list(map(str, command)), **options) as program:
        try:
            yield program
        finally:
            program.send_signal(signal.SIGINT)


def browser(profile: str) -> list[object]:
    """With no automation attached, which would copy every picture."""
    command = [os.environ.get("GAZE_TEACH_BROWSER", "chromium"), f"--user-data-dir={profile}"]
    command += ["--headless", "--remote-debugging-port=0"]  # with no port it would leave at once
    command += ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    command += ["--no-sandbox"] * (os.geteuid() == 0)
    return [*command, "--no-first-run", "--window-size=1366,768", f"http://127.0.0.1:{PORT}/"]


def soak(out: Path, minutes: float) -> list[tuple[float, float]]:
    """The graph's and the browser's memory, over time."""
    command = [Path(sys.executable).with_name("gaze-teach"), "run", "leader_follower", "--sim"]
    command += ["--episodes", 10000, "--out", out, "--port", PORT]
    with contextlib.ExitStack() as held:
        profile = held.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        run = held.enter_context(running(command, stdout=sys.stderr))
        while not list(out.glob("*/block*")) and run.poll() is None:
            time.sleep(1)
        console = held.enter_context(running(browser(profile), stderr=subprocess.DEVNULL))
        memory_mb, end_s = [], time.monotonic() + 60 * minutes
        while time.monotonic() < end_s:
            time.sleep(SAMPLE_S)
            if run.poll() is not None or not is_watching(console):
                sys.exit("the run or the browser ended early")
            memory_mb.append((pss_mb(run), pss_mb(console)))
    return memory_mb


def is_watching(console: subprocess.Popen) -> bool:
    parts = psutil.Process(console.pid).children(recursive=True)
    links = [link for link in psutil.net_connections("tcp") if link.raddr[1:] == (PORT,)]
    return any(link.pid == part.pid for link in links for part in parts)


def lost_in(bag: Path) -> Counter:
    """Away from the bag's two ends, where streams begin and stop at different moments."""
    stamps_ns, numbers, answered = {}, {}, []
    for topic, _, data in reader.read_bag(bag):
        stamps_ns.setdefault(topic, set()).add(messages.stamp_ns(data))
        if topic in (topics.GAZE, topics.SCENE_INFO):
            numbers.setdefault(topic, []).append(messages.decode(topic, data).sequence)
        elif topic == topics.arm_action("left"):
            answered.append(messages.decode(topic, data).reading_ns)
    lost = Counter({topic: np.ptp(each) + 1 - len(each) for topic, each in numbers.items()})
    leader = topics.joint_states("leader_left")
    for topic, wanted in (
        (leader, answered),
        (topics.SCENE, stamps_ns[topics.SCENE_INFO]),
        (topics.camera("cam_low"), stamps_ns[topics.camera("cam_high")]),
        (topics.camera("cam_high"), stamps_ns[topics.camera("cam_low")]),
    ):
        held = stamps_ns[topic]
        first_ns, last_ns = min(held), max(held)
        lost[topic] += sum(first_ns < ns < last_ns and ns not in held for ns in wanted)
    return lost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--out", type=Path, help="keeps the bags, about 10 GB an hour")
    options = parser.parse_args()
    with contextlib.ExitStack() as held:
        out = options.out or Path(held.enter_context(tempfile.TemporaryDirectory()), "study")
        memory_mb = soak(out, options.minutes)
        records = Journal(out / "SIM01/journal.jsonl").records
        saved = [record for record in records if record["kind"] == "saved"]
        bags = [out / "SIM01" / record["bag"] for record in saved]
        streams = [stream for record in saved for stream in record["streams"]]
        parts = np.array_split(np.array(bags), PARTS)
        medians_mb = [np.median(part, axis=0) for part in np.array_split(memory_mb, PARTS)]
        figures = {
            "trials": len(saved),
            "interrupted": sum(r["kind"] == "interrupted" for r in records[:-1]),
            "messages": sum(stream["messages"] for stream in streams),
            "lost": int(sum(map(lost_in, bags), Counter()).total()),
            "redo_advised": sum(record["text"].startswith(REDO_ADVICE) for record in saved),
            "unsent": sum(stream["missing"] for stream in streams),
            "pss_mb": [round(graph) for graph, _ in medians_mb],
            "browser_pss_mb": [round(console) for _, console in medians_mb],
            "teleop_p99_ms": [round(delays_in(part)["loaded_p99_ms"], 1) for part in parts],
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
