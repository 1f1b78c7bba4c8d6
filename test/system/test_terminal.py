"""An operator at a real terminal, with the space bar for a pedal, on emulated glasses."""

import contextlib
import os
import pty
import subprocess
import termios
import threading

from gaze_teach_ros.sim.glasses3.pattern import PatternSource
from gaze_teach_ros.sim.glasses3.unit import Glasses3Unit
from support.bags import journal
from support.commands import GAZE_TEACH
from support.waiting import until


def test_a_trial_by_keys_alone(tmp_path, own_domain):
    master, slave = pty.openpty()
    mode, screen = termios.tcgetattr(slave), bytearray()

    def read():
        with contextlib.suppress(OSError):
            while chunk := os.read(master, 4096):
                screen.extend(chunk)

    def press(keys, shows):
        """Type until it takes effect, as a person does while things are starting."""
        screen.clear()
        for _ in range(40):
            os.write(master, keys.encode())
            with contextlib.suppress(AssertionError):
                return until(lambda: shows.encode() in screen, patience_s=2)
        raise AssertionError(screen[-3000:].decode(errors="replace"))

    threading.Thread(target=read, daemon=True).start()
    with contextlib.closing(Glasses3Unit(PatternSource())) as unit:
        ports = f"api_port: {unit.api_port}, rtsp_port: {unit.rtsp_port}"
        (tmp_path / "rig.yaml").write_text(f"glasses: {{address: 127.0.0.1, {ports}}}")
        options = [
            "--participant",
            "P01",
            "--pedal",
            "keyboard",
            "--rig",
            "rig.yaml",
            "--trials",
            "1",
        ]
        run = subprocess.Popen(
            ["setsid", "--ctty", *GAZE_TEACH, "run", "wearable", *options],
            **dict.fromkeys(("stdin", "stdout", "stderr"), slave),
            cwd=tmp_path,
            env=os.environ | {"TERM": "xterm"},
        )
        try:
            until(lambda: b"calibration card" in screen)
            press("c", "five markers")
            press("v", "red dot number 1")
            press("n", "Practise for as long")
            press("n", "y passed")
            press("y", "Step on the pedal")
            press(" ", "Pink fork -> Green cup")
            press(" ", "measuring")
            press("g", "grasp")
            assert b"Pink fork" not in screen
            press("e", "n finish")
            press("oslow [start]\n", "note: slow [start]")
            press("n", "Bags:")
            assert run.wait(30) == 0
        finally:
            run.kill()
    assert termios.tcgetattr(slave) == mode
    kinds = [event["kind"] for event in journal(tmp_path / "bags/embodiment/P01")]
    assert kinds[-6:] == ["start", "grasp", "end", "saved", "note", "paused"]
