"""Starts a graph's processes, watches them and stops them, where there is no `ros2 launch`."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Iterator

from gaze_teach_ros.bringup.graph import Graph
from gaze_teach_ros.errors import EXPLAINED_EXIT_CODE, GazeTeachError

_GRACE_S = 10.0
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class ExplainedError(Exception):
    """A node has failed, and has said why."""


def run_graph(graph: Graph) -> None:
    """Returns when the work is done. Raises KeyboardInterrupt if a signal stopped it."""
    children: list[subprocess.Popen[bytes]] = []
    with _noting_signals() as signals:
        try:
            for process in graph.processes:
                command = process.command()
                children.append(
                    subprocess.Popen(command, env=graph.environment, stdin=subprocess.DEVNULL)
                )
            while not signals and all(child.poll() is None for child in children):
                time.sleep(0.1)
            ended = [(p, c.returncode) for p, c in zip(graph.processes, children, strict=True)]
        finally:
            _stop(children)
    if signals:
        raise KeyboardInterrupt
    for process, code in ended:
        if code == EXPLAINED_EXIT_CODE:
            raise ExplainedError
        if code is not None and not (code == 0 and process.ends_graph):
            how = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"ended ({code})"
            raise GazeTeachError(
                f"the {process.part} node {how}. Finished trials are safe: "
                "run the same command to resume"
            )


@contextlib.contextmanager
def _noting_signals() -> Iterator[list[int]]:
    signals: list[int] = []
    before = {n: signal.signal(n, lambda number, _: signals.append(number)) for n in _STOP_SIGNALS}
    try:
        yield signals
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _stop(children: list[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    deadline_s = time.monotonic() + _GRACE_S
    for child in children:
        try:
            child.wait(max(deadline_s - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            os.kill(child.pid, signal.SIGKILL)
            child.wait()
