"""A Tobii Pro Glasses 3 recording unit on loopback."""

import asyncio
import json
import random
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from aiohttp import web

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.loops import LoopThread
from gaze_teach_ros.sim.clock import DeviceClock
from gaze_teach_ros.sim.glasses3.api import ControlApi
from gaze_teach_ros.sim.glasses3.faults import Faults
from gaze_teach_ros.sim.glasses3.sources import Source
from gaze_teach_ros.sim.rtp import h264_payloads
from gaze_teach_ros.sim.rtsp import RtspServer, Track

HOST = "127.0.0.1"
_TRACKS = (
    Track("scene", "video", 96, "H264"),
    Track("audio", "audio", 97, "MPA"),
    Track("eyes", "video", 98, "H264"),
    Track("gaze", "application", 99, "X-GAZE"),
    Track("sync", "application", 100, "X-SYNC"),
    Track("imu", "application", 101, "X-IMU"),
    Track("events", "application", 102, "X-EVENTS"),
)
_IMU = json.dumps({"accelerometer": [0.1, 9.7, -0.1], "gyroscope": [1.0, 2.1, -0.7]}).encode()

Item = TypeVar("Item")


class Glasses3Unit:
    """Serves from construction until `close`. A port of 0 takes any free one."""

    def __init__(
        self,
        source: Source,
        faults: Faults | None = None,
        card: Path | None = None,
        api_port: int = 0,
        rtsp_port: int = 0,
        speed: float = 1.0,
    ) -> None:
        self.faults = faults or Faults()
        self.clock = DeviceClock(self.faults.drift_ppm, speed)
        self.api = ControlApi(self.clock, self.faults, card, source.size_px)
        self.rtsp = RtspServer(
            self._tracks,
            self.clock.unix_ns,
            self.faults.timing,
            on_play=lambda: source.viewer_arrived(self.clock.now_s()),
        )
        self.api_port, self.rtsp_port = api_port, rtsp_port
        self.error: GazeTeachError | None = None
        self._random = random.Random(0)
        self._loop = LoopThread()
        self._runner = web.AppRunner(self.api.application(), access_log=None, shutdown_timeout=0.1)
        self._loop.run(self._runner.setup())
        self.reconnect()
        self._pumps = [
            threading.Thread(target=self._pump, args=(source.gaze(self.clock), self._on_gaze)),
            threading.Thread(target=self._pump, args=(source.video(self.clock), self._on_frame)),
        ]
        for pump in self._pumps:
            pump.start()

    def disconnect(self) -> None:
        """Drop off the network. The SD card goes on recording."""
        self._loop.run(self._stop_listening())

    def reconnect(self) -> None:
        self._loop.run(self._listen())

    def end_stream(self) -> None:
        self._loop.call(self.rtsp.hang_up)

    def close(self) -> None:
        self.clock.stopped.set()
        for pump in self._pumps:
            pump.join()
        self.disconnect()
        self._loop.call(self.api.stop_recording)
        self._loop.run(self._runner.cleanup())
        self._loop.close()

    async def _listen(self) -> None:
        self._rtsp_server = await asyncio.start_server(self.rtsp.serve, HOST, self.rtsp_port)
        await web.TCPSite(self._runner, HOST, self.api_port).start()
        self.rtsp_port = self._rtsp_server.sockets[0].getsockname()[1]
        self.api_port = self._runner.addresses[0][1]

    async def _stop_listening(self) -> None:
        self._rtsp_server.close()
        self.rtsp.hang_up()
        for site in self._runner.sites:
            await site.stop()
        for socket in list(self.api.sockets):
            await socket.close()

    def _tracks(self) -> list[Track]:
        muted = self.api.properties["/settings.mute-audio"]
        return [track for track in _TRACKS if not (muted and track.media == "audio")]

    def _pump(
        self, items: Iterator[tuple[float, Item]], send: Callable[[float, Item], None]
    ) -> None:
        try:
            for t_s, item in items:
                self._loop.call(send, t_s, item)
        except GazeTeachError as error:
            self.error = error

    def _on_gaze(self, t_s: float, gaze: dict[str, Any]) -> None:
        self.api.saw_gaze(t_s, gaze)
        payload = b"" if self.faults.empty_when_lost and not gaze else json.dumps(gaze).encode()
        self.rtsp.send("gaze", t_s, [payload], self._random.random() < self.faults.gaze_loss)
        self.rtsp.send("imu", t_s, [_IMU])

    def _on_frame(self, t_s: float, access_unit: bytes) -> None:
        if self.api.recorder:
            self.api.recorder.add_frame(t_s, access_unit)
        lost = self._random.random() < self.faults.video_loss
        asyncio.get_running_loop().call_later(
            self.faults.video_delay_s,
            self.rtsp.send,
            "scene",
            t_s,
            h264_payloads(access_unit),
            lost,
        )
