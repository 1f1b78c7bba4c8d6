"""Who may reach the pages."""

import contextlib
import http.client
import socket

import pytest
from aiohttp import web

from gaze_teach_ros.bringup.pages import claim_address
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.loops import LoopThread
from gaze_teach_ros.web.address import PageAddress
from gaze_teach_ros.web.server import PageServer


@contextlib.contextmanager
def serving(token=""):
    async def answer(_):
        return web.Response(text="secret")

    server, loop = PageServer(), LoopThread()
    # The token that any other address would get, with the socket kept on loopback.
    server._address = PageAddress(server._address.host, 0, token)
    server.app.router.add_route("*", "/", answer)
    loop.run(server.start())

    def request(path="/", method="GET", **headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as client:
            client.request(method, path, headers=headers)
            response = client.getresponse()
            return response.status, response.read(), response.headers

    try:
        yield request, server.port
    finally:
        loop.run(server.close())
        loop.close()


def test_only_this_machines_own_pages_are_answered():
    with serving() as (request, port):
        for name in ("127.0.0.1", "localhost"):
            own = {"Host": f"{name}:{port}", "Origin": f"http://{name}:{port}"}
            assert request(method="POST", **own)[:2] == (200, b"secret")
        for path in ("/", "/static/base.css"):
            for host in ("rebound.example", f"rebound.example:{port}", "localhost.example", "["):
                assert request(path, Host=host)[0] in (400, 403)
            for origin in ("http://other.example", "null", f"http://127.0.0.1:{port + 1}"):
                assert request(path, "POST", Origin=origin)[0] == 403
        assert "frame-ancestors 'none'" in request()[2]["Content-Security-Policy"]


def test_a_token_is_given_once_and_then_kept_out_of_the_address():
    with serving("sesame") as (request, port):
        for path in ("/", "/?token=", "/?token=s%C3%A9same", "/static/base.css"):
            assert request(path)[0] == 401
        assert request(Cookie=f"gaze_teach_{port}=other")[0] == 401
        status, _, headers = request("/?token=sesame")
        assert (status, headers["Location"]) == (302, "/")
        assert request(Cookie=headers["Set-Cookie"].partition(";")[0])[:2] == (200, b"secret")


@pytest.mark.parametrize(
    ("host", "needs_token"),
    [("localhost", False), ("::1", False), ("0.0.0.0", True), ("::", True), ("192.0.2.7", True)],
)
def test_every_address_but_loopback_has_a_token(host, needs_token):
    address = PageAddress.of(host, 8600)
    assert (len(address.token) > 20) == needs_token
    assert address.url("/display").endswith(
        f":8600/display{f'?token={address.token}' * needs_token}"
    )


def test_two_runs_get_two_ports_and_a_taken_one_is_named():
    with contextlib.ExitStack() as held, socket.create_server(("127.0.0.1", 0)) as taken:
        first, second = (claim_address("127.0.0.1", None, held).port for _ in range(2))
        assert first != second
        with pytest.raises(GazeTeachError, match=r"already in use.*another --port"):
            claim_address("127.0.0.1", taken.getsockname()[1], held)
