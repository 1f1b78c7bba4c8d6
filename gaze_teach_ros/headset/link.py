"""The TCP link between relay and bridge: framed messages, after each has proved the secret."""

import contextlib
import hmac
import ipaddress
import json
import os
import queue
import secrets
import socket
import struct
import threading
from pathlib import Path
from typing import Any, NamedTuple

from gaze_teach_ros.errors import GazeTeachError

PORT = 8570
VERSION = 1
SILENCE_S = 5.0  # pings flow several times a second, so this much silence is a dead link

_LENGTHS = struct.Struct(">HI")  # of the JSON fields, and of the payload
_MAX_PAYLOAD_BYTES = 16 * 2**20
_MIN_SECRET_CHARACTERS = 16
# A message with missing or mistyped fields ends the link as a broken socket does.
BROKEN = (OSError, ValueError, KeyError, TypeError, RecursionError)


class RefusedLinkError(GazeTeachError):
    """Trying again would not help."""


class Message(NamedTuple):
    kind: str
    fields: dict[str, Any]
    payload: bytes


class Link:
    """Any thread may send, and never waits. One thread receives."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.settimeout(SILENCE_S)
        self._socket, self._reader = connection, connection.makefile("rb")
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._write, daemon=True).start()

    @property
    def backlog(self) -> int:
        """Messages that the network has not yet taken."""
        return self._outbox.qsize()

    def send(self, kind: str, payload: bytes = b"", /, **fields: Any) -> None:
        text = json.dumps([kind, fields]).encode()
        self._outbox.put(b"".join([_LENGTHS.pack(len(text), len(payload)), text, payload]))

    def receive(self, max_payload_bytes: int = _MAX_PAYLOAD_BYTES) -> Message:
        text_bytes, payload_bytes = _LENGTHS.unpack(self._read(_LENGTHS.size))
        if payload_bytes > max_payload_bytes:
            raise ConnectionError("it speaks another protocol")
        kind, fields = json.loads(self._read(text_bytes))
        return Message(kind, dict(fields), self._read(payload_bytes))

    def close(self) -> None:
        """Hang up once what is queued has gone. This also wakes the receiver."""
        self._outbox.put(None)

    def _read(self, count: int) -> bytes:
        if len(data := self._reader.read(count)) < count:
            raise ConnectionError("the other side hung up")
        return data

    def _write(self) -> None:
        with contextlib.suppress(OSError):
            while (data := self._outbox.get()) is not None:
                self._socket.sendall(data)
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._reader.close()
        self._socket.close()


def admit(link: Link, secret: bytes) -> None:
    """The bridge's half of the greeting. The secret itself never crosses the network."""
    own = secrets.token_hex(16)
    link.send("challenge", version=VERSION, nonce=own)
    answer = link.receive(0).fields
    if not hmac.compare_digest(answer["proof"], _proof(secret, "relay", own, answer["nonce"])):
        link.send("refused")
        raise RefusedLinkError("its secret is wrong")
    link.send("admitted", proof=_proof(secret, "bridge", own, answer["nonce"]))


def introduce(link: Link, secret: bytes) -> None:
    """The relay's half."""
    own, challenge = secrets.token_hex(16), link.receive(0).fields
    if challenge["version"] != VERSION:
        raise RefusedLinkError("the bridge is another version: install the same one on both PCs")
    link.send("answer", nonce=own, proof=_proof(secret, "relay", challenge["nonce"], own))
    proof = link.receive(0).fields.get("proof", "")
    if not hmac.compare_digest(proof, _proof(secret, "bridge", challenge["nonce"], own)):
        raise RefusedLinkError(
            "the bridge has a different secret: copy its --secret-file to this PC, "
            "and name the copy in the rig's headset.secret_file"
        )


def _proof(secret: bytes, *words: str) -> str:
    return hmac.new(secret, json.dumps(words).encode(), "sha256").hexdigest()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def read_secret(path: Path | None) -> bytes:
    if path is None:
        return b""
    try:
        # Notepad may add a byte-order mark and a line end.
        secret = path.expanduser().read_bytes().removeprefix(b"\xef\xbb\xbf").strip()
    except OSError as error:
        raise GazeTeachError(f"cannot read the secret in {path}: {error.strerror}") from None
    if len(secret) < _MIN_SECRET_CHARACTERS:
        raise GazeTeachError(
            f"the secret in {path} is under {_MIN_SECRET_CHARACTERS} characters: "
            "delete the bridge's file, and it makes a good one"
        )
    return secret


def create_secret(path: Path) -> None:
    """Readable by its owner alone."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(secrets.token_hex(16) + "\n")
