"""Stamps against the emulator's true capture times, with drift, late video and an RTP wrap."""

import argparse
import contextlib
import json
import time

import numpy as np

from gaze_teach_ros.devices.glasses3.driver import Glasses3
from gaze_teach_ros.devices.glasses3.settings import GlassesSettings
from gaze_teach_ros.sim.glasses3.faults import Faults
from gaze_teach_ros.sim.glasses3.pattern import PatternSource
from gaze_teach_ros.sim.glasses3.unit import HOST, Glasses3Unit
from gaze_teach_ros.sim.rtsp import Timing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--jitter-ms", type=float, default=2, help="mean API delay, each way")
    options = parser.parse_args()

    source = PatternSource()
    faults = Faults(
        drift_ppm=75,
        video_delay_s=0.5,
        api_jitter_s=options.jitter_ms / 1000,
        timing=Timing(wrap_at_s=options.seconds / 2),
    )
    errors_ms: dict[str, list[float]] = {"gaze": [], "frame": []}
    with contextlib.closing(Glasses3Unit(source, faults)) as unit:
        glasses = Glasses3(
            GlassesSettings(address=HOST, api_port=unit.api_port, rtsp_port=unit.rtsp_port),
            lambda sample: errors_ms["gaze"].append(source.gaze_error_ms(sample, unit.clock)),
            lambda frame: errors_ms["frame"].append(source.frame_error_ms(frame, unit.clock)),
        )
        with contextlib.closing(glasses):
            time.sleep(options.seconds)
    result = {}
    for name, errors in errors_ms.items():
        result[f"{name}_count"] = len(errors)
        result[f"{name}_median_ms"] = round(float(np.median(np.abs(errors))), 3)
        result[f"{name}_worst_ms"] = round(float(np.abs(errors).max()), 3)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
