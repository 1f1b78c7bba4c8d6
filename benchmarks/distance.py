"""From a 1080p JPEG frame to its gaze distances, against the 40 ms between frames.

Once inside the node, and once from publisher to subscriber through DDS, at 25 frames a second.
"""

import argparse
import contextlib
import json
import subprocess
import time
from collections.abc import Sequence

import cv2
import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor

from gaze_teach_ros import topics
from gaze_teach_ros.bringup import domain
from gaze_teach_ros.bringup.graph import Process
from gaze_teach_ros.experiments.accuracy import PAPER_TRIALS
from gaze_teach_ros.experiments.footage import FRAME_NS, Footage, film, to_ns
from gaze_teach_ros.gaze.live import LiveDistance
from gaze_teach_ros.msg import Gaze
from gaze_teach_ros.nodes.base import message_type, qos
from gaze_teach_ros.nodes.convert import event_message, header, jpeg_message
from gaze_teach_ros.sim.wearer import Wearer
from gaze_teach_ros.study.events import Event, Kind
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


def time_through_ros_ms(block: Sequence[Footage]) -> list[float]:
    parameters = {"appearance": load_study("embodiment").appearance, "effector": "hand"}
    with contextlib.ExitStack() as held:
        number = domain.claim_unused(held)
        environment = domain.environment(number, simulated=True)
        command = Process("", "nodes.distance", parameters).command()
        held.callback(held.enter_context(subprocess.Popen(command, env=environment)).terminate)
        context = rclpy.Context()
        context.init(domain_id=number)
        node, executor = (
            rclpy.create_node("stopwatch", context=context),
            SingleThreadedExecutor(context=context),
        )
        executor.add_node(node)
        events, gaze, scene = (
            node.create_publisher(message_type(topics.type_of(name)), name, qos(name))
            for name in (topics.EVENT, topics.GAZE, topics.SCENE)
        )
        times_ms: list[float] = []

        def on_distance(distance: object) -> None:
            if distance.phase != "idle":
                times_ms.append(1e3 * (time.perf_counter() - began_s))

        kind = message_type(topics.type_of(topics.DISTANCE))
        node.create_subscription(kind, topics.DISTANCE, on_distance, 10)
        while not (scene.get_subscription_count() and node.count_publishers(topics.DISTANCE)):
            executor.spin_once(0.1)
        for footage in block:
            task = {"target": footage.target, "destination": footage.destination}
            events.publish(event_message(Event(to_ns(footage.start_s), Kind.START, **task)))
            events.publish(event_message(Event(to_ns(footage.timeline.end_s), Kind.END)))
            for stamp_ns, x, y, valid in footage.gaze:
                gaze.publish(
                    Gaze(header=header(stamp_ns), x=float(x), y=float(y), valid=bool(valid))
                )
            time.sleep(0.5)
            for shot in footage.shots:
                image = jpeg_message(shot.stamp_ns, "", shot.jpeg)
                began_s = time.perf_counter()
                scene.publish(image)
                while (left_s := began_s + FRAME_MS / 1e3 - time.perf_counter()) > 0:
                    executor.spin_once(left_s)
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
    figures["through_ros_p99_ms"] = float(np.percentile(time_through_ros_ms(block), 99))
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
