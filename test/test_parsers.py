"""Whatever a device or a disk hands over, our parsers give a sound result or a clear refusal."""

import contextlib
import json
import math
import socket
import struct

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gaze_teach_ros.control.arms import JOINT_STATE_NAMES
from gaze_teach_ros.control.readings import parse_reading
from gaze_teach_ros.devices.glasses2.live_data import LiveData
from gaze_teach_ros.devices.glasses3.gaze_objects import to_sample
from gaze_teach_ros.devices.glasses3.status import status_health
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.headset import link
from gaze_teach_ros.recording import reader
from gaze_teach_ros.recording.recover import recover_bag
from gaze_teach_ros.study.evaluation import load_protocol
from gaze_teach_ros.study.events import Event
from gaze_teach_ros.study.journal import Journal
from gaze_teach_ros.study.progress import BlockProgress
from support.demonstrations import write_demonstration

HUGE = st.sampled_from([10**400, -(10**400), 2**63, 1e308])
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | HUGE
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3), max_leaves=4)
with_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def objects(*keys, values=VALUES):
    return st.fixed_dictionaries({}, optional=dict.fromkeys(keys, values))


def damaged(content):
    """Some bytes overwritten, and perhaps the end cut off."""

    def spoil(changes, length):
        spoilt = bytearray(content)
        for place, byte in changes:
            spoilt[place] = byte
        return bytes(spoilt[:length])

    change = st.tuples(st.integers(0, len(content) - 1), st.integers(0, 255))
    return st.builds(spoil, st.lists(change, max_size=4), st.none() | st.integers(0, len(content)))


def assert_publishable(sample):
    assert sample.valid == math.isfinite(sample.x + sample.y)
    assert not sample.pupil_left_mm >= 100 and -(2**63) <= sample.device_time_ns < 2**63


@given(
    objects(
        "gaze2d",
        "eyeleft",
        values=VALUES | objects("pupildiameter") | st.lists(SCALARS, min_size=2, max_size=2),
    )
)
def test_a_glasses_3_gaze_object(gaze):
    assert_publishable(to_sample(gaze, (1920, 1080), 0, 0, 0))


@given(objects("/system/battery.level", "/system/battery.state", "/system/storage.card-state"))
def test_a_glasses_3_status(status):
    assert [each.name for each in status_health(status, backup=True)] == [
        "glasses",
        "battery",
        "backup",
    ]


@settings(max_examples=300)
@given(
    st.lists(st.tuples(SCALARS, objects("gp", "pd", "eye", "l", "pts")) | st.binary(), max_size=4)
)
def test_glasses_2_datagrams_and_a_sound_one_after_them(packets):
    live = LiveData()
    for packet in packets:
        text = isinstance(packet, tuple) and json.dumps({"ts": packet[0], "s": 0} | packet[1])
        live.add(text.encode() if text else packet, 10**9)
    for device_ns, gaze in live.take(2 * 10**9):
        assert_publishable(to_sample(gaze, (1920, 1080), 0, 0, device_ns))
    live.add(b"[" * 5000, 2 * 10**9)
    live.add(json.dumps({"ts": 10**13, "s": 0, "gp": [0.5, 0.5]}).encode(), 2 * 10**9)
    assert live.take(3 * 10**9) == [(10**16, {"gaze2d": [0.5, 0.5]})]


@given(
    st.lists(st.sampled_from(JOINT_STATE_NAMES)) | st.just(JOINT_STATE_NAMES),
    *[st.lists(st.floats())] * 2,
)
def test_a_joint_state(names, positions, efforts):
    reading = parse_reading(0, names, positions, efforts)
    assert reading is None or (len(reading.joints) == 7 and max(map(abs, reading.joints)) < 7)


@given(
    st.binary(max_size=40) | VALUES.map(json.dumps).map(str.encode) | st.just(b"[" * 5000),
    st.integers(0, 2**32 - 1),
)
def test_a_greeting_on_the_headsets_link(text, payload_bytes):
    with socket.create_server(("127.0.0.1", 0)) as server:
        peer = socket.create_connection(server.getsockname())
        bridge = link.Link(server.accept()[0])
    with peer, contextlib.closing(bridge):
        peer.sendall(struct.pack(">HI", len(text), payload_bytes % 2 * payload_bytes) + text)
        peer.shutdown(socket.SHUT_WR)
        try:
            link.admit(bridge, b"s" * 16)
        except (link.RefusedLinkError, *link.BROKEN):
            return
    raise AssertionError("it was admitted")


@with_files
@given(st.data())
def test_a_journal(tmp_path, data):
    if not (tmp_path / "whole").exists():
        (journal := Journal(tmp_path / "whole")).enrol("forward")
        for kind in ("start", "saved"):
            journal.append(Event(5, kind, block=1, trial=1))
    (tmp_path / "spoilt").write_bytes(data.draw(damaged((tmp_path / "whole").read_bytes())))
    with contextlib.suppress(GazeTeachError):
        assert len(BlockProgress.of(Journal(tmp_path / "spoilt").events, 1).attempts) <= 1


@settings(with_files, max_examples=40)
@given(st.data())
def test_a_bag_recovers_to_some_of_its_own_messages(tmp_path_factory, data):
    whole = tmp_path_factory.getbasetemp() / "whole_bag"
    if not whole.exists():
        write_demonstration(whole, cameras=(), sides=("left",))
    bag = tmp_path_factory.mktemp("bag")
    (bag / "bag_0.mcap").write_bytes(data.draw(damaged(next(whole.glob("*.mcap")).read_bytes())))
    recover_bag(bag)
    assert len(list(reader.read_bag(bag))) <= len(list(reader.read_bag(whole)))


@with_files
@given(objects("layouts", "environments", "countdown_s", "tasks", values=VALUES | objects("pick")))
def test_an_evaluations_protocol(tmp_path, content):
    (tmp_path / "protocol.yaml").write_text(json.dumps(content))
    with contextlib.suppress(GazeTeachError):
        assert load_protocol(tmp_path / "protocol.yaml").countdown_s >= 1
