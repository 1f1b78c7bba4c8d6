"""A server for pages that show people's video and move arms, so it trusts as little as it can."""

import hmac
import socket
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from aiohttp import web

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.web.address import PageAddress

STATIC = Path(__file__).with_name("static")
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'; form-action 'self'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def page(name: str) -> Handler:
    async def serve(_: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / name)

    return serve


class PageServer:
    """Add routes to `app`, then `start`. A handler's GazeTeachError becomes a 400 with its text.

    Off loopback it asks for a token, once in the address and then as a cookie.
    """

    def __init__(self, host: str = "127.0.0.1", port: int = 0, token: str = "") -> None:
        self._address = PageAddress.of(host, port, token)
        self.app = web.Application(middlewares=[self._guard], client_max_size=2**20)
        self.app.router.add_static("/static", STATIC)
        self.app.on_response_prepare.append(_add_headers)
        self._runner = web.AppRunner(self.app, access_log=None, shutdown_timeout=0.2)

    @property
    def port(self) -> int:
        return self._address.port

    def url(self, path: str = "/") -> str:
        return self._address.url(path)

    async def start(self) -> None:
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, str(self._address.host), self.port).start()
        except OSError as error:
            raise self._address.refusal(error) from None
        self._address = replace(self._address, port=self._runner.addresses[0][1])

    async def close(self) -> None:
        await self._runner.cleanup()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._is_own_host(request):
            raise web.HTTPForbidden(text="That host name is not this machine's.")
        if request.headers.get("Origin", f"http://{request.host}") != f"http://{request.host}":
            raise web.HTTPForbidden(text="Other sites may not use these pages.")
        if self._address.token:
            self._require_token(request)
        try:
            return await handler(request)
        except GazeTeachError as error:
            raise web.HTTPBadRequest(text=str(error)) from None

    def _is_own_host(self, request: web.Request) -> bool:
        """Any other name could be one that an outsider has pointed at this machine."""
        try:
            name = (request.url.host or "").lower()
        except ValueError:
            return False
        own = socket.gethostname().lower()
        names = {*_LOOPBACK_NAMES, request.get_extra_info("sockname", [""])[0]}
        return name in names or (bool(self._address.token) and name in (own, f"{own}.local"))

    def _require_token(self, request: web.Request) -> None:
        cookie = f"gaze_teach_{self.port}"
        given = request.query.get("token") or request.cookies.get(cookie, "")
        if not hmac.compare_digest(given.encode(errors="replace"), self._address.token.encode()):
            raise web.HTTPUnauthorized(
                text="Open the whole address that was printed, token and all."
            )
        if "token" in request.query:
            onward = web.HTTPFound("/" + request.path.lstrip("/\\"))
            onward.set_cookie(cookie, self._address.token, httponly=True, samesite="Lax")
            raise onward


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
