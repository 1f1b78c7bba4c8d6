"""From a camera's stamp to the frame's arrival at the real bridge: ours against a plain relay.

The plain relay is one rclpy node, and it and its camera keep ROS's default settings. It compresses
a raw frame, or passes on a JPEG, and writes it to the socket. Ours is the VIVE node, which also
publishes gaze and scene, with our DDS profile on both sides. They take turns, in several rounds.
"""

import argparse
import array
import contextlib
import json
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import cv2
import numpy as np
import rclpy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import CompressedImage, Image

from gaze_teach_ros.bringup import domain
from gaze_teach_ros.bringup.graph import Process
from gaze_teach_ros.headset.bridge import Bridge
from gaze_teach_ros.headset.door import Door
from gaze_teach_ros.headset.link import Link, Message, introduce
from gaze_teach_ros.nodes.convert import header
from gaze_teach_ros.sim.clock import DeviceClock
from gaze_teach_ros.sim.headset import Eyes, FrontCamera, Screen
from gaze_teach_ros.sim.wearer import SceneRenderer, Wearer
from gaze_teach_ros.video import decode_jpeg, encode_jpeg

TOPIC = "/benchmark/camera"
TYPES = {"raw": Image, "jpeg": CompressedImage}
WIDTH, HEIGHT, FPS = 640, 480, 30
BITS, BIT_PX = 16, 16
WARM_UP = 2 * FPS
STALL_S = 2


def film(kind: str) -> None:
    """Each picture shows its number. Standard output gets each stamp, in order."""
    with contextlib.closing(SceneRenderer(Wearer(0), WIDTH, HEIGHT)) as renderer:
        rgb = renderer.render(0.0).copy()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    publisher = rclpy.create_node("camera").create_publisher(TYPES[kind], TOPIC, 10)
    start_s = time.monotonic()
    for number in range(2**BITS):
        bits = (number >> np.arange(BITS)) & 1
        rgb[:BIT_PX, : BITS * BIT_PX] = 255 * bits.repeat(BIT_PX)[:, None]
        if kind == "raw":
            message = Image(height=HEIGHT, width=WIDTH, encoding="rgb8", step=3 * WIDTH)
            message.data = array.array("B", rgb.tobytes())
        else:
            message = CompressedImage(format="jpeg", data=array.array("B", encode_jpeg(rgb)))
        time.sleep(max(start_s + number / FPS - time.monotonic(), 0))
        message.header = header(stamp_ns := time.time_ns())
        publisher.publish(message)
        time.sleep(0.5 / FPS)  # keeps the bookkeeping out of the frame's way
        print(stamp_ns, flush=True)


def plain_relay(kind: str, port: int) -> None:
    link = Link(socket.create_connection(("127.0.0.1", port)))
    introduce(link, b"")
    link.send("view")

    def forward(image: Any) -> None:
        if kind == "raw":
            rgb = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
            link.send("frame", encode_jpeg(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)), number=0)
        else:
            link.send("frame", image.data.tobytes(), number=0)

    def ignore_answers() -> None:
        while True:
            link.receive()

    threading.Thread(target=ignore_answers, daemon=True).start()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("plain_relay")
    node.create_subscription(TYPES[kind], TOPIC, forward, 10)
    node.create_timer(1.0, lambda: link.send("ping", sent_ns=0))
    rclpy.spin(node)


class TimedDoor(Door):
    """Notes each frame's arrival. While `flowing` is clear, the bridge hears nothing."""

    def open(self, on_message: Callable[[Link, Message], None]) -> None:
        self.arrivals: list[tuple[int, bytes]] = []
        self.flowing = threading.Event()
        self.flowing.set()

        def note(link: Link, message: Message) -> None:
            self.flowing.wait()
            if message.kind == "frame":
                self.arrivals.append((time.time_ns(), message.payload))
            on_message(link, message)

        super().open(note)


@contextlib.contextmanager
def running(command: list[str], environment: dict[str, str]) -> Iterator[Any]:
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.terminate()


def number_of(jpeg: bytes) -> int:
    bits = decode_jpeg(jpeg)[BIT_PX // 2, BIT_PX // 2 : BITS * BIT_PX : BIT_PX, 1] > 128
    return int(bits @ (1 << np.arange(BITS)))


def one_round(relay: str, kind: str, seconds: float) -> tuple[list[float], int, int]:
    """Each frame's delay in ms, the frames lost, and the stale frames that follow a stall."""
    with contextlib.ExitStack() as held:
        environment = domain.environment(domain.claim_unused(held), simulated=True)
        clock, screen, door = DeviceClock(), Screen(), TimedDoor("127.0.0.1", 0, b"", len)
        bridge = Bridge(door, screen, Eyes(lambda _: None, screen, clock), FrontCamera(clock), len)
        threading.Thread(target=bridge.run, args=(clock.stopped,), daemon=True).start()
        held.callback(door.close)
        held.callback(clock.stopped.set)
        this = [sys.executable, __file__, "--kind", kind]
        if relay == "plain":
            del environment["FASTRTPS_DEFAULT_PROFILES_FILE"]
            command = [*this, "--plain", str(door.port)]
        else:
            headset = {"address": "127.0.0.1", "port": door.port, "shows": "top_down"}
            command = Process("", "nodes.vive", headset | {"camera": {"topic": TOPIC}}).command()
        held.enter_context(running(command, environment))
        camera = held.enter_context(running([*this, "--film"], environment))
        stamps_ns: list[int] = []

        def film_for(frames: float) -> int:
            stamps_ns.extend(int(camera.stdout.readline()) for _ in range(round(frames)))
            return len(stamps_ns)

        while len(getattr(door, "arrivals", ())) < WARM_UP:
            film_for(1)
        measured = range(film_for(1), film_for(seconds * FPS))
        film_for(FPS / 2)
        door.flowing.clear()
        resumed = film_for(STALL_S * FPS)
        before = len(door.arrivals)
        door.flowing.set()
        film_for(FPS)
    arrivals = [(number_of(jpeg), at_ns) for at_ns, jpeg in door.arrivals]
    delays_ms = [(at_ns - stamps_ns[n]) / 1e6 for n, at_ns in arrivals if n in measured]
    stale = sum(n < resumed - 1 for n, _ in arrivals[before:])
    return delays_ms, len(measured) - len(delays_ms), stale


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="of each round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--kind", choices=TYPES, default="raw", help="what the camera publishes")
    parser.add_argument("--film", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--plain", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.film:
        return film(options.kind)
    if options.plain:
        return plain_relay(options.kind, options.plain)
    rounds: dict[str, list[Any]] = {"ours": [], "plain": []}
    for relay in list(rounds) * options.rounds:
        rounds[relay].append(one_round(relay, options.kind, options.seconds))
    result = {}
    for relay, each in rounds.items():
        delays_ms, lost, stale = zip(*each, strict=True)
        median_ms, p99_ms = np.percentile(np.concatenate(delays_ms), [50, 99])
        prefix = "" if relay == "ours" else "plain_"
        figures = {"median_ms": median_ms, "p99_ms": p99_ms, "lost": sum(lost), "stale": max(stale)}
        result |= {prefix + name: value for name, value in figures.items()}
    result["speedup"] = result["plain_p99_ms"] / result["p99_ms"]
    return print(json.dumps({name: round(value, 2) for name, value in result.items()}))


if __name__ == "__main__":
    main()
