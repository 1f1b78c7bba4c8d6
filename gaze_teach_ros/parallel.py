"""Batch work, one process a core."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

import cv2

from gaze_teach_ros.errors import GazeTeachError

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_WORKERS = 16  # Each holds a trial's video.


def on_all_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Results in the order of `items`. `work` must be a module's own function."""
    workers = min(len(items), len(usable_cores()), _MAX_WORKERS)
    if workers < 2:
        yield from map(work, items)
        return
    # A forked child would inherit OpenCV's and OpenGL's threads in mid-step.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), begin_worker)
    try:
        yield from pool.map(work, items)
    except BrokenProcessPool:
        raise GazeTeachError(
            "a worker process died, perhaps for lack of memory: close other programs and try again"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def usable_cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def begin_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C, finish the item in hand.
    cv2.setNumThreads(1)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
