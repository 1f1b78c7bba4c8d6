"""Both writers pass the same tests. The second needs a ROS installation."""

import importlib.util

import pytest

from gaze_teach_ros import topics
from gaze_teach_ros.recording import messages, reader
from gaze_teach_ros.recording.bag import Record
from gaze_teach_ros.recording.writers import choose_writer
from support.bags import read_with_rosbags, stamp

needs_rosbag2 = pytest.mark.skipif(
    not importlib.util.find_spec("rosbag2_py"), reason="rosbag2_py comes with a ROS installation"
)
TOPICS = [messages.describe(name) for name in (topics.PEDAL, topics.GAZE)]
RECORDS = [
    Record(topics.PEDAL, 10**18 + n, messages.encode(topics.PEDAL, 10**18 - n, key_code=n))
    for n in range(500)
]


@pytest.fixture(
    params=[
        ("mcap", "mcap"),
        pytest.param(("rosbag2", "mcap"), marks=needs_rosbag2),
        pytest.param(("rosbag2", "sqlite3"), marks=needs_rosbag2),
    ],
    ids="-".join,
)
def open_writer(request):
    return choose_writer(*request.param)


@pytest.fixture
def bag(open_writer, tmp_path):
    writer = open_writer(tmp_path / "bag", TOPICS)
    for record in RECORDS:
        writer.write(record)
        writer.flush()
    writer.close()
    return tmp_path / "bag"


def test_every_byte_and_time_comes_back(bag):
    assert list(reader.read_bag(bag)) == RECORDS


def test_another_library_decodes_it(bag):
    presses = read_with_rosbags(bag)[topics.PEDAL]
    assert [(p.key_code, stamp(p)) for p in presses] == [(n, 10**18 - n) for n in range(500)]


def test_a_bag_is_never_overwritten(bag, open_writer):
    with pytest.raises(OSError):
        open_writer(bag, TOPICS)
    assert len(list(reader.read_bag(bag))) == 500


@needs_rosbag2
def test_rosbag2_reads_it(bag):
    import rosbag2_py

    upstream = rosbag2_py.SequentialReader()
    upstream.open(rosbag2_py.StorageOptions(uri=str(bag)), rosbag2_py.ConverterOptions("", ""))
    for record in RECORDS:
        assert upstream.read_next() == (record.topic, record.data, record.received_ns)
    assert not upstream.has_next()
