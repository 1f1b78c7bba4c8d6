"""The relay and the bridge over real sockets, on the simulated headset."""

import contextlib
import math
import socket
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.clock import RoundTrip
from gaze_teach_ros.headset import door, relay
from gaze_teach_ros.headset.eye_data import Eye, EyeData
from gaze_teach_ros.headset.geometry import Placement, gaze_pixel
from gaze_teach_ros.headset.sender import FrameSender
from gaze_teach_ros.headset.timeline import Timeline, TrackerClock
from gaze_teach_ros.sim.headset import Headset
from gaze_teach_ros.sim.wearer import GazeReading
from support.headset import Cable, Viewer, grey
from support.waiting import until

MS = 10**6


def worn(**options):
    """The wearer's gaze tells the time: it crosses the picture in 100 s."""
    return contextlib.closing(Headset(lambda t_s: GazeReading(t_s / 100, 0.25, 3, 3), **options))


def level(headset):
    return headset.screen.showing[0][0, 0, 0]


def test_the_cameras_own_jpeg_crosses_the_link_and_the_secret_does_not(tmp_path):
    secret, jpeg = b"correct horse battery", grey(200) + b"the camera's trailer"
    (tmp_path / "secret").write_bytes(b"\xef\xbb\xbf" + secret + b"\r\n")  # as Notepad saves it
    with (
        worn(secret=secret) as headset,
        Cable(headset.door.port) as cable,
        Viewer(cable.port, secret_file=tmp_path / "secret", stall_s=5) as viewer,
    ):
        viewer.display(jpeg)
        assert level(headset) == 200
    assert jpeg in cable.carried
    assert secret not in cable.carried


def test_gaze_is_stamped_with_its_capture_time_across_the_two_clocks():
    with worn() as headset, Viewer(headset.door.port) as viewer, viewer.filming(grey(200)):
        until(lambda: sum(sample.gaze.valid for sample in viewer.samples) > 240)
    gaze = [sample.gaze for sample in viewer.samples if sample.gaze.valid][-60:]
    errors_ns = [each.stamp_ns - headset.clock.host_ns(100 * each.x / 64) for each in gaze]
    assert abs(np.median(errors_ns)) < 8 * MS  # one sample
    assert [each.y for each in gaze] == pytest.approx([12] * 60, abs=0.01)


def test_a_stall_shows_a_notice_and_ends_with_the_newest_frame_and_all_the_gaze():
    with worn() as headset, Cable(headset.door.port) as cable, Viewer(cable.port) as viewer:
        viewer.display(grey(100))
        cable.stalled, heard = True, len(viewer.samples)
        for number in range(50):
            viewer.relay.offer(time.time_ns(), grey(150 + number))
            time.sleep(0.04)
        until(lambda: level(headset) < 100, "the notice")
        cable.stalled = False
        until(lambda: viewer.shown[-1][1] == grey(199))
        until(lambda: len(viewer.samples) > heard + 250)
    late = [shown for shown, jpeg in viewer.shown if jpeg != grey(100)]
    assert len(late) <= 2
    assert sum(1 + shown.skipped for shown in late) >= 50
    assert set(np.diff([sample.eyes.frame_sequence for sample in viewer.samples])) == {1}
    assert not all(sample.gaze.valid for sample in viewer.samples[heard:])


def test_a_frozen_camera_is_named_and_a_new_bridge_is_found():
    with worn() as first, Cable(first.door.port) as cable, Viewer(cable.port) as viewer:
        viewer.display(grey(100))
        viewer.says("headset", "the cam camera is frozen or off")
        first.close()
        viewer.says("gaze", "reconnecting")
        viewer.relay.check()
        with worn() as second:
            cable.far_port, heard = second.door.port, len(viewer.samples)
            with viewer.filming(grey(120)):
                until(lambda: any(sample.gaze.valid for sample in viewer.samples[heard:]))
    assert min(np.diff([sample.gaze.stamp_ns for sample in viewer.samples])) > 0


def test_a_second_run_cannot_take_the_headset():
    with worn() as headset, Viewer(headset.door.port) as first:
        first.display(grey(100))
        with Viewer(headset.door.port) as second:
            second.says("headset", "another run is using the headset")
            first.display(grey(110))
        assert not second.samples


def test_an_absent_bridge_gets_one_line():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with (
            Viewer(closed.getsockname()[1], start_timeout_s=0.2) as viewer,
            pytest.raises(GazeTeachError, match="start `gaze-teach vive-bridge"),
        ):
            until(viewer.relay.check)


def test_off_loopback_both_sides_insist_on_a_secret(monkeypatch):
    assert all(map(door.is_loopback, ["127.0.0.1", "::1", "localhost"]))
    assert not any(map(door.is_loopback, ["0.0.0.0", "", "192.0.2.1", "localhost.example"]))
    for module in (door, relay):  # so that a broken guard would still open only loopback
        monkeypatch.setattr(module, "is_loopback", lambda _: False)
    with pytest.raises(GazeTeachError, match="add --secret-file"):
        door.Door("127.0.0.1", 0, b"", print)
    with socket.socket() as closed, pytest.raises(GazeTeachError, match="needs a shared secret"):
        closed.bind(("127.0.0.1", 0))
        Viewer(closed.getsockname()[1])


def test_the_worked_example():
    eye = Eye(31, (0, 0, 0), (0.1, 0.05, 0.9937), 3, 1)
    assert gaze_pixel([eye], Placement(1.2, 1), (640, 480)) == pytest.approx(
        (266.3, 213.2), abs=0.1
    )


def test_a_sample_belongs_to_the_picture_that_was_up_when_it_was_taken():
    timeline, eye = Timeline(), Eye(31, (0, 0, 0), (0, 0, 1), 3, 1)
    timeline.clock.add(RoundTrip(0, 0, 0))

    def x_at(taken_ms, arrived_ms):
        return timeline.sample(EyeData(0, taken_ms, eye, eye, eye), arrived_ms * MS).gaze.x

    timeline.shown(0, 0, 0, (100, 100), Placement(1, 1))
    assert x_at(10, 10) == 50
    timeline.shown(40 * MS, 0, 0, (300, 100), Placement(1, 1))
    timeline.blank(80 * MS)
    assert (x_at(35, 90), x_at(45, 91)) == (50, 150)
    assert math.isnan(x_at(85, 92))


@given(st.integers(2**31 - 500, 2**31 + 500), st.lists(st.integers(0, 40), min_size=1, max_size=99))
def test_the_trackers_time_runs_on_through_its_wrap(origin_ms, delays_ms):
    clock = TrackerClock()
    for number, delay_ms in enumerate([0, *delays_ms]):
        time_ms = int(np.int64(origin_ms + 8 * number).astype(np.int32))
        assert clock.read(time_ms, (8 * number + delay_ms) * MS)[1] == 8 * number * MS


@given(st.lists(st.booleans(), max_size=60))
def test_one_frame_at_most_is_on_the_network_and_it_left_as_the_newest(offers):
    sender, sent, offered, receipts = FrameSender(), [], 0, 0
    sender.connect(lambda frame: sent.append((frame.capture_ns, offered)))
    for offer in [*offers, False, False]:
        if offer:
            offered += 1
            sender.offer(offered, b"")
        elif receipts < len(sent):
            receipts += 1
            sender.received()
        assert len(sent) - receipts <= 1
    assert all(frame == newest for frame, newest in sent)
    assert not offered or sent[-1][0] == offered
