"""Training the paper's two-camera policy with the gaze recipe, against LeRobot with plain PixMix.

Each side has a process of its own, and reads the same demonstrations from its own format. A step
is everything: reading, augmenting, both passes, AdamW and, for us alone, the moving average.
The figure is samples a second of CPU time on one thread, by the median step once warm.
`speedup` sets our default, bfloat16 on a CPU that has it, against LeRobot's, which is 32 bits.
With --memory, the peak memory of `train-policy` on ten times as many episodes instead.
"""

import argparse
import functools
import json
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import torch
from baselines import lerobot_policy, plain_pixmix
from baselines.lerobot_policy import ACTION, CAMERA, STATE

from gaze_teach_ros.control.arms import GRIPPER_PRESETS
from gaze_teach_ros.learning.attempts import Selection, find_attempts
from gaze_teach_ros.learning.episodes import Request
from gaze_teach_ros.learning.export import export_demonstrations
from gaze_teach_ros.learning.fractals import MixingPictures
from gaze_teach_ros.learning.pixmix import draw_pixmix
from gaze_teach_ros.learning.policy_data import load_policy_data
from gaze_teach_ros.learning.policy_settings import load_policy_preset
from gaze_teach_ros.learning.policy_training import cpu_has_bfloat16, policy_job
from gaze_teach_ros.learning.training import train

CAMERAS = ("cam_high", "cam_low")
REQUEST = Request(Selection(phase="pick"), GRIPPER_PRESETS["aloha2"].follower, CAMERAS)
WARM_UP = 3
PICTURES = 4  # few, since making them is paid once and only a few steps are timed


class TimedError(Exception):
    """Ends the training before it writes a checkpoint."""


def ours(bags: Path, batch: int, steps: int, bfloat16: bool) -> list[tuple[float, float]]:
    """The CPU time and the loss at the end of each step. `centre` costs what `gaze` does."""
    preset = load_policy_preset("paper", batch=batch, steps=100_000)
    augmentation = preset.augmentation.model_copy(update={"pictures": PICTURES})
    preset = preset.model_copy(update={"augmentation": augmentation, "bfloat16": bfloat16})
    job, ends = policy_job(load_policy_data(bags, REQUEST, preset, "centre")), []

    def report(status) -> None:
        ends.append((time.process_time(), status.loss))
        if status.step == steps:
            raise TimedError

    try:
        out = Path(tempfile.gettempdir(), f"unwritten{os.getpid()}.safetensors")
        train(job, out, on="cpu", save_every_s=np.inf, report=report)
    except TimedError:
        return ends
    raise AssertionError


def lerobot(dataset: Path, batch: int, steps: int, bfloat16: bool) -> list[tuple[float, float]]:
    lerobot_policy.find_lerobot()
    from lerobot.datasets.lerobot_dataset import LeRobotDataset
    from lerobot.policies.diffusion.modeling_diffusion import DiffusionPolicy
    from lerobot.policies.diffusion.processor_diffusion import make_diffusion_pre_post_processors

    preset, rng = load_policy_preset("paper"), np.random.default_rng(0)
    config = lerobot_policy.lerobot_config(preset.model, CAMERAS, 14)
    keys, times_s = [CAMERA + name for name in CAMERAS], np.arange(-1, 15) / preset.model.rate_hz
    moments = {ACTION: list(times_s)} | {key: list(times_s[:2]) for key in (STATE, *keys)}
    frames = LeRobotDataset(
        "local/benchmark",
        dataset,
        delta_timestamps=moments,
        video_backend="pyav",
        return_uint8=True,
    )
    pictures = MixingPictures(preset.model.image_px, PICTURES)

    def collate(samples):
        for sample, key in ((sample, key) for sample in samples for key in keys):
            draw, picture = draw_pixmix(rng, preset.augmentation.pixmix), pictures.draw(rng)
            images = sample[key].permute(0, 2, 3, 1).numpy()
            mixed = [plain_pixmix.augment(rgb, picture, draw, (160, 120)) for rgb in images]
            sample[key] = torch.from_numpy(np.stack(mixed)).permute(0, 3, 1, 2)
        return torch.utils.data.default_collate(samples)

    policy = DiffusionPolicy(config).train()
    prepare, _ = make_diffusion_pre_post_processors(config, frames.meta.stats)
    settings, ends = config.get_optimizer_preset(), []
    optimiser = settings.build(policy.parameters())
    sampler = rng.integers(len(frames), size=batch * steps).tolist()
    for samples in torch.utils.data.DataLoader(frames, batch, sampler=sampler, collate_fn=collate):
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            loss, _ = policy(prepare(samples))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(policy.parameters(), settings.grad_clip_norm)
        optimiser.step()
        optimiser.zero_grad()
        ends.append((time.process_time(), loss.item()))
    return ends


def samples_per_s(side, folder: Path, bits: int, batch: int, steps: int) -> float:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), one_thread) as pool:
        ends = pool.submit(side, folder, batch, WARM_UP + steps, bits == 16).result()
    ends_s, losses = np.transpose(ends)
    steps_s = np.diff(ends_s)[-steps:]
    print(side.__name__, bits, "bits:", steps_s.round(2), "s", losses.round(3), file=sys.stderr)
    return batch / statistics.median(steps_s)


def one_thread() -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)


def measure_speed(bags: Path, scratch: Path, options: argparse.Namespace) -> dict[str, float]:
    export_demonstrations(bags, scratch / "lerobot", "lerobot", REQUEST, 10)
    timed = functools.partial(samples_per_s, batch=options.batch, steps=options.steps)
    rates, result = {}, {"batch": options.batch}
    for bits in (32, 16)[: 1 + cpu_has_bfloat16()]:
        rates[bits] = timed(ours, bags, bits), timed(lerobot, scratch / "lerobot", bits)
        result[f"ours_{bits}_bits"], result[f"baseline_{bits}_bits"] = rates[bits]
    return {"speedup": rates[min(rates)][0] / rates[32][1]} | result


def measure_memory(source: Path, scratch: Path) -> dict[str, float]:
    """The copies are hard links, cache and all."""
    result, attempts = {}, find_attempts(source, Selection()).attempts
    for copies in (1, 10):
        study = scratch / f"times{copies}"
        for copy in range(copies):
            shutil.copytree(source, study / str(copy), copy_function=os.link)
        source = study / "0"  # which is about to get its cache
        command = [Path(sys.executable).with_name("gaze-teach"), "train-policy", study]
        command += ["--recipe", "centre", "--steps", "100", "--out", f"{study}.safetensors"]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=sys.stderr).pid, 0)
        if status:
            sys.exit("train-policy failed")
        result[f"peak_mb_{copies * len(attempts)}_episodes"] = usage.ru_maxrss / 1024
    few_mb, many_mb = result.values()
    return result | {"ratio": many_mb / few_mb}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bags", type=Path, help="demonstrations; simulated if not given")
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--steps", type=int, default=5)
    parser.add_argument("--memory", action="store_true")
    options = parser.parse_args()
    if not (options.memory or lerobot_policy.find_lerobot()):
        print(json.dumps({"skipped": lerobot_policy.MISSING}))
        return
    with tempfile.TemporaryDirectory(dir=options.bags and options.bags.parent) as folder:
        bags = options.bags or Path(folder, "bags")
        if not options.bags:
            from gaze_teach_ros.experiments import simulated_demonstrations as simulated

            episodes = 40 if options.memory else 2
            list(simulated.simulate_demonstrations(bags, episodes, simulated.Script()))
        if options.memory:
            result = measure_memory(bags, Path(folder))
        else:
            result = measure_speed(bags, Path(folder), options)
    print(json.dumps({key: round(value, 2) for key, value in result.items()}))


if __name__ == "__main__":
    main()
