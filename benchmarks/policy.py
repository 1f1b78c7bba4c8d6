"""One chunk of actions from the paper's two-camera policy, against LeRobot's with the same weights.

The sides take turns on the same inputs with the same threads, and each figure is a median of wall
time. `exact` and `int8` encode both observations, as LeRobot does. `int8_ahead` is the wait after
the newest one, when the older was encoded as it came. Errors are against LeRobot's actions, in
normalised units. The weights are random, so they show agreement in numbers and no task's success.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from baselines import lerobot_policy

from gaze_teach_ros.control.arms import GRIPPER_PRESETS, SIDES
from gaze_teach_ros.learning.checkpoint import Checkpoint, save_checkpoint
from gaze_teach_ros.learning.policy import KIND, build_policy
from gaze_teach_ros.learning.policy_settings import PolicyDescription, load_policy_preset
from gaze_teach_ros.learning.recipes import View
from gaze_teach_ros.learning.runtime import int8, load_runtime

CAMERAS = ("cam_high", "cam_low")
WARM_UP = 2


def random_policy(preset: str):
    description = PolicyDescription(
        preset=load_policy_preset(preset),
        cameras=CAMERAS,
        sides=SIDES,
        gripper=GRIPPER_PRESETS["aloha2"].follower,
        camera_px=((640, 480),) * len(CAMERAS),
        phase="pick",
        phase_s=1,
        start=(),
        recipe="baseline",
    )
    torch.manual_seed(0)
    return build_policy(description).eval().requires_grad_(False), description


def runtimes(policy, description, threads: int):
    """Through a file, as a user gets them. Each comes with the seconds that loading took."""
    kinds = {"exact": []} | ({"int8": int8.worthwhile_layers(policy)} if int8.has_int8() else {})
    for name, layers in kinds.items():
        with tempfile.TemporaryDirectory() as folder:
            path, about = Path(folder, "policy.safetensors"), description.model_dump(mode="json")
            weights = int8.stored(policy.state_dict(), layers)
            save_checkpoint(path, Checkpoint(KIND, about, [], weights))
            (runtime, _), load_ms = timed(load_runtime, path, "cpu", threads)
        yield name, runtime, load_ms / 1000


def timed(function, *arguments):
    began_s = time.perf_counter()
    return function(*arguments), 1000 * (time.perf_counter() - began_s)


def lerobot_side(policy):
    """Scaling its pictures and joints is left out of its time, though ours includes it."""
    twin = lerobot_policy.lerobot_twin(policy, CAMERAS).diffusion

    def act(whole, cropped, states, noise):
        images = (whole.movedim(5, 3) / 127.5 - 1).contiguous()
        given = {lerobot_policy.STATE: states, "observation.images": images}
        return timed(twin.generate_actions, given, noise)

    return act


def eager_side(policy):
    return lambda whole, *inputs: timed(policy, *inputs)


def measure(preset: str, baseline_side, threads: int, rounds: int) -> dict[str, float]:
    policy, description = random_policy(preset)
    baseline, ours = baseline_side(policy), list(runtimes(policy, description, threads))
    shape, view, rng = policy.shape, View("baseline", description.preset), np.random.default_rng(0)
    times_ms, errors = defaultdict(list), defaultdict(list)
    for _ in range(WARM_UP + rounds):
        size = (shape.observations, len(CAMERAS), *shape.image_px[::-1], 3)
        whole = rng.integers(256, size=size, dtype=np.uint8)
        cropped = np.array([list(map(view.plain, moment)) for moment in whole])
        states = rng.uniform(-1, 1, (shape.observations, policy.values)).astype(np.float32)
        noise = rng.standard_normal((shape.horizon, policy.values), np.float32)
        with torch.inference_mode():
            wanted, took_ms = baseline(
                *(torch.tensor(x[None]) for x in (whole, cropped, states, noise))
            )
        times_ms["baseline"].append(took_ms)
        for name, runtime, _ in ours:
            seen, see_ms = zip(*(timed(runtime.see, images) for images in cropped), strict=True)
            horizon, plan_ms = timed(runtime.plan, np.array(seen), states, noise)
            times_ms[name].append(sum(see_ms) + plan_ms)
            times_ms[f"{name}_ahead"].append(see_ms[-1] + plan_ms)
            errors[name].append((policy.due(torch.tensor(horizon[None])) - wanted).abs().numpy())
    result = {f"{name}_ms": statistics.median(each[WARM_UP:]) for name, each in times_ms.items()}
    for name, _, load_s in ours:
        result[f"{name}_mean_error"] = np.mean(errors[name])
        result[f"{name}_worst_error"] = np.max(errors[name])
        result[f"{name}_load_s"] = load_s
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    if not lerobot_policy.find_lerobot():
        print(json.dumps({"skipped": lerobot_policy.MISSING}))
        return
    torch.set_num_threads(options.threads)
    # LeRobot cannot build the small preset's encoder, so that is set against our own plain model.
    small = measure("small", eager_side, options.threads, options.rounds)
    paper = measure("paper", lerobot_side, options.threads, options.rounds)
    names = [name for name in ("exact", "int8", "int8_ahead") if f"{name}_ms" in paper]
    result = {name: paper["baseline_ms"] / paper[f"{name}_ms"] for name in names}
    result |= paper | {f"small_{key}": value for key, value in small.items()}
    rounded = {key: float(f"{value:.3g}") for key, value in result.items()}
    print(json.dumps(rounded | {"threads": options.threads}))


if __name__ == "__main__":
    main()
