import asyncio
import contextlib
import threading

from gaze_teach_ros.loops import LoopThread


def test_closing_ends_a_task_that_swallows_a_cancellation():
    started = threading.Event()

    async def stubborn():
        started.set()
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        await asyncio.Event().wait()

    loop = LoopThread()
    work = loop.start(stubborn())
    assert started.wait(30)
    loop.close()
    assert work.cancelled()
