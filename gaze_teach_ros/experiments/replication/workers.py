"""Runs steps that depend on each other, one on each core, and remembers which are done."""

import contextlib
import json
import multiprocessing
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import asdict, dataclass
from importlib import import_module
from importlib.util import find_spec
from multiprocessing.queues import SimpleQueue
from pathlib import Path

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import write_atomically
from gaze_teach_ros.parallel import begin_worker, usable_cores

_FOLDER = "steps"


@dataclass(frozen=True)
class Step:
    name: str
    text: str  # what it does. It runs again if this changes.
    work: Callable[[], object]  # can be pickled, and can run again after a kill
    needs: tuple["Step", ...] = ()


@dataclass(frozen=True)
class Done:
    text: str
    wall_s: float
    cpu_s: float


def done(out: Path, step: Step) -> Done | None:
    try:
        found = Done(**json.loads(_record(out, step).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
    return found if found.text == step.text else None


def run_steps(
    out: Path, steps: Sequence[Step], jobs: int | None = None
) -> Iterator[tuple[Step, Done | None]]:
    """Yields each that is still to do as it starts, with None, and again as it ends.

    A free core takes the first step that is ready. Steps run in `out`.
    """
    finished = {step.name for step in steps if done(out, step)}
    waiting, cores = [s for s in steps if s.name not in finished], usable_cores()[:jobs]
    running: dict[Future[Done], Step] = {}
    (out / _FOLDER).mkdir(exist_ok=True)
    with _pool(out, cores) as pool:
        while waiting or running:
            ready = [s for s in waiting if all(each.name in finished for each in s.needs)]
            for step in ready[: len(cores) - len(running)]:
                waiting.remove(step)
                running[pool.submit(_perform, step)] = step
                yield step, None
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                step = running.pop(future)
                try:
                    result = future.result()
                except (GazeTeachError, OSError) as error:
                    raise GazeTeachError(f"{step.name}: {error}") from None
                finished.add(step.name)
                yield step, result


@contextlib.contextmanager
def _pool(out: Path, cores: Sequence[int]) -> Iterator[ProcessPoolExecutor]:
    """Workers last from step to step, since importing torch takes seconds."""
    context, others = multiprocessing.get_context("spawn"), set(multiprocessing.active_children())
    free: SimpleQueue[int] = context.SimpleQueue()
    for core in cores:
        free.put(core)
    pool = ProcessPoolExecutor(len(cores), context, _begin, (out.resolve(), free))
    try:
        yield pool
    except BaseException as error:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()  # or Ctrl-C would wait for minutes of training
        if isinstance(error, BrokenProcessPool):
            raise GazeTeachError(
                "a worker process died, perhaps for lack of memory: run again with fewer --jobs"
            ) from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _begin(out: Path, free: "SimpleQueue[int]") -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # so that results do not depend on the number of cores
    if hasattr(os, "sched_setaffinity"):  # or each command would start a process on every core
        os.sched_setaffinity(0, {free.get()})
    os.chdir(out)
    begin_worker()
    if find_spec("triton"):  # PyTorch's optimisers import it, which crashes once Mesa is loaded
        import_module("triton")


def _perform(step: Step) -> Done:
    record, began_s, used_s = _record(Path(), step), time.monotonic(), time.process_time()
    with (
        record.with_suffix(".log").open("a", buffering=1, encoding="utf-8") as log,
        contextlib.redirect_stdout(log),
        contextlib.redirect_stderr(log),
    ):
        print(step.text)
        step.work()
    result = Done(step.text, time.monotonic() - began_s, time.process_time() - used_s)
    write_atomically(record, json.dumps(asdict(result)) + "\n")
    return result


def _record(out: Path, step: Step) -> Path:
    return out / _FOLDER / f"{step.name}.json"
