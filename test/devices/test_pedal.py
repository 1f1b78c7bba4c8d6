import contextlib
import errno
import os
import threading
import time
from itertools import pairwise

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_teach_ros.devices.pedal import INPUT_EVENT, Pedal, PedalSettings, PressFilter
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.sim.pedal import KEY_B, FifoPedal, key_records
from support.waiting import until

T0 = 1_700_000_000 * 10**9
MS = 10**6


def plug(root, node, usb_id):
    ids = root / "sys/class/input" / node / "device/id"
    ids.mkdir(parents=True)
    for name, value in zip(("vendor", "product"), usb_id.split(":"), strict=True):
        (ids / name).write_text(value + "\n")
    (root / "dev/input").mkdir(parents=True, exist_ok=True)
    os.mkfifo(root / "dev/input" / node)
    return FifoPedal(root / "dev/input" / node)


@contextlib.contextmanager
def reading(root, **settings):
    pedal, presses, stop = Pedal(PedalSettings(**settings), root), [], threading.Event()
    thread = threading.Thread(target=pedal.run, args=(presses.append, stop))
    thread.start()
    try:
        yield pedal, presses, thread
    finally:
        stop.set()
        thread.join()


def edges(*timed):
    return b"".join(key_records(T0 + ms * MS, code, value) for ms, code, value in timed)


def pressed_at_ms(root, records):
    """The presses that `records` give, read up to a last, unmistakable one."""
    device = plug(root, "event3", "3553:b001")
    with reading(root) as (_, presses, _):
        device.write(records + edges((99_000, 1, 1)))
        until(lambda: presses and presses[-1].key_code == 1)
    return [(press.stamp_ns - T0) / MS for press in presses[:-1]]


@pytest.mark.parametrize(
    ("timed", "expected_ms"),
    [
        pytest.param([(0, 48, 1), (250, 48, 2), (900, 48, 2), (2000, 48, 0)], [0], id="held"),
        pytest.param([(0, 48, 1), (1, 48, 0), (700, 48, 1), (701, 48, 0)], [0, 700], id="taps"),
        pytest.param([(0, 48, 1), (900, 48, 0), (910, 48, 1), (915, 48, 0)], [0], id="bounce"),
        pytest.param([(0, 48, 1), (80, 48, 0), (200, 48, 1), (280, 48, 0)], [0], id="double step"),
        pytest.param([(0, 48, 2), (33, 48, 2), (60, 48, 0)], [], id="down at start"),
        pytest.param(
            [(0, 30, 1), (20, 48, 1), (40, 30, 0), (500, 30, 1), (520, 48, 0), (540, 30, 0)],
            [0, 500],
            id="two pedals overlap",
        ),
        pytest.param(
            [(ms, 48, 1 - ms // 60 % 2) for ms in range(0, 1200, 60)],
            [0, 360, 720, 1080],
            id="burst",
        ),
    ],
)
def test_presses_carry_the_kernels_time(tmp_path, timed, expected_ms):
    assert pressed_at_ms(tmp_path, edges(*timed)) == expected_ms


def test_what_follows_an_overrun_is_discarded_up_to_the_next_report(tmp_path):
    dropped = INPUT_EVENT.pack(T0 // 10**9, 0, 0, 3, 0)
    assert pressed_at_ms(tmp_path, dropped + edges((0, 48, 1), (900, 48, 1))) == [900]


@given(st.lists(st.tuples(st.integers(0, 400), st.sampled_from([30, 48]), st.integers(0, 2))))
def test_no_two_presses_are_closer_than_the_lock_out(steps):
    press_filter, now_ns, presses = PressFilter(PedalSettings()), T0, []
    for wait_ms, code, value in steps:
        now_ns += wait_ms * MS
        if press := press_filter.feed(now_ns, 1, code, value):
            assert value == 1
            presses.append(press.stamp_ns)
    assert all(b - a >= 300 * MS for a, b in pairwise(presses))


def test_of_three_event_nodes_the_one_that_speaks_is_heard_and_no_keyboard_is(tmp_path):
    keyboard = plug(tmp_path, "event0", "046d:c31c")
    nodes = [plug(tmp_path, f"event{number}", "0c45:7403") for number in (4, 5, 6)]
    with reading(tmp_path) as (_, presses, _):
        keyboard.write(edges((0, 30, 1)))
        nodes[1].write(edges((1000, KEY_B, 1)))
        until(lambda: presses)
    assert [press.key_code for press in presses] == [KEY_B]


def test_a_transcription_pedal_that_is_no_keyboard_works(tmp_path):
    vec = plug(tmp_path, "event9", "05f3:00ff")
    with reading(tmp_path, key_code=257) as (_, presses, _):
        vec.write(edges((0, 256, 1), (1000, 257, 1)))
        until(lambda: presses)
    assert [press.key_code for press in presses] == [257]


def test_unplugged_it_waits_without_spinning_and_comes_back_under_another_name(tmp_path):
    first = plug(tmp_path, "event3", "3553:b001")
    with reading(tmp_path) as (pedal, presses, thread):
        (tmp_path / "sys/class/input/event3").rename(tmp_path / "gone")
        first.close()
        until(lambda: pedal.problem)

        def cpu_s():
            (own,) = (t for t in psutil.Process().threads() if t.id == thread.native_id)
            return own.user_time + own.system_time

        before_s = cpu_s()
        time.sleep(0.5)  # the span over which it must do nothing
        assert cpu_s() - before_s < 0.1
        plug(tmp_path, "event7", "3553:b001").step()
        until(lambda: presses)
        assert not pedal.problem


def test_enodev_is_an_unplug(tmp_path, monkeypatch):
    device, real_read, failures = plug(tmp_path, "event3", "3553:b001"), os.read, []

    def read(descriptor, size):  # no FIFO can raise it
        if not failures:
            failures.append(descriptor)
            raise OSError(errno.ENODEV, "No such device")
        return real_read(descriptor, size)

    with reading(tmp_path) as (_, presses, _):
        monkeypatch.setattr(os, "read", read)
        device.step()
        until(lambda: presses)
    assert failures


def test_a_missing_pedal_is_an_error_that_names_the_alternative(tmp_path):
    with pytest.raises(GazeTeachError, match=r"no pedal found.*--pedal keyboard"):
        Pedal(PedalSettings(), tmp_path)
