"""GLC's speed on one thread: a clip at the published size, and the small preset live.

The baseline is the authors' model if GAZE_TEACH_GLC names a checkout of it (see
docs/gaze-model.md), and otherwise our own definition run eagerly, which is faster than theirs.
Times are the process's CPU time. Weights are random unless --checkpoint gives a published-size one.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from gaze_teach_ros.learning.cache import resized_rgb
from gaze_teach_ros.sim.wearer import SceneRenderer, Wearer
from gaze_teach_ros.video import encode_jpeg

LIVE_FRAMES = 100


def filmed(seed: int, frames: int, size_px: tuple[int, int]) -> np.ndarray:
    """A simulated trial from start to end."""
    wearer = Wearer(seed, "wearable", False)
    start_s = wearer.prepare(1.0, "pink_fork", "green_cup")
    times_s = np.linspace(start_s, wearer.perform(start_s).end_s, frames)
    with closing(SceneRenderer(wearer, *size_px)) as renderer:
        return np.stack([renderer.render(t_s).copy() for t_s in times_s])


def timed(work: Callable, *arguments):
    began_s = time.process_time()
    return work(*arguments), 1e3 * (time.process_time() - began_s)


def published_size(checkpoint: Path | None, clips: int) -> dict:
    import torch

    from gaze_teach_ros.learning.glc.fast import packed
    from gaze_teach_ros.learning.glc.labelling import INT8_AGREEMENT
    from gaze_teach_ros.learning.glc.model import Glc
    from gaze_teach_ros.learning.glc.preset import Network
    from gaze_teach_ros.learning.glc.pretrained import load_predictor
    from gaze_teach_ros.learning.glc.scores import same_peaks
    from gaze_teach_ros.learning.glc.view import plain_view

    sys.path.append(str(Path(__file__).parents[1] / "test"))
    from support.glc_authors import authors_input, authors_model

    authors = authors_model()
    torch.manual_seed(0)
    model = load_predictor(checkpoint).model if checkpoint else Glc(Network()).eval()
    runs = {"baseline": model, "exact": packed(model), "int8": packed(model, int8=True)}
    if authors:
        authors.load_state_dict(model.state_dict())
        runs["baseline"] = lambda clip: authors(authors_input(clip))[:, 0]
    logits, times_ms = {name: [] for name in runs}, {name: [] for name in runs}
    with torch.inference_mode():
        for seed in range(1000, 1000 + clips):
            clip = torch.tensor(plain_view(filmed(seed, 8, (456, 256)), Network()))[None]
            for name, run in runs.items():
                result, spent_ms = timed(run, clip)
                logits[name].append(result)
                times_ms[name].append(spent_ms)
    baseline, exact, int8 = (torch.cat(logits[name]) for name in runs)
    ms = {name: statistics.median(each) for name, each in times_ms.items()}
    agreement = float(same_peaks(int8, baseline).float().mean())
    speedups = {name: round(ms["baseline"] / ms[name], 2) for name in ("exact", "int8")}
    return {
        "speedup": speedups["int8" if agreement >= INT8_AGREEMENT else "exact"],
        **speedups,
        "exact_error": float((exact - baseline).abs().max()),
        "int8_peaks_within_a_cell": round(agreement, 3),
        "frames": 8 * clips,
        "ms": {name: round(each) for name, each in ms.items()},
        "baseline": "the authors' model" if authors else "our model, eager",
        "weights": checkpoint.name if checkpoint else "random",
    }


def live() -> dict:
    """From a robot camera's newest JPEG to its gaze point and heat map."""
    from gaze_teach_ros.learning.glc.model import Glc
    from gaze_teach_ros.learning.glc.predictor import Description, GazePredictor
    from gaze_teach_ros.learning.glc.preset import load_preset

    network, source_px = load_preset("small").network, (320, 240)
    predictor = GazePredictor(Glc(network).eval(), Description(network=network)).quickened()
    size_px = predictor.frame_size_px(source_px)
    jpegs = [encode_jpeg(rgb[..., ::-1]) for rgb in filmed(1000, LIVE_FRAMES, source_px)]
    recent = [resized_rgb(jpegs[0], size_px)] * network.frames

    def on_frame(jpeg: bytes) -> None:
        recent[:] = [*recent[1:], resized_rgb(jpeg, size_px)]
        predictor.predict(np.stack(recent)[None], source_px)

    on_frame(jpegs[0])
    times_ms = [timed(on_frame, jpeg)[1] for jpeg in jpegs]
    median_ms, p99_ms = np.percentile(times_ms, [50, 99]).round(1).tolist()
    return {"live_ms": median_ms, "live_p99_ms": p99_ms}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--checkpoint", type=Path)
    parser.add_argument("--clips", type=int, default=5)
    options = parser.parse_args()
    if find_spec("torch") is None:
        print(json.dumps({"skipped": "no torch: install the `learn` extra"}))
        return
    import torch

    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    print(json.dumps(live() | published_size(options.checkpoint, options.clips)))


if __name__ == "__main__":
    main()
