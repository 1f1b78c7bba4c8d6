"""A Tobii Pro Glasses 2 recording unit on loopback: REST, and live data and video over UDP."""

import asyncio
import contextlib
import json
import socket
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import av
from aiohttp import web

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.loops import LoopThread
from gaze_teach_ros.sim.clock import DeviceClock
from gaze_teach_ros.sim.glasses3.sources import Source

Packet = dict[str, Any]

_DATA, _VIDEO = "live.data.unicast", "live.video.unicast"
_KEPT_ALIVE_S = 3.0
_POWER_ON_US = 484_000_000
_PTS_AT_ZERO = 2**33 - 4 * 90_000  # it wraps early in every run
_FRAMES_PER_SYNC = 16
_DATAGRAM_BYTES = 7 * 188


@dataclass
class Faults:
    """They may be changed while the unit runs."""

    video_delay_s: float = 0.0
    video_blocked: bool = False
    silent: bool = False
    storage_s: int = 7200
    calibration_ends: str = "calibrated"  # or failed; or calibrating, which never ends
    api_hangs: bool = False


class Glasses2Unit:
    """Serves until `close`. `recorded` packets, if given, are played once in place of its gaze."""

    def __init__(
        self,
        source: Source,
        api_port: int = 0,
        data_port: int = 0,
        recorded: Iterable[Packet] | None = None,
        speed: float = 1.0,
        host: str = "127.0.0.1",
    ) -> None:
        self.faults, self.clock = Faults(), DeviceClock(30, speed)
        self.error: GazeTeachError | None = None
        self._viewers: dict[str, tuple[Any, float]] = {}
        self._socket = socket.socket(
            socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM
        )
        self._socket.bind((host, data_port))
        self._socket.settimeout(0.1)
        self._loop = LoopThread()
        application = web.Application()
        application.router.add_route("*", "/api/{path:.*}", self._answer)
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
        self._loop.run(self._runner.setup())
        self._loop.run(web.TCPSite(self._runner, host, api_port).start())
        self.api_port, self.data_port = self._runner.addresses[0][1], self._socket.getsockname()[1]
        packets = self._live(source) if recorded is None else self._replayed(recorded)
        jobs = (self._listen, lambda: self._send_data(packets), lambda: self._send_video(source))
        self._threads = [threading.Thread(target=job) for job in jobs]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self.clock.stopped.set()
        for thread in self._threads:
            thread.join()
        self._loop.run(self._runner.cleanup())
        self._loop.close()
        self._socket.close()

    async def _answer(self, request: web.Request) -> web.Response:
        while self.faults.api_hangs and not self.clock.stopped.is_set():
            await asyncio.sleep(0.05)
        match request.method, request.match_info["path"].split("/"):
            case "GET", ["system", "status"]:
                storage = {"remaining_time": self.faults.storage_s}
                status = {"sys_status": "ok", "sys_battery": {"level": 80}, "sys_storage": storage}
                return web.json_response(status)
            case "GET", ["projects" | "participants"]:
                return web.json_response([])
            case "POST", ["projects" | "participants" | "calibrations" as kind]:
                return web.json_response({f"{kind[:2]}_id": "a1b2c3d"})
            case "POST", ["calibrations", _, "start"]:
                return web.json_response({"ca_state": "calibrating"})
            case "GET", ["calibrations", _, "status"]:
                return web.json_response({"ca_state": self.faults.calibration_ends})
        raise web.HTTPNotFound

    def _listen(self) -> None:
        while not self.clock.stopped.is_set():
            with contextlib.suppress(OSError):
                message, viewer = self._socket.recvfrom(1024)
                self._viewers[json.loads(message)["type"]] = (viewer, time.monotonic())

    def _send(self, stream: str, datagram: bytes) -> None:
        viewer, asked_s = self._viewers.get(stream, (None, 0.0))
        blocked = self.faults.silent or (stream == _VIDEO and self.faults.video_blocked)
        if viewer and time.monotonic() - asked_s < _KEPT_ALIVE_S and not blocked:
            self._socket.sendto(datagram, viewer)

    def _send_data(self, packets: Iterable[Packet]) -> None:
        for packet in packets:
            self._send(_DATA, json.dumps(packet).encode())

    def _live(self, source: Source) -> Iterator[Packet]:
        for number, (t_s, gaze) in enumerate(source.gaze(self.clock)):
            common = {"ts": _POWER_ON_US + round(t_s * 1e6), "gidx": number}
            for eye in ("left", "right"):
                pupil_mm = gaze.get(f"eye{eye}", {}).get("pupildiameter", 0)
                yield common | {"s": int(not pupil_mm), "pd": pupil_mm, "eye": eye}
            taken_us = round((self.clock.now_s() - t_s) * 1e6)
            yield common | {"s": int(not gaze), "l": taken_us, "gp": gaze.get("gaze2d", [0, 0])}

    def _replayed(self, packets: Iterable[Packet]) -> Iterator[Packet]:
        while _DATA not in self._viewers:
            if self.clock.stopped.wait(0.01):
                return
        shift_s = None
        for packet in packets:
            sent_s = (packet["ts"] + packet.get("l", 0)) / 1e6
            shift_s = self.clock.now_s() - sent_s if shift_s is None else shift_s
            if not self.clock.wait_until(sent_s + shift_s):
                return
            yield packet

    def write(self, data: bytes) -> None:
        """For FFmpeg, which hands over the transport stream here."""
        parts = [data[at : at + _DATAGRAM_BYTES] for at in range(0, len(data), _DATAGRAM_BYTES)]

        def send() -> None:
            for part in parts:
                self._send(_VIDEO, part)

        self._loop.call(
            lambda: asyncio.get_running_loop().call_later(self.faults.video_delay_s, send)
        )

    def _send_video(self, source: Source) -> None:
        options = {"mpegts_copyts": "1", "flush_packets": "1"}
        try:
            with av.open(self, "w", format="mpegts", options=options) as container:
                width, height = source.size_px
                stream = container.add_mux_stream("h264", rate=25, width=width, height=height)
                for number, (t_s, access_unit) in enumerate(source.video(self.clock)):
                    packet, pts = av.Packet(access_unit), _PTS_AT_ZERO + round(t_s * 90_000)
                    packet.stream, packet.time_base = stream, Fraction(1, 90_000)
                    packet.pts = packet.dts = pts
                    container.mux(packet)
                    if number % _FRAMES_PER_SYNC == 0:
                        ts_us = _POWER_ON_US + round(t_s * 1e6)
                        self._send_data([{"ts": ts_us, "s": 0, "pts": pts % 2**33, "pv": 1}])
        except GazeTeachError as error:
            self.error = error
