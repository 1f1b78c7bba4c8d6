"""The Glasses 2's scene video: H.264 in an MPEG transport stream, a datagram at a time."""

import contextlib
import queue
import threading
from collections.abc import Iterator

import av

from gaze_teach_ros.video import live_decoder

_OPTIONS = {"probesize": "32768", "analyzeduration": "1"}
_MAX_DATAGRAMS = 20_000  # half a minute


class TransportStream:
    """One thread adds, and another iterates over `frames` until `ended` is set."""

    def __init__(self, ended: threading.Event) -> None:
        self._ended = ended
        self._datagrams: queue.Queue[bytes] = queue.Queue(_MAX_DATAGRAMS)
        self._unread = b""

    def add(self, datagram: bytes, _arrived_ns: int) -> None:
        with contextlib.suppress(queue.Full):
            self._datagrams.put_nowait(datagram)

    def read(self, count: int) -> bytes:
        """For FFmpeg, which takes no bytes to mean the end."""
        while not (self._unread or self._ended.is_set()):
            with contextlib.suppress(queue.Empty):
                self._unread = self._datagrams.get(timeout=0.1)
        data, self._unread = self._unread[:count], self._unread[count:]
        return data

    def frames(self) -> Iterator[av.VideoFrame]:
        while not self._ended.is_set():
            decoder = live_decoder("h264")
            with (
                contextlib.suppress(av.FFmpegError),
                av.open(self, "r", format="mpegts", options=dict(_OPTIONS)) as container,
            ):
                for packet in container.demux(container.streams.video[:1]):
                    # Frames before the first key frame, or after a lost one, may not decode.
                    with contextlib.suppress(av.FFmpegError):
                        if packet.pts is not None and packet.stream.type == "video":
                            yield from decoder.decode(packet)
