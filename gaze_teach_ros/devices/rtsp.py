"""Reads a live RTSP source, with each packet timed by the sender's own reports."""

import statistics
import struct
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import av

from gaze_teach_ros.errors import GazeTeachError

_OPTIONS = {
    "rtsp_transport": "tcp",
    "allowed_media_types": "video+data",
    # FFmpeg's parser can hang a packet's time on its neighbour, and probing delays the start.
    "fflags": "+noparse+nofillin",
    "probesize": "32",
    "analyzeduration": "1",
}
_TIMEOUTS_S = (3.0, 1.5)  # to open; to read, which FFmpeg doubles
_MAX_UNTIMED_NS = 15 * 10**9
_START_CODES = (b"\0\0\0\1", b"\0\0\1", b"\xff\xd8")  # H.264 or H.265; JPEG


@dataclass(frozen=True)
class Packet:
    """One video frame, still encoded, or one message of a data track."""

    track: int
    payload: bytes
    device_ns: int
    arrived_ns: int  # monotonic
    timed: bool = True  # if not, `device_ns` has an unknown origin


class RtspSession:
    """The first video track and every data track. Raises GazeTeachError, saying why."""

    def __init__(self, url: str) -> None:
        try:
            self._container = av.open(url, options=dict(_OPTIONS), timeout=_TIMEOUTS_S)
        except av.FFmpegError as error:
            raise GazeTeachError(_reason(error)) from None
        streams = self._container.streams
        self._streams = [*streams.video[:1], *streams.data]
        self.video_track = streams.video[0].index if streams.video else None
        self.data_tracks = [stream.index for stream in streams.data]

    def close(self) -> None:
        self._container.close()

    def video_codec(self) -> tuple[str, bytes | None]:
        """Its name, and its parameter sets if the description had them."""
        if self.video_track is None:
            raise GazeTeachError("it has no video")
        codec = self._container.streams.video[0].codec_context
        return codec.name, codec.extradata

    def packets(self) -> Iterator[Packet]:
        """Packets from before a track's first sender report are held, then dated back from it."""
        waiting: defaultdict[int, list[Packet]] = defaultdict(list)
        for packet in self.arrivals():
            held = waiting[packet.track]
            held.append(packet)
            if packet.timed and len(held) != 2:  # one of each kind shows no step yet
                yield from _dated_back(held)
                held.clear()
            elif packet.arrived_ns - held[0].arrived_ns > _MAX_UNTIMED_NS:
                if packet.track in (self.video_track, *self.data_tracks[:1]):
                    raise GazeTeachError("it sends no RTCP sender reports, so it cannot be timed")
                held.clear()

    def arrivals(self) -> Iterator[Packet]:
        """Packets at once, timed or not."""
        first: Packet | None = None
        frame_pts: int | None = None
        fragments: list[bytes] = []
        try:
            for raw in self._container.demux(self._streams):
                if raw.pts is None and not raw.size:  # the end; an empty packet has a time
                    break
                if raw.stream.index != self.video_track:
                    yield _packet(raw)
                    continue
                # A frame ends where the next begins. A first report can move pts in mid-frame.
                payload = bytes(raw)
                if first is None or (raw.pts != frame_pts and payload.startswith(_START_CODES)):
                    if first:
                        yield replace(first, payload=b"".join(fragments))
                    first, fragments = _packet(raw), []
                frame_pts = raw.pts
                fragments.append(payload)
        except av.FFmpegError as error:
            raise GazeTeachError(_reason(error)) from None
        if first:
            yield replace(first, payload=b"".join(fragments))
        raise GazeTeachError("the sender closed it")


def _packet(raw: "av.Packet[Any]") -> Packet:
    reported = [bytes(side) for side in raw.iter_sidedata() if side.data_type == "prft"]
    if reported:
        device_ns = struct.unpack_from("<q", reported[0])[0] * 1000
    else:
        device_ns = int((raw.pts or 0) * raw.time_base * 10**9)
    return Packet(raw.stream.index, bytes(raw), device_ns, time.monotonic_ns(), bool(reported))


def _dated_back(held: list[Packet]) -> list[Packet]:
    early = [packet for packet in held if not packet.timed]
    if not early:
        return held
    steps_ns = [b.device_ns - a.device_ns for a, b in pairwise(held) if a.timed == b.timed]
    shift_ns = held[len(early)].device_ns - statistics.median_low(steps_ns) - early[-1].device_ns
    dated = [replace(packet, device_ns=packet.device_ns + shift_ns, timed=True) for packet in early]
    return dated + held[len(early) :]


def _reason(error: av.FFmpegError) -> str:
    return "it fell silent" if isinstance(error, av.error.ExitError) else str(error.strerror)
