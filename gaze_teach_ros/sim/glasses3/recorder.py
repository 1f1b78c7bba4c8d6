"""The emulated unit's own recorder, which writes a folder as on the SD card."""

import gzip
import json
import uuid
from datetime import datetime, timezone
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

from gaze_teach_ros.sim.rtp import CLOCK_HZ

_SPS = b"\0\0\1\x67"


class CardRecorder:
    """One recording. Its time starts at its first key frame, as the video's does."""

    def __init__(self, card: Path, unix_ns: int, size_px: tuple[int, int]) -> None:
        self.uuid = str(uuid.uuid4())
        self._created = datetime.fromtimestamp(unix_ns / 1e9, timezone.utc)
        self.folder = card / f"{self._created:%Y%m%dT%H%M%SZ}-{self.uuid[:4]}"
        self.folder.mkdir(parents=True)
        self._video = av.open(str(self.folder / "scenevideo.mp4"), "w")
        self._stream = self._video.add_mux_stream("h264", width=size_px[0], height=size_px[1])
        self._stream.time_base = Fraction(1, CLOCK_HZ)
        self._zero_s: float | None = None
        self._end_s = 0.0
        self._files = {
            kind: gzip.open(self.folder / f"{kind}data.gz", "wt", compresslevel=1)  # noqa: SIM115
            for kind in ("gaze", "event")
        }
        self._undated: list[tuple[str, float, dict[str, Any]]] = []

    def add(self, kind: str, t_s: float, data: dict[str, Any]) -> None:
        if self._zero_s is None:
            self._undated.append((kind, t_s, data))
        elif t_s >= self._zero_s or kind == "event":
            line = {"type": kind, "timestamp": round(t_s - self._zero_s, 6), "data": data}
            print(json.dumps(line), file=self._files[kind])

    def add_frame(self, t_s: float, access_unit: bytes) -> None:
        is_key = _SPS in access_unit
        if self._zero_s is None:
            if not is_key:
                return
            self._begin(t_s)
        self._end_s = t_s - (self._zero_s or 0.0)
        packet = av.Packet(access_unit)
        packet.stream, packet.time_base = self._stream, Fraction(1, CLOCK_HZ)
        packet.pts = packet.dts = round(self._end_s * CLOCK_HZ)
        packet.is_keyframe = is_key
        self._video.mux(packet)

    def close(self) -> None:
        self._video.close()
        if self._zero_s is None:
            self._begin(0.0)
        for file in self._files.values():
            file.close()
        description = {
            "uuid": self.uuid,
            "name": self.folder.name,
            "version": 2,
            "duration": self._end_s,
            "created": f"{self._created:%Y-%m-%dT%H:%M:%S.%fZ}",
            "scenecamera": {"file": "scenevideo.mp4", "gaze-overlay": False},
            "gaze": {"file": "gazedata.gz"},
            "events": {"file": "eventdata.gz"},
        }
        (self.folder / "recording.g3").write_text(json.dumps(description))

    def _begin(self, zero_s: float) -> None:
        self._zero_s = zero_s
        for line in self._undated:
            self.add(*line)
