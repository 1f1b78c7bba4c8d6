"""PixMix and the gaze blend of one 320x240 frame, against plain Pillow and NumPy.

Both get the same frames, pictures, gaze and random draws. Times are one thread's CPU time.
"""

import argparse
import json
import time
from contextlib import closing

import cv2
import numpy as np
from baselines import plain_pixmix

from gaze_teach_ros.learning.augment import Fovea, blend
from gaze_teach_ros.learning.fractals import MixingPictures
from gaze_teach_ros.learning.memory import keep_freed_memory
from gaze_teach_ros.learning.pixmix import PixMixSettings, draw_pixmix, pixmix
from gaze_teach_ros.sim.aloha.cameras import CAMERAS, RobotCameras
from gaze_teach_ros.sim.aloha.world import World

SIZE_PX, TURN, FOVEA = (320, 240), 50, Fovea()


def ours(image, picture, draw, gaze):
    return blend(image, pixmix(image, picture, draw), gaze, FOVEA)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=20, help=f"each of {TURN} frames a side")
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    keep_freed_memory()  # as in training, and for both
    rng, world, frames = np.random.default_rng(options.seed), World(), []
    with closing(RobotCameras(True, *SIZE_PX)) as cameras:
        for layout in range(4):
            world.reset(options.seed + layout)
            frames += [cameras.render(world.snapshot(), name) for name in CAMERAS]
    pictures = MixingPictures(SIZE_PX, 32, options.seed)
    spent_s, errors = {ours: 0.0, plain_pixmix.augment: 0.0}, []
    for _ in range(options.turns):  # in turns, so that a change in the machine's load hits both
        cases = [
            (
                frames[rng.integers(len(frames))],
                pictures.draw(rng),
                draw_pixmix(rng, PixMixSettings()),
                rng.uniform(0, np.subtract(SIZE_PX, 1)),
            )
            for _ in range(TURN)
        ]
        for augment in spent_s:
            began_s = time.thread_time()
            for case in cases:
                augment(*case)
            spent_s[augment] += time.thread_time() - began_s
        errors += [np.abs(ours(*c) - 255 * plain_pixmix.augment(*c)).mean() for c in cases[::5]]
    ours_ms, baseline_ms = (1000 * s / (options.turns * TURN) for s in spent_s.values())
    result = {
        "speedup": baseline_ms / ours_ms,
        "ours_ms": ours_ms,
        "baseline_ms": baseline_ms,
        "mean_error_levels": float(np.mean(errors)),
        "worst_frame_error_levels": float(np.max(errors)),
    }
    print(json.dumps({key: round(value, 3) for key, value in result.items()}))


if __name__ == "__main__":
    main()
