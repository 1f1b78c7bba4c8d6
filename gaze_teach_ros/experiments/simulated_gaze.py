"""The simulated wearer's eye tracker, read with no driver between."""

import itertools
import math

from gaze_teach_ros.experiments.footage import GAZE_LAG_NS, to_ns
from gaze_teach_ros.gaze.check import CheckResult, CheckSettings, GazeCheck
from gaze_teach_ros.gaze.looks import Look
from gaze_teach_ros.gaze.samples import GazeSample
from gaze_teach_ros.gaze.targets import SHEET
from gaze_teach_ros.sim.wearer import Wearer
from gaze_teach_ros.sim.wearer.eyes import DEGREE_WIDTHS

SAMPLE_NS = 20_000_000
_CHECK_SIZE_PX = (1920, 1080)


def gaze_sample(wearer: Wearer, zero_ns: int, tick_ns: int, size_px: tuple[int, int]) -> GazeSample:
    t_ns = tick_ns + GAZE_LAG_NS
    seen = wearer.gaze(t_ns / 1e9)
    x, y = (seen.x, seen.y) if seen else (math.nan, math.nan)
    return GazeSample(
        zero_ns + t_ns,
        x * size_px[0],
        y * size_px[1],
        valid=seen is not None,
        in_image=bool(0 <= x < 1 and 0 <= y < 1),
        sequence=t_ns // SAMPLE_NS,
        device_time_ns=t_ns,
        pupil_left_mm=(seen and seen.pupil_left_mm) or math.nan,
        pupil_right_mm=(seen and seen.pupil_right_mm) or math.nan,
    )


def check_gaze(wearer: Wearer, settings: CheckSettings, from_s: float) -> tuple[CheckResult, float]:
    """The gaze check and when it ended, with each marker exactly where the eyes are."""
    check = GazeCheck(settings, [target.label for target in SHEET.targets], to_ns(from_s))
    ticks_ns = itertools.count(to_ns(from_s), SAMPLE_NS)
    degree_px = DEGREE_WIDTHS * _CHECK_SIZE_PX[0]
    while check.result is None:
        sample = gaze_sample(wearer, 0, next(ticks_ns), _CHECK_SIZE_PX)
        x, y = wearer.truth(sample.stamp_ns / 1e9, *_CHECK_SIZE_PX).gaze
        offsets_deg = {check.target: ((sample.x - x) / degree_px, (sample.y - y) / degree_px)}
        in_view = frozenset(offsets_deg)
        check.feed(
            Look(sample.stamp_ns, sample.valid, in_view, offsets_deg if sample.valid else {})
        )
    return check.result, sample.stamp_ns / 1e9
