"""A live RTSP server (RFC 2326) with RTP interleaved on TCP, for emulated devices."""

import asyncio
import contextlib
import math
import re
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from gaze_teach_ros.sim.rtp import CLOCK_HZ, RtpSender

_MAX_BACKLOG_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Track:
    name: str
    media: str
    payload_type: int
    encoding: str


@dataclass(frozen=True)
class Timing:
    first_report_s: float = 0.0  # after a track's first packet
    report_period_s: float = 1.0
    wrap_at_s: float = 20_000.0  # when every track's 32-bit RTP time wraps, give or take a second
    session_timeout_s: float = 60.0


@dataclass
class _Outlet:
    channel: int
    sender: RtpSender
    next_report_s: float = math.nan


@dataclass(eq=False)
class _Session:
    writer: asyncio.StreamWriter
    outlets: dict[str, _Outlet] = field(default_factory=dict)
    playing: bool = False

    def write(self, channel: int, packet: bytes) -> None:
        self.writer.write(struct.pack(">cBH", b"$", channel, len(packet)) + packet)


class RtspServer:
    """Use it from the event loop's thread. `unix_ns` turns the sender's time into its wall time."""

    def __init__(
        self,
        tracks: Callable[[], Sequence[Track]],
        unix_ns: Callable[[float], int],
        timing: Timing,
        on_play: Callable[[], None],
    ) -> None:
        self.sessions: set[_Session] = set()
        self.played_urls: list[str] = []
        self._tracks, self._unix_ns, self._timing, self._on_play = tracks, unix_ns, timing, on_play

    def send(self, track: str, t_s: float, payloads: Sequence[bytes], lost: bool = False) -> None:
        for session in self.sessions:
            outlet = session.outlets.get(track)
            if not session.playing or outlet is None or session.writer.is_closing():
                continue
            if math.isnan(outlet.next_report_s):
                outlet.next_report_s = t_s + self._timing.first_report_s
            if t_s >= outlet.next_report_s:
                outlet.next_report_s = t_s + self._timing.report_period_s
                report = outlet.sender.sender_report(t_s, self._unix_ns(t_s))
                session.write(outlet.channel + 1, report)
            for number, payload in enumerate(payloads, 1):
                packet = outlet.sender.packet(t_s, payload, last=number == len(payloads))
                if not lost:
                    session.write(outlet.channel, packet)
            if session.writer.transport.get_write_buffer_size() > _MAX_BACKLOG_BYTES:
                session.writer.transport.abort()

    def hang_up(self) -> None:
        for session in self.sessions:
            session.writer.close()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        session = _Session(writer)
        self.sessions.add(session)
        try:
            with contextlib.suppress(EOFError, OSError, asyncio.TimeoutError):
                while True:
                    request = _read_request(reader)
                    text = await asyncio.wait_for(request, self._timing.session_timeout_s)
                    writer.write(self._answer(session, text).encode())
        finally:
            self.sessions.discard(session)
            writer.close()

    def _answer(self, session: _Session, request: str) -> str:
        method, url = request.split()[:2]
        headers = {k.lower(): v for k, v in re.findall(r"\n([\w-]+): *([^\r]*)", request)}
        status, body = "200 OK", ""
        reply = {"CSeq": headers.get("cseq", "0")}
        if method == "OPTIONS":
            reply["Public"] = "OPTIONS, DESCRIBE, SETUP, PLAY, GET_PARAMETER, TEARDOWN"
        elif method == "DESCRIBE":
            reply |= {"Content-Type": "application/sdp", "Content-Base": f"{url}/"}
            body = _sdp(self._tracks())
        elif method == "SETUP":
            if channels := re.search(r"interleaved=(\d+)-\d+", headers.get("transport", "")):
                self._set_up(session, url.rpartition("/")[2], int(channels[1]))
                reply["Transport"] = f"RTP/AVP/TCP;unicast;{channels[0]}"
                reply["Session"] = f"1;timeout={self._timing.session_timeout_s:.0f}"
            else:
                status = "461 Unsupported Transport"
        elif method in ("PLAY", "TEARDOWN"):
            session.playing = method == "PLAY"
            if session.playing:
                self.played_urls.append(url)
                self._on_play()
        reply["Content-Length"] = str(len(body))
        lines = [f"RTSP/1.0 {status}", *(f"{name}: {value}" for name, value in reply.items())]
        return "\r\n".join([*lines, "", body])

    def _set_up(self, session: _Session, name: str, channel: int) -> None:
        track = next(track for track in self._tracks() if track.name == name)
        # Tracks have unrelated RTP origins, so only sender reports can align them.
        origin_ticks = -round(self._timing.wrap_at_s * CLOCK_HZ) + 7001 * channel
        session.outlets[name] = _Outlet(channel, RtpSender(track.payload_type, origin_ticks))


async def _read_request(reader: asyncio.StreamReader) -> str:
    while (first := await reader.readexactly(1)) == b"$":  # a receiver report
        _, length = struct.unpack(">BH", await reader.readexactly(3))
        await reader.readexactly(length)
    return (first + await reader.readuntil(b"\r\n\r\n")).decode()


def _sdp(tracks: Sequence[Track]) -> str:
    lines = ["v=0", "o=- 1 1 IN IP4 127.0.0.1", "s=live", "c=IN IP4 0.0.0.0", "t=0 0"]
    for track in tracks:
        lines += [
            f"m={track.media} 0 RTP/AVP {track.payload_type}",
            f"a=rtpmap:{track.payload_type} {track.encoding}/{CLOCK_HZ}",
            f"a=control:{track.name}",
        ]
        if track.encoding == "H264":
            lines.append(f"a=fmtp:{track.payload_type} packetization-mode=1")
    return "\r\n".join([*lines, ""])
