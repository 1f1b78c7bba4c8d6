"""The gaps between commands at a follower, while a policy of the paper's size runs over ROS.

The whole simulated graph runs: two arms, two cameras, live gaze, the recorder and the console.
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
from pathlib import Path

import numpy as np

from gaze_teach_ros import topics
from gaze_teach_ros.bringup import domain
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.reader import read_bag
from gaze_teach_ros.study.evaluation import EvaluationFolder


def listen() -> None:
    """Prints when each command arrives, from a process scheduled as the arms' driver should be."""
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))
    import rclpy
    from interbotix_xs_msgs.msg import JointGroupCommand
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    signals = []
    signal.signal(signal.SIGTERM, lambda number, _: signals.append(number))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node, executor, heard_ns = rclpy.create_node("listener"), SingleThreadedExecutor(), []
    topic = "/follower_left/commands/joint_group"
    node.create_subscription(
        JointGroupCommand, topic, lambda _: heard_ns.append(time.time_ns()), 10
    )
    executor.add_node(node)
    while not signals:
        executor.spin_once(timeout_sec=0.2)
    print(json.dumps(heard_ns), flush=True)


def record(folder: Path, options: argparse.Namespace) -> np.ndarray:
    sys.path.append(str(Path(__file__).parents[1] / "test"))
    from support.untrained import write_gaze_model, write_policy

    rig = {"sides": ("left", "right"), "cameras": ("cam_high", "cam_low")}
    policy = write_policy(folder / "policy.safetensors", options.preset, **rig)
    with contextlib.ExitStack() as held:
        number = domain.claim_unused(held)
    command = [Path(sys.executable).with_name("gaze-teach"), "run", "policy", "--sim"]
    command += ["--checkpoint", policy, "--out", folder / "out", "--sim-domain", str(number)]
    command += ["--gaze-model", write_gaze_model(folder / "gaze.safetensors")]
    command += ["--environments", "id", "--layouts", str(options.rollouts)]
    listener = subprocess.Popen(
        [sys.executable, __file__, "--listen"],
        env=domain.environment(number, simulated=True),
        stdout=subprocess.PIPE,
    )
    try:
        subprocess.run(command, stdout=sys.stderr, check=True)
    finally:
        listener.terminate()
    return np.array(json.loads(listener.communicate()[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", default="paper")
    parser.add_argument("--rollouts", type=int, default=6)
    parser.add_argument("--listen", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.listen:
        return listen()
    with tempfile.TemporaryDirectory() as scratch:
        heard_ns, folder = record(Path(scratch), options), EvaluationFolder(Path(scratch, "out"))
        events, gaps_ms, ages_ms = folder.journal().events, [], []
        starts = [event for event in events if event.kind == "start"]
        for start, end in zip(starts, (e for e in events if e.kind == "end"), strict=True):
            inside_ns = heard_ns[(heard_ns > start.stamp_ns) & (heard_ns < end.stamp_ns)]
            gaps_ms += list(np.diff(inside_ns) / 1e6)
            ages_ms += [
                (record.received_ns - messages.stamp_ns(record.data)) / 1e6
                for record in read_bag(folder.path / start.bag)
                if record.topic == topics.ACTION_CHUNK
            ]
    figures = {
        "commands": len(gaps_ms) + len(starts),
        "rate_hz": round(1000 / np.mean(gaps_ms), 2),
        "gap_p99_ms": round(np.percentile(gaps_ms, 99), 1),
        "longest_gap_ms": round(max(gaps_ms), 1),
        "chunk_age_ms": round(np.median(ages_ms)),
        "interrupted": sum(event.kind == "interrupted" for event in events),
    }
    print(json.dumps(figures))
    return None


if __name__ == "__main__":
    main()
