"""The gaze check and the dwell, on a scripted eye whose errors are known in degrees."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze import targets
from gaze_teach_ros.gaze.check import CheckSettings, GazeCheck
from gaze_teach_ros.gaze.dwell import Dwell, DwellSettings
from gaze_teach_ros.gaze.looks import Look, LookFinder
from gaze_teach_ros.video import encode_jpeg
from support.commands import gaze_teach

FOV_DEG, FOCAL_PX = 90, 500
DIRECTIONS_DEG = {"1": (0, 0), "2": (-12, -8), "3": (12, 8), "4": (12, -8), "5": (-12, 8)}
MS = 10**6


def pixel(right_deg, down_deg):
    """Longitude and latitude, so that a step down is exactly its angle."""
    right, down = math.radians(right_deg), math.radians(down_deg)
    return 500 + FOCAL_PX * math.tan(right), 300 + FOCAL_PX * math.tan(down) / math.cos(right)


def check(bias_deg=0.0, noise_deg=0.0, lost=0.0, dropped=0.0, late_ms=0, hidden="", stops_ms=1e9):
    """The head swings all the while. Gaze is at 50 Hz, and sightings at 17 Hz."""
    rng, finder = np.random.default_rng(1), LookFinder()
    running = GazeCheck(CheckSettings(), list(DIRECTIONS_DEG), 0)
    asked = [(0, "1")]
    for t_ms in range(0, 90_000, 20):
        if (captured_ms := t_ms - late_ms) >= 0 and t_ms < stops_ms:
            swing_deg = 8 * math.sin(captured_ms / 400)
            label = next((each for ms, each in asked[::-1] if ms + 300 <= captured_ms), "4")
            right, down = np.add(DIRECTIONS_DEG[label], rng.normal(0, noise_deg, 2))
            gaze = None if rng.random() < lost else pixel(right + swing_deg, down + bias_deg)
            if rng.random() >= dropped:
                finder.add_gaze(captured_ms * MS, gaze)
            if captured_ms % 60 == 0:
                points = {k: pixel(x + swing_deg, y) for k, (x, y) in DIRECTIONS_DEG.items()}
                points.pop(hidden, None)
                finder.add_sighting(targets.Sighting(captured_ms * MS, (1000, 600), points))
        for look in finder.take(FOV_DEG):
            running.feed(look)
        running.tick(t_ms * MS)
        if running.result:
            return running.result
        if running.target != asked[-1][1]:
            asked.append((t_ms, running.target))
    raise AssertionError("the check never ended")


@settings(max_examples=15)
@given(st.floats(0.5, 5), st.floats(0, 0.3))
def test_the_figures_are_the_bias_and_the_noise_put_in(bias_deg, noise_deg):
    result = check(bias_deg, noise_deg)
    assert result.accuracy_deg == pytest.approx(bias_deg, abs=0.1)
    # Two samples, each with noise on two axes.
    assert result.precision_deg == pytest.approx(2 * noise_deg, rel=0.15, abs=0.03)
    assert result.passed == (result.accuracy_deg <= 2)


@pytest.mark.parametrize("how", ["lost", "dropped"])
def test_samples_with_no_eye_and_samples_that_never_come_are_both_loss(how):
    result = check(**{how: 0.35})
    assert (result.loss, result.passed) == (pytest.approx(0.35, abs=0.06), False)


def test_a_noisy_tracker_fails_on_precision():
    result = check(noise_deg=0.8)
    assert (result.accuracy_deg < 1, result.precision_deg > 1, result.passed) == (True, True, False)


def test_a_tracker_that_is_far_off_or_blind_fails():
    assert "never rested on marker" in check(bias_deg=20).summary()
    blind = {"accuracy_deg": None, "precision_deg": None, "loss": 1, "passed": False}
    assert check(lost=1).figures() == blind


def test_late_video_a_hidden_marker_and_silence_are_not_the_trackers_fault():
    assert check(0.5, late_ms=5000).passed
    with pytest.raises(GazeTeachError, match="marker 3 is not in the picture"):
        check(hidden="3")
    with pytest.raises(GazeTeachError, match="not arriving"):
        check(stops_ms=2000)


@pytest.mark.parametrize(
    ("spells", "start_ms"),
    [
        ([(4000, 9), (1000, 1)], 4500),
        ([(5000, 1)], 3500),  # not while the instruction is being spoken
        ([(4000, 9), (400, 1), (200, 9), (1000, 1)], 5100),
        ([(4000, 9), (300, 1), (40, None), (1000, 1)], 4500),
        ([(4000, 9), (300, 1), (300, None), (1000, 1)], 5100),
        ([(9000, 3.5)], None),
    ],
)
def test_a_dwell_takes_half_a_second_on_the_marker(spells, start_ms):
    dwell = Dwell(DwellSettings(), 0)
    angles_deg = [angle for length_ms, angle in spells for _ in range(length_ms // 20)]
    looks = (
        Look(20 * n * MS, a is not None, frozenset([""]), {} if a is None else {"": (0, a)})
        for n, a in enumerate(angles_deg)
    )
    assert next((look.stamp_ns // MS for look in looks if dwell.feed(look)), None) == start_ms


def test_a_hidden_desk_marker_is_reported_once_each_time():
    dwell = Dwell(DwellSettings(), 0)
    looks = [Look(s * 10**9, True, frozenset([""] * (s == 10)), {}) for s in range(20)]
    assert [s for s, look in enumerate(looks) if dwell.misses_marker(look)] == [6, 13]


def test_the_printed_dots_are_found_in_a_slanted_photograph(tmp_path):
    assert gaze_teach("markers", tmp_path).returncode == 0
    for name, page in (("gaze_check", targets.SHEET), ("desk_marker", targets.DESK)):
        printed = cv2.imread(str(tmp_path / f"{name}.png"))
        corners = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]) * printed.shape[1::-1]
        seen = np.float32([(300, 80), (700, 110), (800, 480), (160, 430)])
        warp = cv2.getPerspectiveTransform(corners.astype("f4"), seen)
        photo = cv2.warpPerspective(printed, warp, (960, 540), borderValue=(180, 180, 180))
        red = cv2.inRange(photo, (0, 0, 200), (80, 80, 255))
        dots = cv2.connectedComponentsWithStats(red)[3][1:] + 0.5
        found = targets.find(page, 0, encode_jpeg(photo)).points
        assert len(found) == len(dots) == len(page.targets)
        assert all(min(math.dist(point, dot) for dot in dots) < 1.5 for point in found.values())
