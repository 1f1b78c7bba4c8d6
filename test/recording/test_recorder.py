import shutil
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaze_teach_ros import topics
from gaze_teach_ros.recording import clocks, messages, reader
from gaze_teach_ros.recording.bag import Record
from gaze_teach_ros.recording.mcap_writer import McapBagWriter
from gaze_teach_ros.recording.recorder import RecorderSettings, TrialRecorder
from gaze_teach_ros.recording.recover import recover_bag
from gaze_teach_ros.recording.streams import summarise
from gaze_teach_ros.study.events import Event
from support.bags import read_with_mcap, read_with_rosbags, stamp

T0, MS = 10**18, 10**6
GAZE = dict(  # noqa: C408
    x=1.0, y=2.0, in_image=True, sequence=0, device_time_ns=0, pupil_left_mm=3.0, pupil_right_mm=3.0
)


def event(at_ms, kind):
    data = messages.encode(topics.EVENT, **asdict(Event(T0 + at_ms * MS, kind, bag="one")))
    return Record(topics.EVENT, T0 + at_ms * MS, data)


def play(folder, until_ms=9000, video_late_ms=0, frame_sent=lambda ms: True):
    """A trial from 3 s to 5 s. Returns the recorder and its obstacle at each tick."""
    streams = [topics.SCENE, topics.GAZE]
    recorder = TrialRecorder(folder, streams, RecorderSettings(min_free_mb=32), McapBagWriter)
    records = [event(0, "opened"), event(3000, "start"), event(5000, "end")]
    for ms in range(10, until_ms, 20):
        data = messages.encode(topics.GAZE, T0 + ms * MS, valid=ms % 200 != 10, **GAZE)
        records.append(Record(topics.GAZE, T0 + ms * MS, data))
        if ms % 40 == 10 and frame_sent(ms):
            picture = np.full(300, ms % 251, np.uint8)
            data = messages.encode(topics.SCENE, T0 + ms * MS, format="jpeg", data=picture)
            records.append(Record(topics.SCENE, T0 + (ms + video_late_ms) * MS, data))
    records.sort(key=lambda record: record.received_ns)
    obstacles = {}
    for ms in range(0, until_ms, 100):
        while records and records[0].received_ns <= T0 + ms * MS:
            recorder.receive(records.pop(0))
        recorder.tick(T0 + ms * MS)
        obstacles[ms] = recorder.obstacle(T0 + ms * MS)
    return recorder, obstacles


def test_a_bag_runs_from_its_lead_in_until_late_video_has_passed_the_end(tmp_path):
    recorder, obstacles = play(tmp_path, video_late_ms=500)
    frames = read_with_rosbags(tmp_path / "one")[topics.SCENE]
    assert [(stamp(frame) - T0) // MS for frame in frames] == list(range(2010, 5011, 40))
    scene, gaze = recorder.closed.streams
    assert (scene.messages, scene.missing, scene.complete) == (50, 0, True)
    assert (gaze.rate_hz, gaze.invalid) == (50, 10)
    assert topics.SCENE in obstacles[400]
    assert obstacles[1400]
    assert not obstacles[1600]


def test_a_gap_is_reported_while_a_redo_is_possible(tmp_path):
    recorder, _ = play(tmp_path, frame_sent=lambda ms: not 4000 < ms < 4400)
    assert recorder.closed.streams[0].missing == 10
    assert summarise(recorder.closed.streams).startswith("CONSIDER A REDO")


def test_a_dead_stream_times_out_and_blocks_the_next_trial(tmp_path):
    recorder, obstacles = play(tmp_path, frame_sent=lambda ms: ms < 4900)
    assert "stopped before the end" in summarise(recorder.closed.streams)
    assert topics.SCENE in obstacles[8000]
    assert read_with_mcap(tmp_path / "one")[topics.GAZE]


def test_an_existing_bag_is_kept(tmp_path):
    play(tmp_path)
    before = (tmp_path / "one/one_0.mcap").read_bytes()
    assert "exists already" in play(tmp_path)[0].closed.error
    assert (tmp_path / "one/one_0.mcap").read_bytes() == before


@pytest.fixture(scope="module")
def whole_bag(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    play(folder)
    return folder / "one"


@settings(max_examples=40)
@given(st.floats(0, 0.999), st.booleans())
def test_a_bag_cut_anywhere_recovers_to_an_undamaged_beginning(whole_bag, share, zero_padded):
    content = (whole_bag / "one_0.mcap").read_bytes()
    bag = whole_bag.with_name("cut")
    shutil.rmtree(bag, ignore_errors=True)
    bag.mkdir()
    cut = content[: int(share * len(content))] + bytes(4096 * zero_padded)
    (bag / "cut_0.mcap").write_bytes(cut)
    count = recover_bag(bag)
    original = list(reader.read_bag(whole_bag))
    assert list(reader.read_bag(bag)) == original[:count]
    assert count >= (share - 0.1) * len(original) - 80  # the lead-in is one chunk
    assert sum(map(len, read_with_mcap(bag).values())) == count
    assert (bag / "cut_0.mcap.damaged").read_bytes() == cut
    assert recover_bag(bag) is None


def test_a_clock_that_is_set_spoils_the_open_bag(tmp_path, monkeypatch):
    recorder, _ = play(tmp_path, until_ms=4000)
    monkeypatch.setattr(clocks, "wall_offset_ns", lambda: 0)
    recorder.tick(T0 + 4000 * MS)
    assert (recorder.closed.name, recorder.closed.error) == ("one", "the system clock was set")
    assert topics.GAZE in recorder.obstacle(T0 + 4000 * MS)


@pytest.mark.parametrize(
    ("lags_ms", "said"),
    [([900, 4, 700], ""), ([303, 900, 301], "301 ms behind"), ([-80, 500, -70], "80 ms ahead of")],
)
def test_a_clock_that_is_off_is_told_from_a_slow_network(lags_ms, said):
    watch = clocks.ClockWatch()
    for lag_ms in lags_ms:
        assert not watch.disagreement()
        watch.heard("cameras", T0, T0 + lag_ms * MS)
    assert said in watch.disagreement() and bool(said) == bool(watch.disagreement())
