"""Age of a leader's reading when the follower gets it: ours against a 50 Hz polling loop.

Then the same for ours inside a whole simulated Leader-Follower block, from its bags.
"""

import argparse
import contextlib
import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from interbotix_xs_msgs.msg import JointGroupCommand, JointSingleCommand
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from gaze_teach_ros import topics
from gaze_teach_ros.bringup import domain
from gaze_teach_ros.bringup.graph import Process
from gaze_teach_ros.control.arms import SIDES, START, leader
from gaze_teach_ros.msg import ArmStatus
from gaze_teach_ros.recording import messages, reader

NUMBERED = "/benchmark/leader"
COMMANDS = "/follower_left/commands/joint"
CODE_RAD, CODES = 1e-4, 100


def poll() -> None:
    """ALOHA's scripts: a thread keeps the newest reading, and a loop sends it and sleeps."""
    rclpy.init()
    node, latest = rclpy.create_node("polling"), {}
    node.create_subscription(
        JointState, NUMBERED, lambda state: latest.update(q=state.position), 10
    )
    arm = node.create_publisher(JointGroupCommand, f"{COMMANDS}_group", 10)
    gripper = node.create_publisher(JointSingleCommand, f"{COMMANDS}_single", 10)
    threading.Thread(target=rclpy.spin, args=(node,), daemon=True).start()
    while True:
        if latest:
            arm.publish(JointGroupCommand(name="arm", cmd=list(latest["q"][:6])))
            gripper.publish(JointSingleCommand(name="gripper", cmd=1.0))
        time.sleep(0.02)


class Stopwatch:
    """Hides a number in the last joint of each reading, and finds it again in each command."""

    def __init__(self, context: Any) -> None:
        node = rclpy.create_node("stopwatch", context=context)
        self.ages_ms: list[float] = []
        self.state = ""
        self._sent_ns, self._count = [0] * CODES, 0
        self._numbered = node.create_publisher(JointState, NUMBERED, 10)
        self._hand = node.create_publisher(String, "/sim/fault", 10)
        self._engage = node.create_client(Trigger, topics.arm_service("engage"))
        node.create_subscription(JointState, "/leader_left/joint_states", self._on_reading, 10)
        node.create_subscription(JointGroupCommand, f"{COMMANDS}_group", self._on_command, 10)
        node.create_subscription(ArmStatus, topics.ARM_STATUS, self._operate, 10)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(node)

    def p99_ms(self, seconds: float, after_state: str = "") -> float:
        while after_state and self.state != after_state:
            self._executor.spin_once(0.1)
        for span_s in (3, seconds):
            self.ages_ms, until_s = [], time.monotonic() + span_s
            while time.monotonic() < until_s:
                self._executor.spin_once(0.1)
        return float(np.percentile(self.ages_ms, 99))

    def _on_reading(self, state: Any) -> None:
        self._count += 1
        state.position[5] = CODE_RAD * (self._count % CODES)
        self._sent_ns[self._count % CODES] = now_ns = time.time_ns()
        state.header.stamp.sec, state.header.stamp.nanosec = divmod(now_ns, 10**9)
        self._numbered.publish(state)

    def _on_command(self, command: Any) -> None:
        sent_ns = self._sent_ns[round(command.cmd[5] / CODE_RAD) % CODES]
        self.ages_ms.append((time.time_ns() - sent_ns) / 1e6)

    def _operate(self, status: Any) -> None:
        self.state = status.state
        if status.state == "holding":
            self._engage.call_async(Trigger.Request())
        elif status.state == "waiting":
            squeeze = {"arm": "leader_left", "fault": "hold_at", "joints": [*START, -0.05]}
            self._hand.publish(String(data=json.dumps(squeeze)))


@contextlib.contextmanager
def running(command: list[str], environment: dict[str, str]) -> Iterator[None]:
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def side_by_side(seconds: float) -> dict[str, float]:
    with contextlib.ExitStack() as held:
        number = domain.claim_unused(held)
        environment = domain.environment(number, simulated=True)
        arms, ours = (
            Process("", module, {"sides": ["left"]}).command()
            for module in ("sim.aloha.xs_sdk", "nodes.teleop")
        )
        held.enter_context(running(arms, environment))
        context = rclpy.Context()
        context.init(domain_id=number)
        stopwatch = Stopwatch(context)
        with running([*ours, "-r", f"/leader_left/joint_states:={NUMBERED}"], environment):
            ours_ms = stopwatch.p99_ms(seconds, after_state="following")
        with running([sys.executable, __file__, "--poll"], environment):
            polling_ms = stopwatch.p99_ms(seconds)
    return {"ours_p99_ms": ours_ms, "polling_p99_ms": polling_ms, "speedup": polling_ms / ours_ms}


def inside_a_block(trials: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as out:
        command = [Path(sys.executable).with_name("gaze-teach"), "run", "leader_follower", "--sim"]
        options = ["--trials", str(trials), "--out", out]
        subprocess.run([*command, *options], check=True, stdout=sys.stderr, start_new_session=True)
        return delays_in(reader.find_bags(Path(out)))


def delays_in(bags: Iterable[Path]) -> dict[str, float]:
    delays_ms, skipped = [], 0
    for bag in bags:
        records = list(reader.read_bag(bag))
        for side in SIDES:
            answered = {
                messages.decode(topic, data).reading_ns: messages.stamp_ns(data)
                for topic, _, data in records
                if topic == topics.arm_action(side)
            }
            read = [
                messages.stamp_ns(r.data)
                for r in records
                if r.topic == topics.joint_states(leader(side))
            ]
            first_ns, last_ns = min(answered), max(answered)
            skipped += sum(first_ns < ns < last_ns and ns not in answered for ns in read)
            delays_ms += [(sent_ns - read_ns) / 1e6 for read_ns, sent_ns in answered.items()]
    p99_ms = float(np.percentile(delays_ms, 99))
    return {"loaded_p99_ms": p99_ms, "loaded_readings": len(delays_ms), "skipped": skipped}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--trials", type=int, default=3, help="of the whole block; 0 leaves it out")
    parser.add_argument("--poll", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.poll:
        poll()
    result = side_by_side(options.seconds) | (
        inside_a_block(options.trials) if options.trials else {}
    )
    print(json.dumps({name: round(value, 2) for name, value in result.items()}))


if __name__ == "__main__":
    main()
