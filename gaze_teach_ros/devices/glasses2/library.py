"""`tobiiglassesctrl`'s controller, with a deadline on every call and no packet thrown away."""

import contextlib
import http.client
import json
import logging
import socket
import time
import urllib.request
from collections.abc import Callable, Sequence
from typing import Any

from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.errors import GazeTeachError

CALL_S = 3.0
_POLL_S = 0.2
_BUFFER_BYTES = 4 * 2**20
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))

OnDatagram = Callable[[bytes, int], None]  # with the monotonic time of its arrival


def library_controller() -> Any:
    try:
        from tobiiglassesctrl import TobiiGlassesController
    except ImportError:
        raise GazeTeachError(
            "Glasses 2 need a GPL library that is not installed: "
            "pip install --no-deps tobiiglassesctrl==2.4.3"
        ) from None
    return TobiiGlassesController


def connect(settings: GlassesSettings, on_data: OnDatagram) -> Any:
    """A controller that has found the glasses ready. Its calls raise GazeTeachError."""
    if not settings.address:  # the library would search every network by multicast
        raise GazeTeachError("give the glasses' address, as in --address 192.168.71.50")
    if not logging.root.handlers:  # or it turns on debug output for the whole process
        logging.root.addHandler(logging.NullHandler())
    return type("Controller", (_Repairs, library_controller()), {})(settings, on_data)


def read_datagrams(source: socket.socket, deliver: OnDatagram, wanted: Callable[[], bool]) -> None:
    source.settimeout(_POLL_S)
    while wanted():
        with contextlib.suppress(OSError):
            deliver(source.recv(2**16), time.monotonic_ns())


class _Repairs:
    """Goes before the library's class, and replaces those of its methods that hang or lose data."""

    streaming: bool

    def __init__(self, settings: GlassesSettings, on_data: OnDatagram) -> None:
        self._settings, self._on_data = settings, on_data
        self._library: Any = super()
        options = {"address": settings.address, "video_scene": True, "timeout": CALL_S}
        super().__init__(**options)

    def __del__(self) -> None:
        """The library's own fails on a controller that never connected."""

    def __set_URL__(self, _port: int, address: str) -> None:
        settings = self._settings
        self.base_url = settings.url("http", settings.api_port, "")
        try:  # the whole socket address, as a wired unit's needs its interface
            found = socket.getaddrinfo(address, settings.data_port, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError):
            raise GazeTeachError("that name is unknown: use the IP address") from None
        self._family, self.peer = found[0][0], found[0][4]

    def __mksock__(self) -> socket.socket:
        made = socket.socket(self._family, socket.SOCK_DGRAM)
        made.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        return made

    def __grab_data__(self, source: socket.socket) -> None:
        read_datagrams(source, self._on_data, lambda: self.streaming)

    def __send_keepalive_msg__(self, out: socket.socket, message: str) -> None:
        with contextlib.suppress(OSError):  # the network is down, which the driver will notice
            self._library.__send_keepalive_msg__(out, message)

    def __get_request__(self, path: str) -> Any:
        return self._request(path, None)

    def __post_request__(self, path: str, data: object = None) -> Any:
        return self._request(path, json.dumps(data).encode())

    def wait_for_status(self, path: str, key: str, values: Sequence[str], timeout: float) -> str:
        """The first of `values` that it takes, or whatever it is after `timeout` seconds."""
        deadline_s = time.monotonic() + timeout
        while True:
            answer = self._request(path, None)
            status = str(answer.get(key)) if isinstance(answer, dict) else ""
            if status in values or time.monotonic() > deadline_s:
                return status
            time.sleep(_POLL_S)

    def _request(self, path: str, body: bytes | None) -> Any:
        headers = {"Content-Type": "application/json"}
        try:
            request = urllib.request.Request(self.base_url + path, body, headers)
            with _DIRECT.open(request, timeout=CALL_S) as response:
                return json.loads(response.read() or "null")
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise GazeTeachError(f"{path}: {getattr(error, 'reason', error)}") from None
