"""Seeded faults at random moments, spread over all conditions. `-rP` prints what came of them."""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import time
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import psutil
import pytest
from interbotix_xs_msgs.msg import JointGroupCommand
from sensor_msgs.msg import JointState

from gaze_teach_ros.sim.pedal import KEY_B, key_records
from support.bags import journal, read_with_rosbags, stamp
from support.clock import ShiftedClock
from support.commands import GAZE_TEACH, Running
from support.probe import Probe
from support.waiting import until

pytestmark = pytest.mark.lab

COUNT = int(os.environ.get("GAZE_TEACH_FAULTS", "100"))
SEED = int(os.environ.get("GAZE_TEACH_SEED", "0"))
CONDITIONS = ["wearable", "umi", "leader", "leader_follower", "hmd_ego", "hmd_top_down"]
FAULTS = ["kill", "drop_link", "fill_disk", "step_clock", "double_press", "second_run"]
SHARES = Counter(CONDITIONS[n % len(CONDITIONS)] for n in range(COUNT))
STUDY = {"name": "faults", "practice": "never", "gaze_check": {"required": False}}
STUDY["trials"] = [{"target": "pink_fork", "destination": "green_cup"}] * 200


class Campaign(contextlib.ExitStack):
    def __init__(self, home, condition, rng):
        super().__init__()
        self.rng, self.clock, self.condition = rng, ShiftedClock(home), condition
        (disk := home / "disk").mkdir()
        mount = [
            "unshare",
            "-rm",
            "sh",
            "-c",
            'mount -t tmpfs -o size=2g disk "$0" && exec "$@"',
            disk,
        ]
        if subprocess.run([*mount, "true"], capture_output=True).returncode:
            pytest.skip("this user may not mount a small disk")
        holder = self.enter_context(
            Running([*mount, "sh", "-c", "echo mounted; exec sleep infinity"])
        )
        holder.expect("mounted")
        self.disk = Path(f"/proc/{holder.process.pid}/root{disk}")
        self.person = self.disk / "study/SIM01"
        preset = "visual" if condition.startswith("hmd") else "embodiment"
        (home / "study.yaml").write_text(json.dumps(STUDY | {"extends": preset}))
        (home / "rig.yaml").write_text("{recorder: {min_free_mb: 32}, glasses: {backup: false}}")
        self._inside = ["nsenter", "-t", holder.process.pid, "-U", "-m", "--preserve-credentials"]
        self._arguments = [
            "run",
            condition,
            "--sim",
            "--participant",
            "SIM01",
            "--out",
            disk / "study",
        ]
        self._arguments += ["--study", home / "study.yaml", "--rig", home / "rig.yaml"]
        self.finished, self.journal_so_far, self.arm_logs = {}, b"", []

    def start(self):
        environment = os.environ | self.clock.environment
        return Running([*self._inside, *GAZE_TEACH, *self._arguments], env=environment)

    def launch(self):
        self._alive = self.enter_context(contextlib.ExitStack())
        self.run = self._alive.enter_context(self.start())
        self.run.expect("SIM01 (simulated), block")
        if self.condition.startswith("leader"):
            probe = self._alive.enter_context(Probe(self.run.domain()))
            commands = probe.listen(JointGroupCommand, "/follower_left/commands/joint_group")
            self.arm_logs.append((commands, probe.listen(JointState, "/leader_left/joint_states")))

    def wait_for(self, kind):
        seen = len(self.run.lines)
        until(
            lambda: any(f": {kind}" in line for line in self.run.lines[seen:]),
            lambda: f"{kind} in {self.run.output[-3000:]}",
        )

    def kill(self):
        self.rng.choice(
            [*sorted(self.run.children(), key=psutil.Process.cmdline), self.run.process]
        ).kill()
        self.relaunch()

    def relaunch(self):
        assert self.run.wait() != 0
        until(lambda: not self.run.survivors())
        assert "Traceback" not in self.run.output, self.run.output
        self._alive.close()
        self.launch()

    def drop_link(self):
        devices = [each for each in self.run.children() if ".sim." in " ".join(each.cmdline())]
        device = self.rng.choice(sorted(devices, key=psutil.Process.cmdline))
        device.send_signal(signal.SIGSTOP)
        time.sleep(self.rng.uniform(0.3, 5))
        device.send_signal(signal.SIGCONT)

    def fill_disk(self):
        with (self.disk / "filler").open("wb") as filler:
            spare = self.rng.choice([2**20, 12 * 2**20, 24 * 2**20])
            while (more := shutil.disk_usage(self.disk).free - spare) > 0:
                with contextlib.suppress(OSError):  # the recorder is writing too
                    os.posix_fallocate(filler.fileno(), os.fstat(filler.fileno()).st_size, more)
        time.sleep(self.rng.uniform(0.5, 3))
        (self.disk / "filler").unlink()

    def step_clock(self):
        self.clock.step(self.rng.choice([-1, 1]) * self.rng.choice([0.2, 3, 3600]))

    def double_press(self):
        """From a trial's start, which is where it could pass for the end."""
        if not self.condition.startswith("hmd"):
            self.wait_for("start")
        time.sleep(self.rng.uniform(0.05, 0.6))
        arguments = self.run.node("sim.rig").cmdline()
        fifo = json.loads(next(a for a in arguments if a.startswith("pedal:=")).partition("=")[2])
        now_ns = time.time_ns() + self.clock.shift_ns
        Path(fifo).write_bytes(key_records(now_ns, KEY_B, 1) + key_records(now_ns, KEY_B, 0))

    def second_run(self):
        with self.start() as rival:
            assert rival.wait() == 1 and "already being recorded by another run" in rival.output

    def check_nothing_finished_has_changed(self):
        content = (self.person / "journal.jsonl").read_bytes()
        assert content.startswith(self.journal_so_far)
        self.journal_so_far = content[: content.rfind(b"\n") + 1]
        for event in map(json.loads, self.journal_so_far.splitlines()[1:]):
            if event["kind"] == "saved":
                files = sorted((self.person / event["bag"]).iterdir())
                sums = [zlib.crc32(path.read_bytes()) for path in files]
                assert self.finished.setdefault(event["bag"], sums) == sums


def flaws(bag, start_ns, end_ns):
    """By another library's reading of the bag."""
    found = ["too short"] * (end_ns - start_ns < 1e9)
    for topic, messages in read_with_rosbags(bag).items():
        if topic == "/gaze" or topic.endswith(("compressed", "joint_states")):
            stamps_ns = [ns for ns in map(stamp, messages) if start_ns <= ns <= end_ns]
            steps_ns = np.diff([start_ns, *stamps_ns, end_ns])
            found += [topic] * bool(steps_ns.max() > 0.25e9 or steps_ns.min() < -0.05e9)
    return found


@pytest.mark.parametrize("condition", SHARES)
def test_no_trial_is_lost_or_passes_for_good_and_no_arm_jumps(tmp_path, condition):
    rng = random.Random(f"{SEED}/{condition}")
    faults = [
        FAULTS[(CONDITIONS.index(condition) + n) % len(FAULTS)] for n in range(SHARES[condition])
    ]
    rng.shuffle(faults)
    with Campaign(tmp_path, condition, rng) as campaign:
        campaign.launch()
        campaign.wait_for("saved")
        for number, fault in enumerate(faults, 1):
            time.sleep(rng.uniform(0, 3))
            getattr(campaign, fault)()
            campaign.wait_for("saved" if number % 3 == 0 or number == len(faults) else "start")
            campaign.check_nothing_finished_has_changed()
        campaign.run.signal_all(signal.SIGINT)
        campaign.run.wait()
        assert "Traceback" not in campaign.run.output, campaign.run.output

        campaign.check_nothing_finished_has_changed()
        events = journal(campaign.person)
        moments_ns = {(event["bag"], event["kind"]): event["stamp_ns"] for event in events}
        saved = [event for event in events if event["kind"] == "saved"]
        passed = [event["bag"] for event in saved if "CONSIDER A REDO" not in event["text"]]
        for name in passed:
            assert not flaws(
                campaign.person / name, moments_ns[name, "start"], moments_ns[name, "end"]
            )
        assert len({event["trial"] for event in saved}) == len(saved)

    for commands, leader in campaign.arm_logs:
        assert condition == "leader_follower" or not commands
        if len(commands) > 1:
            told, led = (
                np.array([c.cmd for c in commands]),
                np.array([s.position[:6] for s in leader]),
            )
            # A stop goes back to the measured pose, which the guard keeps within 0.35 rad.
            steps_rad = np.abs(np.diff(told, axis=0)).max(axis=1)
            assert steps_rad.max() < 0.35 and (steps_rad > np.pi * 0.025 + 1e-6).sum() <= 2 * len(
                faults
            )
            # The follower sleeps up to 0.4 rad beyond its leader.
            assert (told >= led.min(axis=0) - 0.45).all() and (told <= led.max(axis=0) + 0.15).all()
    interrupted = sum(event["kind"] == "interrupted" for event in events)
    print(
        dict(Counter(faults)), {"good": len(passed), "saved": len(saved), "repeated": interrupted}
    )
