"""From the pedal to the instruction on the participant's screen, and what stalled browsers cost.

A simulated block runs with the display and the console open in Chromium. More consoles ask for
pictures without end, and never read one.
"""

import argparse
import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from teleop import delays_in

from gaze_teach_ros.recording.reader import find_bags
from gaze_teach_ros.study.journal import Journal

# The task queued by an animation frame runs once that frame has been drawn.
STOPWATCH = """() => {
  window.drawnMs = [];
  const prompt = document.getElementById("prompt");
  const note = () => requestAnimationFrame(() => setTimeout(() => drawnMs.push(Date.now())));
  new MutationObserver(() => prompt.className && note()).observe(prompt, {childList: true});
}"""
WISH = b"\x81\x87\0\0\0\0picture"  # one WebSocket text frame


def stalled_console(port: int) -> socket.socket:
    while True:
        with contextlib.suppress(ConnectionRefusedError):
            client = socket.create_connection(("127.0.0.1", port))
            break
        time.sleep(0.1)
    client.sendall(
        f"GET /console/live HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\n"
        "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
    )
    assert client.recv(12) == b"HTTP/1.1 101"
    return client


def watch(options: argparse.Namespace, out: str) -> list[int]:
    command = [Path(sys.executable).with_name("gaze-teach"), "run", options.condition, "--sim"]
    command += ["--trials", str(options.trials), "--out", out, "--port", str(options.port)]
    path = shutil.which(os.environ.get("GAZE_TEACH_BROWSER", "chromium"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        with subprocess.Popen(command, stdout=sys.stderr, start_new_session=True) as run:
            stalled = [stalled_console(options.port) for _ in range(3)]
            if not options.no_console:
                browser.new_page().goto(f"http://127.0.0.1:{options.port}/")
            display = browser.new_page()
            display.goto(f"http://127.0.0.1:{options.port}/display")
            display.evaluate(STOPWATCH)
            while run.poll() is None:
                time.sleep(0.04)
                for client in stalled:
                    with contextlib.suppress(OSError):
                        client.send(WISH, socket.MSG_DONTWAIT)
            return display.evaluate("drawnMs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--condition", default="wearable")
    parser.add_argument("--trials", type=int, default=8)
    parser.add_argument("--port", type=int, default=8699)
    parser.add_argument("--no-console", action="store_true", help="only the stalled ones")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        drawn_ms = watch(options, out)
        records = Journal(Path(out, "SIM01/journal.jsonl")).records
        result = delays_in(find_bags(Path(out))) if options.condition == "leader_follower" else {}
    pressed_ms = [each["stamp_ns"] / 1e6 for each in records if each["kind"] == "instruction"]
    delays_ms = [drawn - pressed for pressed, drawn in zip(pressed_ms, drawn_ms, strict=True)]
    streams = [stream for each in records for stream in each.get("streams", ())]
    result |= {
        "pedal_to_screen_median_ms": float(np.median(delays_ms)),
        "pedal_to_screen_max_ms": max(delays_ms),
        "lost": sum(s["missing"] for s in streams if s["topic"].startswith(("/scene", "/gaze"))),
    }
    print(json.dumps({name: round(value, 2) for name, value in result.items()}))


if __name__ == "__main__":
    main()
