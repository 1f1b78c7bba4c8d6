"""Where pages are served, and the token that they need anywhere but on loopback."""

import errno
import ipaddress
import os
import secrets
import socket
from dataclasses import dataclass, field

from gaze_teach_ros.errors import GazeTeachError

TOKEN_VARIABLE = "GAZE_TEACH_PAGE_TOKEN"  # a command line would show it to every user


@dataclass(frozen=True)
class PageAddress:
    host: ipaddress.IPv4Address | ipaddress.IPv6Address
    port: int
    token: str = field(repr=False)

    @classmethod
    def of(cls, host: str, port: int, token: str = "") -> "PageAddress":
        try:
            address = ipaddress.ip_address("127.0.0.1" if host.lower() == "localhost" else host)
        except ValueError:
            raise GazeTeachError(f"{host!r} is no IP address: try 127.0.0.1 or 0.0.0.0") from None
        return cls(address, port, "" if address.is_loopback else token or secrets.token_urlsafe(16))

    def url(self, path: str = "/") -> str:
        host = socket.gethostname() if self.host.is_unspecified else str(self.host)
        query = f"?token={self.token}" if self.token else ""
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}{path}{query}"

    def refusal(self, error: OSError) -> GazeTeachError:
        cause = os.strerror(error.errno or 0)
        cure = "give one of this machine's addresses"
        if error.errno != errno.EADDRNOTAVAIL:
            cure = "choose another --port"
        return GazeTeachError(f"cannot listen on {self.host}, port {self.port} ({cause}): {cure}")
