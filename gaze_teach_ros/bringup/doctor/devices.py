"""Checks of the devices that we talk to ourselves."""

import asyncio
import contextlib
import socket
import threading
import time
from collections.abc import Callable

from gaze_teach_ros.devices.camera import Camera, CameraSettings
from gaze_teach_ros.devices.glasses2 import library
from gaze_teach_ros.devices.glasses3 import api
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.devices.glasses3.status import read_status, status_health
from gaze_teach_ros.devices.pedal import KEYBOARD, Pedal, PedalSettings, find_event_nodes
from gaze_teach_ros.devices.pedal_finder import await_press
from gaze_teach_ros.devices.rtsp import RtspSession
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.headset import link
from gaze_teach_ros.headset.settings import HeadsetSettings
from gaze_teach_ros.health import Health, Level

_CONNECT_S, _FRAME_S, _PRESS_S = 3.0, 5.0, 15.0


def pedal(settings: PedalSettings, prompt: Callable[[str], None] | None) -> str:
    if settings.device.lower() == KEYBOARD:
        return "the terminal's space bar"
    nodes = find_event_nodes(settings.device)
    if nodes or not prompt:
        Pedal(settings).close()
    if not prompt:
        return f"{', '.join(map(str, nodes))}; add --press to try it"
    press = await_press(nodes, _PRESS_S, lambda: prompt("Press the pedal."))
    if not nodes:
        raise GazeTeachError(
            f"{press.name} was pressed, and {settings.device} does not match it: "
            f"if that is the pedal, use --pedal {press.setting}"
        )
    if settings.key_code not in (0, press.key_code):
        raise GazeTeachError(f"it sends key {press.key_code}: set the rig's pedal.key_code to that")
    return f"{press.name} ({press.setting}) sends key {press.key_code}"


def glasses(settings: GlassesSettings) -> list[Health]:
    if not settings.address:
        raise GazeTeachError("no address: give --address, or the rig's glasses.address")
    try:
        if settings.model == "glasses2":
            library.library_controller()
            _connect(settings.address, settings.api_port).close()
            return [Health("glasses", Level.OK, "connected")]
        reports = asyncio.run(_glasses3_status(settings))
    except GazeTeachError as error:
        cure = "switch them on, join their network, check the address"
        raise GazeTeachError(f"{settings.address}: {error}: {cure}") from None
    try:
        with contextlib.closing(RtspSession(settings.stream_url)) as session:
            return [*reports, Health("stream", Level.OK, f"{session.video_codec()[0]} and gaze")]
    except GazeTeachError as error:
        return [*reports, Health("stream", Level.ERROR, f"{error}: check rtsp_port and firewall")]


def headset(settings: HeadsetSettings) -> str:
    if not settings.address:
        raise GazeTeachError("no address: give the bridge's in the rig's headset.address")
    secret = link.read_secret(settings.secret_file)
    try:
        with contextlib.closing(link.Link(_connect(settings.address, settings.port))) as bridge:
            link.introduce(bridge, secret)
    except link.RefusedLinkError:
        raise
    except (GazeTeachError, *link.BROKEN) as error:
        raise GazeTeachError(
            f"{settings.address}: {error}: start `gaze-teach vive-bridge` there, "
            f"and let port {settings.port} through its firewall"
        ) from None
    return f"the bridge at {settings.address} answers"


def camera(settings: CameraSettings) -> str:
    device, seen = Camera(settings), threading.Event()
    threading.Thread(target=device.run, args=(lambda *_: seen.set(), seen), daemon=True).start()
    deadline_s = time.monotonic() + _FRAME_S
    while not seen.wait(0.05):
        if device.problem or time.monotonic() > deadline_s:
            seen.set()
            problem = device.problem or f"{settings.public_source} sends no picture"
            raise GazeTeachError(f"{problem}: check the cable, and its source in the rig")
    return settings.public_source


async def _glasses3_status(settings: GlassesSettings) -> list[Health]:
    async with api.connect(settings.api_url) as unit:
        return status_health(await read_status(unit), settings.backup)


def _connect(address: str, port: int) -> socket.socket:
    try:
        return socket.create_connection((address, port), _CONNECT_S)
    except OSError as error:
        raise GazeTeachError(str(error.strerror or error).lower()) from None
