"""How soon each condition is ready, and what its graph costs once its devices are gone.

Ready means that the console shows the block's first step, and every device and the recorder as
healthy. The emulators start with the graph, and take their share of the cores.
"""

import asyncio
import contextlib
import json
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import aiohttp
import psutil

GAZE_TEACH = Path(sys.executable).with_name("gaze-teach")
CONDITIONS = ("wearable", "umi", "leader", "leader_follower", "hmd_ego", "hmd_top_down")
RUNS, SETTLING_S, IDLE_S, PORT = 3, 4, 5, 8698


def help_s() -> float:
    began_s = time.monotonic()
    subprocess.run([GAZE_TEACH, "--help"], stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - began_s


def is_ready(condition: str, view: dict) -> bool:
    parts = {"gaze", "scene", "disk", *["pedal"] * (not condition.startswith("hmd"))}
    if condition == "leader_follower":
        parts |= {"cam_high", "cam_low"}
        if (view.get("arms") or {}).get("state") != "holding":
            return False
    return "step" in view and parts <= {g["name"] for g in view["gauges"] if g["level"] == "ok"}


async def until_ready(condition: str) -> None:
    async with aiohttp.ClientSession() as session:
        while True:
            with contextlib.suppress(aiohttp.ClientError):
                async with session.ws_connect(f"ws://127.0.0.1:{PORT}/console/live") as socket:
                    async for message in socket:
                        if is_ready(condition, message.json()):
                            return
            await asyncio.sleep(0.05)


def measure(condition: str, out: str) -> dict[str, float]:
    command = [
        GAZE_TEACH,
        "run",
        condition,
        "--sim",
        "--by-hand",
        "--out",
        out,
        "--port",
        str(PORT),
    ]
    began_s = time.monotonic()
    with contextlib.ExitStack() as held:
        run = held.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        held.callback(run.send_signal, signal.SIGINT)
        asyncio.run(asyncio.wait_for(until_ready(condition), 60))
        ready_s, launcher = time.monotonic() - began_s, psutil.Process(run.pid)
        emulators = [each for each in launcher.children() if ".sim." in each.cmdline()[2]]
        ours = [launcher, *(each for each in launcher.children() if each not in emulators)]
        for each in emulators:
            each.suspend()
            held.callback(each.resume)
        time.sleep(SETTLING_S)
        before_s = [sum(each.cpu_times()[:2]) for each in ours]
        time.sleep(IDLE_S)
        used_s = [sum(each.cpu_times()[:2]) - was for each, was in zip(ours, before_s, strict=True)]
        names = [" ".join(each.cmdline()[2:3]).rpartition(".")[2] for each in ours]
        shares = {name: round(100 * s / IDLE_S, 1) for name, s in zip(names, used_s, strict=True)}
    print(f"{condition}: ready in {ready_s:.1f} s; idle % of a core: {shares}", file=sys.stderr)
    return {"ready_s": round(ready_s, 1), "idle_percent": round(sum(shares.values()), 1)}


def main() -> None:
    figures: dict[str, object] = {"help_s": round(statistics.median(help_s() for _ in range(9)), 2)}
    for condition in sys.argv[1:] or CONDITIONS:
        with tempfile.TemporaryDirectory() as out:
            runs = [measure(condition, f"{out}/{number}") for number in range(RUNS)]
        figures[condition] = {key: sorted(run[key] for run in runs) for key in runs[0]}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
