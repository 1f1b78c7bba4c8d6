"""Checkpoints with random weights. The policy sways the left arm, in the air, near its start."""

import numpy as np
import torch

from gaze_teach_ros.control.arms import GRIPPER_PRESETS, START
from gaze_teach_ros.learning.attempts import Selection
from gaze_teach_ros.learning.checkpoint import Checkpoint, save_checkpoint
from gaze_teach_ros.learning.glc.model import Glc
from gaze_teach_ros.learning.glc.predictor import Description
from gaze_teach_ros.learning.glc.preset import load_preset
from gaze_teach_ros.learning.policy import build_policy
from gaze_teach_ros.learning.policy_settings import PolicyDescription, load_policy_preset

SWAY_RAD = 0.12


def describe(preset="small", **changes):
    sides, cameras = changes.get("sides", ("left",)), changes.get("cameras", ("cam_low",))
    usual = {
        "preset": load_policy_preset(preset),
        "cameras": cameras,
        "sides": sides,
        "gripper": GRIPPER_PRESETS["aloha2"].follower,
        "camera_px": [(320, 240)] * len(cameras),
        "phase": "pick",
        "phase_s": 5.0,
        "start": (*START, 0.75) * len(sides),
        "recipe": "baseline",
    }
    return PolicyDescription(**usual | changes)


def write_policy(path, preset="small", seed=0, spoil=False, **changes):
    """With `spoil`, its actions are NaN."""
    description = describe(preset, **changes)
    torch.manual_seed(seed)
    policy, start = build_policy(description), np.array(description.start, np.float32)
    for limits in (policy.state_range, policy.action_range):
        limits.fit([np.stack([start - SWAY_RAD, start + SWAY_RAD])], 0.0)
    if spoil:
        policy.action_range.unit.fill_(float("nan"))
    about = description.model_dump(mode="json")
    save_checkpoint(path, Checkpoint("policy", about, [], policy.state_dict()))
    return path


def write_gaze_model(path, phase="pick", seed=0):
    preset = load_preset("small")
    about = Description(
        network=preset.network, sampling=preset.sampling, selection=Selection(phase=phase)
    )
    torch.manual_seed(seed)
    weights = Glc(preset.network).state_dict()
    save_checkpoint(path, Checkpoint("gaze", about.model_dump(mode="json"), [], weights))
    return path
