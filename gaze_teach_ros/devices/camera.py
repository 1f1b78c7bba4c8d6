"""Cameras on V4L2, RTSP or a file, as JPEG frames with capture times."""

import contextlib
import re
import threading
import time
from collections.abc import Callable, Generator
from pathlib import Path

import av
from pydantic import Field, model_validator

from gaze_teach_ros.devices.rtsp import RtspSession
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.clock import ArrivalClock, Stamper, wall_offset_ns
from gaze_teach_ros.video import JpegEncoder, live_decoder
from gaze_teach_ros.yaml_files import Settings

_RETRY_S = 0.5

Frames = Generator[tuple[int, bytes], None, None]  # monotonic capture time, JPEG


class CameraSettings(Settings):
    source: str = ""  # /dev/video0, rtsp://..., or a video file
    topic: str = ""  # or a driver's own Image or CompressedImage topic
    width: int = Field(default=640, ge=16, le=7680)  # asked of a V4L2 camera
    height: int = Field(default=480, ge=16, le=4320)
    fps: int = Field(default=30, ge=1, le=240)
    jpeg_quality: int = Field(default=85, ge=30, le=100)

    @model_validator(mode="after")
    def _one_origin(self) -> "CameraSettings":
        if bool(self.source) == bool(self.topic):
            raise ValueError("give either source or topic")
        if self.topic and not re.fullmatch(r"(/[A-Za-z_]\w*)+", self.topic, re.ASCII):
            raise ValueError(f"{self.topic!r} is no topic name, such as /cam_high/image_raw")
        return self

    @property
    def public_source(self) -> str:
        """Without a password or token, for messages and bags."""
        return re.sub(r"(?<=://).*@|\?.*", "", self.source) if "://" in self.source else self.source


def source_variable(name: str) -> str:
    """The environment variable for a source with a password: anyone can read a command line."""
    return f"GAZE_TEACH_CAMERA_{name}"


class Camera:
    """`run` reads until stopped, through any number of drop-outs."""

    def __init__(self, settings: CameraSettings) -> None:
        self.problem = ""
        self._settings = settings
        self._encoder = JpegEncoder(settings.jpeg_quality)

    def run(self, on_frame: Callable[[int, bytes], None], stop: threading.Event) -> None:
        stamper, source = Stamper(), self._settings.source
        read = (
            self._rtsp
            if "://" in source
            else self._v4l2
            if source.startswith("/dev/")
            else self._file
        )
        while not stop.is_set():
            try:
                with contextlib.closing(read()) as frames:
                    for capture_ns, jpeg in frames:
                        self.problem = ""
                        if stop.wait(max(capture_ns - time.monotonic_ns(), 0) / 1e9):
                            return
                        on_frame(stamper.next(capture_ns)[0], jpeg)
            except (GazeTeachError, av.FFmpegError) as error:
                reason = error.strerror if isinstance(error, av.FFmpegError) else error
                self.problem = f"cannot read {self._settings.public_source}: {reason}"
                stop.wait(_RETRY_S)

    def _rtsp(self) -> Frames:
        if not self._settings.source.lower().startswith(("rtsp://", "rtsps://")):
            raise GazeTeachError("only rtsp:// addresses are read")
        with contextlib.closing(RtspSession(self._settings.source)) as session:
            decoder = live_decoder(*session.video_codec())
            clock, timed = ArrivalClock(), False
            for packet in session.arrivals():
                if packet.track != session.video_track:
                    continue
                if packet.timed != timed:
                    clock, timed = ArrivalClock(), packet.timed
                clock.add(packet.device_ns, packet.arrived_ns)
                encoded = av.Packet(packet.payload)
                encoded.pts = clock.to_host_ns(packet.device_ns)
                yield from self._jpegs(decoder, encoded)

    def _v4l2(self) -> Frames:
        settings = self._settings
        options = {
            "video_size": f"{settings.width}x{settings.height}",
            "framerate": str(settings.fps),
            "timestamps": "abs",  # the kernel's capture time, as wall time
        }
        try:
            device = av.open(
                settings.source, format="v4l2", options=options | {"input_format": "mjpeg"}
            )
        except av.FFmpegError:  # not every camera offers JPEG
            device = av.open(settings.source, format="v4l2", options=options)
        with device:
            yield from self._play(device, -wall_offset_ns())
        raise GazeTeachError("it has gone")

    def _file(self) -> Frames:
        with av.open(str(Path(self._settings.source).expanduser().resolve())) as file:
            if not file.streams.video:
                raise GazeTeachError("it holds no video")
            period_ns = round(1e9 / (file.streams.video[0].average_rate or self._settings.fps))
            start_ns = (file.start_time or 0) * 1000
            yield from self._play(file, time.monotonic_ns() + period_ns - start_ns)

    def _play(self, container: av.container.InputContainer, shift_ns: int) -> Frames:
        stream = container.streams.video[0]
        for packet in container.demux(stream):
            for pts, jpeg in self._jpegs(stream.codec_context, packet):
                yield int(pts * (stream.time_base or 0) * 10**9) + shift_ns, jpeg

    def _jpegs(self, decoder: av.VideoCodecContext, packet: av.Packet) -> Frames:  # type: ignore[type-arg]
        if decoder.name == "mjpeg":
            if packet.size:
                yield packet.pts or 0, bytes(packet)
            return
        with contextlib.suppress(av.InvalidDataError):  # until the first key frame
            for frame in decoder.decode(packet):
                yield frame.pts or 0, self._encoder.encode(frame)
