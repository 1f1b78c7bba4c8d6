import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gaze_teach_ros.devices.glasses3.timebase import Timebase
from gaze_teach_ros.gaze.clock import ClockMap, RoundTrip


@settings(max_examples=15)
@given(st.floats(-150, 150), st.integers(-(10**18), 10**18), st.integers(0, 999))
def test_ten_minutes_of_drift_over_a_jittery_link(drift_ppm, origin_ns, seed):
    rng, clock, errors_ns = np.random.default_rng(seed), ClockMap(), []
    for host_ns in range(0, 600 * 10**9, 10**9):
        out_ns, back_ns = (1e6 + rng.exponential(3e6, 2) + 2e8 * (rng.random(2) < 0.03)).astype(int)
        device_ns = origin_ns + round(host_ns * (1 + drift_ppm * 1e-6))
        clock.add(RoundTrip(device_ns, host_ns - int(out_ns), host_ns + int(back_ns)))
        errors_ns.append(clock.to_host_ns(device_ns) - host_ns)
    assert np.abs(errors_ns[16:]).max() < 2e6
    assert abs(clock.drift_ppm - drift_ppm) < 10


def test_a_device_that_restarts_is_followed_at_once():
    clock = ClockMap()
    for second in range(20):
        clock.add(RoundTrip((500 + second) * 10**9, second * 10**9 - 1000, second * 10**9 + 1000))
    clock.add(RoundTrip(0, 30 * 10**9 - 1000, 30 * 10**9 + 1000))
    assert abs(clock.to_host_ns(10**9) - 31 * 10**9) < 1000


@given(st.sampled_from([-3600, -1, 1, 3600]))
def test_a_unit_that_sets_its_clock_does_not_move_the_stamps(step_s):
    timebase = Timebase()
    timebase.api_clock.add(RoundTrip(0, -1000, 1000))
    for number in range(100):
        true_ns, gaze = number * 20 * 10**6, {"gaze2d": [number / 100, 0.5]}
        device_ns = true_ns + 10**15 + step_s * 10**9 * (number >= 50)
        timebase.streamed(gaze, device_ns, true_ns + 5 * 10**6)
        assert abs(timebase.to_host_ns(device_ns, true_ns + 5 * 10**6) - true_ns) <= 5 * 10**6
        if number % 25 == 10:
            timebase.polled(gaze, true_ns)
    assert timebase.to_host_ns(device_ns, true_ns + 5 * 10**6) == true_ns
