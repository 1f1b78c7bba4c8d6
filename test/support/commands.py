"""`gaze-teach` and other programs, as real processes."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from support.waiting import PATIENCE_S, until

GAZE_TEACH = [sys.executable, "-c", "from gaze_teach_ros.cli.main import main; main()"]


def gaze_teach(*arguments, **options):
    command = [*GAZE_TEACH, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=300, start_new_session=True, **options
    )


def one_line(result):
    """The message of a command that failed as it should."""
    assert result.returncode not in (0, None), result.stdout
    (line,) = result.stderr.splitlines()
    assert line.startswith("gaze-teach: ")
    return line


def in_ros(script, variable="GAZE_TEACH_ROS_SETUP"):
    """A command that runs `script` in a ROS installation, apart from this environment's wheels."""
    if not (setup := os.environ.get(variable)):
        pytest.skip(f"set {variable} to the setup.bash of a ROS 2 installation")
    clean = "unset LD_LIBRARY_PATH AMENT_PREFIX_PATH PYTHONPATH _ROS_WHEELS_BOOTSTRAP_COMPLETE"
    return ["bash", "-c", f"{clean}; source {shlex.quote(setup)}; {script}"]


class Running:
    """A program in a session of its own, and its output so far."""

    def __init__(self, command, **options):
        self.process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **options,
        )
        self.lines = []
        self._seen = []
        self._reader = threading.Thread(target=lambda: self.lines.extend(self.process.stdout))
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            self.signal_all(signal.SIGINT)
            self.process.wait(15)
        with contextlib.suppress(ProcessLookupError):
            self.signal_all(signal.SIGKILL)
        self.wait()

    @property
    def output(self):
        return "".join(self.lines)

    def expect(self, text):
        until(lambda: text in self.output or not self._reader.is_alive(), lambda: self.output)
        assert text in self.output, self.output

    def children(self):
        self._seen = psutil.Process(self.process.pid).children(recursive=True)
        return self._seen

    def node(self, module):
        return next(c for c in self.children() if f"gaze_teach_ros.{module}" in c.cmdline())

    def pages(self, module="nodes.console"):
        """The addresses that were printed, once they are served, which is on loopback alone."""
        ports = self.node(module).net_connections
        until(lambda: [each for each in ports("tcp") if each.status == psutil.CONN_LISTEN])
        assert {each.laddr.ip for each in ports("tcp")} == {"127.0.0.1"}
        return re.findall(r"(?:Console|display): +(\S+)", self.output)

    def domain(self):
        return int(self.node("nodes.trial").environ()["ROS_DOMAIN_ID"])

    def signal_all(self, number):
        os.killpg(self.process.pid, number)

    def wait(self, patience_s=PATIENCE_S):
        code = self.process.wait(patience_s)
        self._reader.join(patience_s)
        return code

    def survivors(self):
        """Those of the children last listed that still run."""
        alive = []
        for child in self._seen:
            with contextlib.suppress(psutil.NoSuchProcess):
                if child.status() != psutil.STATUS_ZOMBIE:
                    alive.append(child)
        return alive


def start(*arguments, **options):
    return Running([*GAZE_TEACH, *arguments], **options)
