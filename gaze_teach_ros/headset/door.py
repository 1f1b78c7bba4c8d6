"""The bridge's listening port. It lets in one relay at a time."""

import contextlib
import socket
import threading
from collections.abc import Callable

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.headset.link import BROKEN, Link, Message, RefusedLinkError, admit, is_loopback

_MAX_CALLERS = 8


class Door:
    """Binds at once, so that a bad address shows before the headset is touched."""

    def __init__(self, host: str, port: int, secret: bytes, log: Callable[[str], None]) -> None:
        if not (secret or is_loopback(host)):
            raise GazeTeachError(
                f"listening on {host} would let the whole network see and steer the headset: "
                "add --secret-file secret.txt, which is made if it is missing"
            )
        self.link: Link | None = None
        self._secret, self._log = secret, log
        self._occupied, self._closed = threading.Lock(), threading.Event()
        self._callers = threading.Semaphore(_MAX_CALLERS)
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self._listener = socket.create_server((host, port), family=family)
        except OSError as error:
            raise GazeTeachError(
                f"cannot listen on {host}, port {port} ({error.strerror}): "
                "give --listen an address of this PC, or another --port"
            ) from None
        self._listener.settimeout(0.2)
        self.port: int = self._listener.getsockname()[1]

    def open(self, on_message: Callable[[Link, Message], None]) -> None:
        threading.Thread(target=self._accept, args=(on_message,), daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        with contextlib.suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        if link := self.link:
            link.close()

    def _accept(self, on_message: Callable[[Link, Message], None]) -> None:
        while not self._closed.is_set():
            with contextlib.suppress(OSError):
                connection, (peer, *_) = self._listener.accept()
                if self._callers.acquire(blocking=False):
                    arguments = (Link(connection), peer, on_message)
                    threading.Thread(target=self._serve, args=arguments, daemon=True).start()
                else:
                    connection.close()

    def _serve(self, link: Link, peer: str, on_message: Callable[[Link, Message], None]) -> None:
        try:
            admit(link, self._secret)
            if not self._occupied.acquire(blocking=False):
                link.send("busy")
                raise RefusedLinkError("another run is using the headset")
            try:
                self.link = link
                self._log(f"Connected to {peer}.")
                while not self._closed.is_set():
                    on_message(link, link.receive())
            finally:
                self.link = None
                self._occupied.release()
        except RefusedLinkError as error:
            self._log(f"Refused {peer}: {error}.")
        except BROKEN as error:
            self._log(f"Lost {peer}: {error}.")
        finally:
            link.close()
            self._callers.release()
