"""The Glasses 2 driver, through the real `tobiiglassesctrl`, on the emulator."""

import contextlib
import gzip
import json
import logging
import socket
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_teach_ros.devices.glasses2 import library
from gaze_teach_ros.devices.glasses2.driver import Glasses2
from gaze_teach_ros.devices.glasses2.live_data import LiveData
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.sim.glasses2 import Glasses2Unit
from gaze_teach_ros.sim.glasses3.pattern import PatternSource
from support.waiting import until


class Link(contextlib.ExitStack):
    def __init__(self, host="127.0.0.1", recorded=None, speed=1.0, **faults):
        super().__init__()
        pytest.importorskip("tobiiglassesctrl", reason="docs/glasses2.md gives its install line")
        self.source = PatternSource()
        unit = self.unit = Glasses2Unit(self.source, recorded=recorded, speed=speed, host=host)
        self.callback(unit.close)
        vars(unit.faults).update(faults)
        self.gaze, self.frames = [], []
        settings = GlassesSettings(address=host, api_port=unit.api_port, data_port=unit.data_port)
        self.driver = Glasses2(settings, self.gaze.append, self.frames.append)
        self.callback(self.driver.close)

    def flow(self, samples=25, frames=10):
        samples, frames = len(self.gaze) + samples, len(self.frames) + frames
        until(lambda: len(self.gaze) >= samples and len(self.frames) >= frames, "the streams")

    def health(self, name):
        return next((each.message for each in self.driver.health() if each.name == name), "")


def test_a_real_recording_gives_every_sample_with_its_blinks(data_dir):
    with gzip.open(data_dir / "glasses2/livedata.json.gz") as file:
        packets = list(map(json.loads, file))
    points = [packet for packet in packets if "gp" in packet]
    with Link(recorded=packets, speed=6) as link:
        until(lambda: link.gaze and link.gaze[-1].device_time_ns == 1000 * points[-1]["ts"])
    print(f"{len(link.gaze)} samples, {sum(not s.valid for s in link.gaze)} in blinks")
    assert [sample.device_time_ns for sample in link.gaze] == [1000 * p["ts"] for p in points]
    assert [sample.valid for sample in link.gaze] == [point["s"] == 0 for point in points]
    seen = np.array([(sample.x, sample.y) for sample in link.gaze if sample.valid])
    assert seen == pytest.approx(np.array([p["gp"] for p in points if not p["s"]]) * (400, 224))
    assert link.gaze[0].pupil_left_mm == 5.4
    assert min(np.diff([sample.stamp_ns for sample in link.gaze])) > 0


def test_late_video_is_paired_with_gaze_by_device_time_through_a_wrap():
    level = logging.root.level
    with Link(video_delay_s=0.7) as link:
        link.flow(frames=90)
    clock = link.unit.clock
    assert clock.time_of_s(link.frames[-1].stamp_ns) > 4  # when the video's clock wraps
    # Under half a frame; by arrival, the video would be 700 ms out.
    assert max(abs(link.source.frame_error_ms(frame, clock)) for frame in link.frames[25:]) < 20
    assert max(abs(link.source.gaze_error_ms(sample, clock)) for sample in link.gaze[50:]) < 20
    assert np.diff([s.device_time_ns for s in link.gaze]) == pytest.approx(20e6, abs=2000)
    assert np.diff([f.device_time_ns for f in link.frames]) == pytest.approx(40e6, abs=30_000)
    assert logging.root.level == level


def test_gaze_without_video_is_reported_as_that_on_ipv6_too():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with Link("::1", video_blocked=True) as link:
        link.flow(frames=0)
        until(lambda: "gaze arrives but video does not" in link.health("scene"))
        link.unit.faults.video_blocked = False
        link.flow()
        until(lambda: link.health("battery") == "80%")


def test_it_streams_again_after_a_silence():
    with Link() as link:
        link.flow()
        link.unit.faults.silent = True
        until(lambda: "reconnecting" in link.health("gaze"))
        link.driver.check()
        link.unit.faults.silent = False
        link.flow()
    assert min(np.diff([sample.stamp_ns for sample in link.gaze])) > 0


def test_every_calibration_ends(monkeypatch):
    with Link() as link:
        link.flow(frames=0)
        link.driver.calibrate()
        for fault, value, words in (
            ("calibration_ends", "failed", "no calibration card"),
            ("calibration_ends", "calibrating", "never ended: clear the SD card"),
            ("storage_s", 0, "the SD card is missing or full"),
            ("api_hangs", True, "timed out"),
        ):
            setattr(link.unit.faults, fault, value)
            if fault == "api_hangs":
                monkeypatch.setattr(library, "CALL_S", 0.3)
            with pytest.raises(GazeTeachError, match=words):
                link.driver.calibrate(patience_s=0.3)


def test_absent_glasses_get_one_line():
    pytest.importorskip("tobiiglassesctrl", reason="docs/glasses2.md gives its install line")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ports = dict.fromkeys(("api_port", "data_port"), closed.getsockname()[1])
        settings = GlassesSettings(address="127.0.0.1", start_timeout_s=0.1, **ports)
        with (
            contextlib.closing(Glasses2(settings, print, print)) as driver,
            pytest.raises(GazeTeachError, match=r"cannot reach the Glasses 2 .*refused"),
        ):
            until(driver.check)


def test_a_missing_library_and_a_missing_address_get_one_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "tobiiglassesctrl", None)  # so nothing could start a search
    with pytest.raises(GazeTeachError, match="give the glasses' address"):
        library.connect(GlassesSettings(), print)
    with pytest.raises(GazeTeachError, match="pip install --no-deps tobiiglassesctrl"):
        Glasses2(GlassesSettings(address="127.0.0.1"), print, print)


PACKETS = [
    json.dumps({"ts": 20_000 * number, "s": 0} | part).encode()
    for number in range(4)
    for part in ({"gp": [number, 0.5]}, {"pd": 3 + number, "eye": "left"})
]


@given(st.permutations([*PACKETS, *PACKETS[:3], b"[1]", b"{", b'{"ts": "x", "s": 0}', b"\xff"]))
def test_packets_in_any_order_with_repeats_and_rubbish_make_whole_samples(datagrams):
    data = LiveData()
    for datagram in datagrams:
        data.add(datagram, 0)
    assert data.take(10**9) == [
        (n * 20 * 10**6, {"gaze2d": [n, 0.5], "eyeleft": {"pupildiameter": 3 + n}})
        for n in range(4)
    ]
    data.add(PACKETS[0], 0)
    assert not data.take(10**9)
