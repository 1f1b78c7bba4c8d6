"""Where a sitting's pages are served. It stays the same from block to block, and so do the tabs."""

import contextlib
import socket

from gaze_teach_ros.bringup.domain import try_to_claim
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.web.address import PageAddress

_USUAL_PORTS = range(8600, 8700)


def claim_address(listen: str, port: int | None, held: contextlib.ExitStack) -> PageAddress:
    """With no `port`, the first of the usual ones that is free."""
    for candidate in _USUAL_PORTS if port is None else [port]:
        address = PageAddress.of(listen, candidate)
        family = socket.AF_INET6 if address.host.version == 6 else socket.AF_INET
        try:
            with socket.create_server((str(address.host), candidate), family=family) as trial:
                free_port = trial.getsockname()[1]
        except OSError as error:
            problem = address.refusal(error)
            continue
        # Nothing listens between two blocks, and another run must not take the port then.
        if try_to_claim(held, f"port{free_port}"):
            return PageAddress.of(listen, free_port)
        problem = GazeTeachError(f"another run is using port {free_port}: choose another --port")
    raise problem
