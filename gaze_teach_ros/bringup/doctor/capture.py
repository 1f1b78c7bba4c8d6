"""What real devices send, unparsed, so that it can be compared with what our emulators do."""

import asyncio
import base64
import contextlib
import json
import os
import select
import time
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path

from gaze_teach_ros.devices.glasses3 import api
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.devices.glasses3.status import read_status
from gaze_teach_ros.devices.pedal import PedalSettings, find_event_nodes
from gaze_teach_ros.devices.rtsp import RtspSession
from gaze_teach_ros.errors import GazeTeachError

CAPTURE_S = 5.0
Note = Callable[[str, bytes], None]  # who sent it, and what


@contextlib.contextmanager
def capture_file(path: Path) -> Iterator[Note]:
    """One JSON line for each piece, with its time of arrival."""
    with path.open("x", encoding="ascii") as file:

        def note(sender: str, data: bytes) -> None:
            piece = {
                "ns": time.time_ns(),
                "from": sender,
                "base64": base64.b64encode(data).decode(),
            }
            print(json.dumps(piece), file=file)

        yield note


def glasses(settings: GlassesSettings, folder: Path) -> str:
    if settings.model != "glasses3":
        raise GazeTeachError("only a Glasses 3 can be captured: use tcpdump for this model")
    asyncio.run(_glasses3(settings, folder))
    return f"{folder / 'glasses3-api.jsonl'}, and -rtsp.jsonl, which holds the scene video"


def pedal(settings: PedalSettings, folder: Path, prompt: Callable[[str], None]) -> str:
    with contextlib.ExitStack() as held:
        note, opened = held.enter_context(capture_file(folder / "pedal.jsonl")), {}
        for path in find_event_nodes(settings.device):
            opened[descriptor := os.open(path, os.O_RDONLY | os.O_NONBLOCK)] = path
            held.callback(os.close, descriptor)
        prompt(f"For {CAPTURE_S:g} s, tap the pedal and hold it down.")
        end_s = time.monotonic() + CAPTURE_S
        while opened and (left_s := end_s - time.monotonic()) > 0:
            for descriptor in select.select(list(opened), [], [], left_s)[0]:
                if data := os.read(descriptor, 4096):
                    note(str(opened[descriptor]), data)
                else:
                    del opened[descriptor]
    return str(folder / "pedal.jsonl")


async def _glasses3(settings: GlassesSettings, folder: Path) -> None:
    async with (
        _tap(settings.address, settings.api_port, folder / "glasses3-api.jsonl") as api_port,
        _tap(settings.address, settings.rtsp_port, folder / "glasses3-rtsp.jsonl") as rtsp_port,
    ):
        ports = {"address": "127.0.0.1", "api_port": api_port, "rtsp_port": rtsp_port}
        tapped = settings.model_copy(update=ports)
        async with api.connect(tapped.api_url) as unit:
            await read_status(unit)
        await asyncio.to_thread(_play, tapped.stream_url)


def _play(url: str) -> None:
    end_s = time.monotonic() + CAPTURE_S
    with contextlib.closing(RtspSession(url)) as session:
        for _ in session.arrivals():
            if time.monotonic() > end_s:
                return


@contextlib.asynccontextmanager
async def _tap(address: str, port: int, path: Path) -> AsyncIterator[int]:
    """A port on loopback that passes one connection on to the device, and notes both ways."""

    async def pass_on(
        sender: str, source: asyncio.StreamReader, sink: asyncio.StreamWriter
    ) -> None:
        with contextlib.closing(sink), contextlib.suppress(OSError, ValueError):
            while data := await source.read(2**16):
                note(sender, data)
                sink.write(data)

    async def connected(from_host: asyncio.StreamReader, to_host: asyncio.StreamWriter) -> None:
        server.close()
        with contextlib.closing(to_host), contextlib.suppress(OSError, asyncio.CancelledError):
            from_device, to_device = await asyncio.open_connection(address, port)
            await asyncio.gather(
                pass_on("host", from_host, to_device), pass_on("device", from_device, to_host)
            )

    with capture_file(path) as note:
        server = await asyncio.start_server(connected, "127.0.0.1", 0)
        with contextlib.closing(server):
            yield server.sockets[0].getsockname()[1]
