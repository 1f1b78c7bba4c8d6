"""The Glasses 3's live stream, as gaze samples and scene frames in host time."""

import contextlib
import json
import queue
import threading
import time
from collections import deque
from collections.abc import Callable

import av

from gaze_teach_ros.devices.glasses3.gaze_objects import SCENE_SIZE_PX, GazeObject, to_sample
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.devices.glasses3.timebase import Timebase
from gaze_teach_ros.devices.rtsp import Packet, RtspSession
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.clock import Stamper
from gaze_teach_ros.gaze.samples import GazeSample, SceneFrame
from gaze_teach_ros.video import JpegEncoder, live_decoder

_RETRY_S = 0.25
_SETTLE_NS = 2500 * 10**6  # how long the first samples may wait for the image size and the clock
_GAZE_KEYS = {"gaze2d", "gaze3d", "eyeleft", "eyeright"}


class LiveStream:
    """Run `receive` and `decode` on a thread each, so that video never holds up gaze."""

    def __init__(
        self,
        settings: GlassesSettings,
        timebase: Timebase,
        on_gaze: Callable[[GazeSample], None],
        on_frame: Callable[[SceneFrame], None],
    ) -> None:
        self.problem = ""
        self.has_connected = False
        self.stop = threading.Event()
        self._url = settings.stream_url
        self._timebase, self._on_gaze, self._on_frame = timebase, on_gaze, on_frame
        self._jpeg = JpegEncoder(settings.jpeg_quality)
        self._encoded: queue.Queue[Packet | None] = queue.Queue(maxsize=1000)
        self._waiting: deque[tuple[Packet, GazeObject]] = deque()
        self._size_px: tuple[int, int] | None = None
        self._settled_ns = 0
        self._gaze_stamps, self._frame_stamps = Stamper(), Stamper()

    def receive(self) -> None:
        while not self.stop.is_set():
            try:
                with contextlib.closing(RtspSession(self._url)) as session:
                    self._receive(session)
            except GazeTeachError as error:
                self.problem = str(error)
            self._release_gaze()
            self._encoded.put(None)  # or the next frames would be painted over a stale picture
            self.stop.wait(_RETRY_S)

    def decode(self) -> None:
        decoder = live_decoder("h264")
        while not self.stop.is_set():
            # Frames before the first key frame, or after a lost one, may not decode.
            with contextlib.suppress(queue.Empty, av.FFmpegError):
                if (packet := self._encoded.get(timeout=0.1)) is None:
                    decoder = live_decoder("h264")
                    continue
                encoded = av.Packet(packet.payload)
                encoded.pts = packet.device_ns
                for frame in decoder.decode(encoded):
                    self._emit_frame(frame, packet.arrived_ns)

    def _receive(self, session: RtspSession) -> None:
        self.has_connected = True
        self._timebase.restart()
        self._settled_ns = time.monotonic_ns() + _SETTLE_NS
        gaze_track = next(iter(session.data_tracks), None)
        for packet in session.packets():
            self.problem = ""
            if packet.track == session.video_track:
                self._encoded.put(packet)
            elif (gaze := _parse(packet.payload)) is not None:
                # Tracks are known by their content. Only a lost sample has none.
                gaze_track = packet.track if gaze else gaze_track
                if packet.track == gaze_track:
                    self._timebase.streamed(gaze, packet.device_ns, packet.arrived_ns)
                    self._waiting.append((packet, gaze))
            if (self._size_px and self._timebase.is_exact) or self._has_settled():
                self._release_gaze()
            if self.stop.is_set():
                return

    def _has_settled(self) -> bool:
        return time.monotonic_ns() > self._settled_ns

    def _release_gaze(self) -> None:
        while self._waiting:
            packet, gaze = self._waiting.popleft()
            host_ns = self._timebase.to_host_ns(packet.device_ns, packet.arrived_ns)
            stamp_ns, sequence = self._gaze_stamps.next(host_ns)
            size_px = self._size_px or SCENE_SIZE_PX
            self._on_gaze(to_sample(gaze, size_px, stamp_ns, sequence, packet.device_ns))

    def _emit_frame(self, frame: av.VideoFrame, arrived_ns: int) -> None:
        self._size_px = (frame.width, frame.height)
        jpeg, device_ns = self._jpeg.encode(frame), frame.pts or 0
        while not (self._timebase.is_exact or self._has_settled() or self.stop.wait(0.01)):
            pass
        stamp_ns, sequence = self._frame_stamps.next(
            self._timebase.to_host_ns(device_ns, arrived_ns)
        )
        self._on_frame(SceneFrame(stamp_ns, jpeg, sequence, device_ns, *self._size_px))


def _parse(payload: bytes) -> GazeObject | None:
    """None for what is not gaze. An empty or garbled packet is a lost sample."""
    try:
        content = dict(json.loads(payload))
    except (ValueError, TypeError, RecursionError):
        return {}
    return content if not content or content.keys() & _GAZE_KEYS else None
