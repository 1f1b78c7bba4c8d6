import json
import socket
import subprocess
import sys
import time
import urllib.request
from itertools import pairwise

import numpy as np
import pytest

from gaze_teach_ros.devices.glasses3 import control
from gaze_teach_ros.devices.glasses3.card import find_recordings
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.health import Level
from gaze_teach_ros.sim.glasses3.pattern import PatternSource
from gaze_teach_ros.sim.glasses3.sources import RecordedSource
from gaze_teach_ros.sim.rtsp import Timing
from gaze_teach_ros.study.events import Event
from support.glasses import Link
from support.waiting import until


def errors_ms(link):
    gaze = [link.source.gaze_error_ms(each, link.unit.clock) for each in link.gaze if each.valid]
    return np.array(gaze), np.array(
        [link.source.frame_error_ms(f, link.unit.clock) for f in link.frames]
    )


def failure(link):
    def raised():
        try:
            link.driver.check()
        except GazeTeachError as error:
            return str(error)

    return until(raised, "a failed start")


@pytest.mark.parametrize("empty_when_lost", [False, True])
def test_a_real_recording_arrives_whole(data_dir, empty_when_lost):
    source = RecordedSource(data_dir / "glasses3")
    with Link(source, speed=30, empty_when_lost=empty_when_lost) as link:
        until(lambda: len(link.gaze) >= 6547, "the recording")
    assert [sample.sequence for sample in link.gaze] == list(range(6547))
    assert sum(not sample.valid for sample in link.gaze) == 412
    assert sum(sample.valid and not sample.in_image for sample in link.gaze) == 407
    one_eyed = [s for s in link.gaze if np.isnan(s.pupil_left_mm) != np.isnan(s.pupil_right_mm)]
    assert len(one_eyed) == 788
    assert (link.gaze[0].x, link.gaze[0].y) == pytest.approx((0.5722 * 1920, 0.5182 * 1080))
    assert all(a.stamp_ns < b.stamp_ns for a, b in pairwise(link.gaze))


def test_stamps_are_capture_times_through_drift_late_video_and_a_wrap():
    with Link(drift_ppm=75, video_delay_s=0.5, timing=Timing(wrap_at_s=2.5)) as link:
        link.flow(200, 75)
    for errors in errors_ms(link):
        assert np.median(np.abs(errors)) < 2
        assert np.abs(errors).max() < 20  # half a frame, on however busy a machine


@pytest.mark.parametrize("first_report_s", [0.01, 0.7])
def test_packets_from_before_the_first_sender_report_are_kept_and_timed(first_report_s):
    with Link(timing=Timing(first_report_s=first_report_s)) as link:
        link.flow(75, 25)
    assert np.diff([s.device_time_ns for s in link.gaze]) == pytest.approx(20e6, abs=30e3)
    assert np.diff([f.device_time_ns for f in link.frames]) == pytest.approx(40e6, abs=30e3)
    assert all(np.abs(errors).max() < 20 for errors in errors_ms(link))


def test_full_hd_frames_and_gaze_in_their_pixels():
    with Link(PatternSource((1920, 1080))) as link:
        link.flow(25, 15)
    assert {(frame.width, frame.height) for frame in link.frames} == {(1920, 1080)}
    assert all(np.abs(errors).max() < 20 for errors in errors_ms(link))


def test_slow_video_is_no_disconnect():
    with Link() as link:
        link.flow()
        link.source.frame_stride = 25
        link.flow(frames=4)
        assert link.health("scene").level == Level.OK
    assert len(link.unit.rtsp.played_urls) == 1


def test_a_stream_that_ends_is_explained_and_reopened():
    with Link() as link:
        link.flow()
        link.unit.disconnect()
        until(lambda: link.health("gaze").level == Level.ERROR)
        assert "refused" in link.health("gaze").message.lower()
        assert link.health("glasses").level == Level.ERROR
        link.driver.check()  # a drop-out is waited for, not fatal
        link.unit.reconnect()
        link.flow()
        link.unit.end_stream()
        until(lambda: len(link.unit.rtsp.played_urls) == 3)
        link.flow()
    assert [sample.sequence for sample in link.gaze] == list(range(len(link.gaze)))
    assert all(np.abs(errors).max() < 20 for errors in errors_ms(link))


def test_the_session_is_kept_alive():
    with Link(timing=Timing(session_timeout_s=2)) as link:
        link.flow(samples=200)
    assert len(link.unit.rtsp.played_urls) == 1


def test_gaze_and_video_are_watched_separately():
    with Link(video_loss=1.0) as link:
        until(lambda: link.health("gaze").level == Level.OK)
        assert link.health("scene").level == Level.ERROR


def test_lost_packets_leave_gaps_and_stop_nothing():
    with Link(gaze_loss=0.2, video_loss=0.1) as link:
        link.flow(100, 30)
    assert np.diff([s.device_time_ns for s in link.gaze]).max() > 39e6
    assert np.abs(errors_ms(link)[0]).max() < 20


def test_the_clock_is_called_approximate_until_an_eye_is_tracked():
    source = PatternSource()
    source.eyes_seen = False
    with Link(source) as link:
        link.flow()
        assert link.health("clock").level == link.health("gaze").level == Level.WARN
        source.eyes_seen = True
        until(lambda: link.health("clock").level == Level.OK)
    assert np.abs(errors_ms(link)[1]).max() < 100


def test_sound_and_the_burnt_in_overlay_are_off_by_default():
    with Link() as link:
        link.flow()
        url = f"http://127.0.0.1:{link.unit.api_port}/rest/settings.mute-audio"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert json.load(direct.open(url)) is True
        assert link.unit.api.properties["/settings.gaze-overlay"] is False
        assert "gaze-overlay=false" in link.unit.rtsp.played_urls[0]


def test_gaze_is_found_with_an_audio_track_before_it():
    with Link(settings={"audio": True}) as link:
        link.flow()
    assert all(sample.valid for sample in link.gaze)


def test_calibration_succeeds_fails_or_runs_out_of_time(monkeypatch):
    monkeypatch.setattr(control, "CALIBRATION_DEADLINE_S", 2.0)
    with Link() as link:
        link.flow()
        link.driver.calibrate()
        link.unit.faults.calibration_fails = True
        with pytest.raises(GazeTeachError, match="no calibration card"):
            link.driver.calibrate()
        link.unit.faults.unanswered.add("/calibrate!run")
        with pytest.raises(GazeTeachError, match="no answer to /calibrate!run"):
            link.driver.calibrate()
        link.unit.api.properties["/system/storage.space-state"] = "verylow"
        with pytest.raises(GazeTeachError, match="SD card is full"):
            link.driver.calibrate()


def test_a_low_battery_and_a_missing_card_are_reported():
    with Link() as link:
        link.unit.api.properties |= {"/system/battery.state": "low", "/system/battery.level": 0.08}
        until(lambda: link.health("battery") and link.health("battery").level == Level.WARN)
        assert "8%" in link.health("battery").message
        assert "not-inserted" in link.health("backup").message


def test_marks_made_during_a_drop_out_reach_the_card(tmp_path):
    about = {"participant": "P01", "block": 1, "bag": "one"}
    with Link(card=tmp_path) as link:
        link.driver.follow(Event(time.time_ns(), "proficient", "ready", **about))
        until(lambda: link.unit.api.recorder)
        link.flow(frames=30)
        link.unit.disconnect()
        link.driver.follow(Event(123, "start", "measuring", **about))
        link.unit.reconnect()
        link.flow()
    (recording,) = find_recordings(tmp_path)
    assert [mark["object"]["stamp_ns"] for _, mark in recording.events()] == [123]


def test_a_card_recording_can_be_served_again_with_its_video(tmp_path):
    with Link(card=tmp_path) as link:
        link.driver.follow(Event(0, "proficient", "ready"))
        until(lambda: link.unit.api.recorder)
        link.flow(frames=50)
    (recording,) = find_recordings(tmp_path)
    samples, frames = len(list(recording.gaze())), len(list(recording.frames()))
    with Link(RecordedSource(recording.folder)) as again:
        until(lambda: len(again.gaze) == samples and len(again.frames) >= frames - 1)
    assert again.frames[0].width == link.frames[0].width


def test_an_unresolved_name_suggests_local_or_the_ip(monkeypatch):
    def no_such_name(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    with Link() as unused:  # only so that the emulator starts before names stop resolving
        monkeypatch.setattr(socket, "getaddrinfo", no_such_name)
        settings = {"address": "TG03B-080201035331", "start_timeout_s": 0.5}
        with Link(unused.source, settings=settings) as link:
            assert "add .local to it, or give the IP address" in failure(link)


def test_a_closed_stream_port_is_told_apart_from_absent_glasses():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with Link(settings={"rtsp_port": closed.getsockname()[1], "start_timeout_s": 2}) as link:
            assert "the glasses answer, but their stream" in failure(link)


@pytest.mark.parametrize(
    ("typed", "host"), [("::1", "[::1]"), ("[::1]", "[::1]"), (" http://localhost/ ", "localhost")]
)
def test_the_stream_url_always_has_its_port(typed, host):
    settings = GlassesSettings(address=typed)
    assert settings.url("rtsp", settings.rtsp_port, "/live") == f"rtsp://{host}:8554/live"


def test_the_driver_needs_neither_discovery_nor_a_window():
    script = (
        "import sys, cv2, gaze_teach_ros.devices.glasses3.driver;"
        "print('zeroconf' in sys.modules, [l.split()[-1] for l in "
        "cv2.getBuildInformation().splitlines() if 'GUI:' in l])"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert printed.strip() == "False ['NONE']"
