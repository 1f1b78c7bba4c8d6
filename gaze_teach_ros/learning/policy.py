"""Diffusion Policy: from pictures and joints to the next run of joint positions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from gaze_teach_ros import yaml_files
from gaze_teach_ros.learning.action_unet import ActionUnet
from gaze_teach_ros.learning.batches import Batch
from gaze_teach_ros.learning.checkpoint import Checkpoint, load_checkpoint
from gaze_teach_ros.learning.image_encoder import ImageEncoder
from gaze_teach_ros.learning.policy_settings import ARM_VALUES, Architecture, PolicyDescription

KIND = "policy"
_SMOOTH_WITHIN = 0.01  # of a half range: the absolute loss is rounded off this near to zero


class Range(nn.Module):
    """Maps each value's demonstrated range into -1 to 1, and back."""

    low: Tensor
    high: Tensor
    unit: Tensor

    def __init__(self, values: int) -> None:
        super().__init__()
        for name, fill in (("low", -1.0), ("high", 1.0), ("unit", 1.0)):
            self.register_buffer(name, torch.full((values,), fill))

    def fit(self, tables: Sequence[NDArray[np.float32]], min_range: float) -> None:
        """A range under `min_range` is an idle joint's noise, and stays small."""
        self.low.copy_(torch.from_numpy(np.min([table.min(0) for table in tables], axis=0)))
        self.high.copy_(torch.from_numpy(np.max([table.max(0) for table in tables], axis=0)))
        self.unit.copy_((self.high - self.low).clamp(min=min_range) / 2)

    def forward(self, values: Tensor) -> Tensor:
        return (values - (self.low + self.high) / 2) / self.unit

    def restore(self, normalised: Tensor) -> Tensor:
        """Never beyond what was demonstrated, so an arm that was idle stays so."""
        return (normalised * self.unit + (self.low + self.high) / 2).clamp(self.low, self.high)


def signal_shares(levels: int) -> list[float]:
    """Of the variance at each noise level: the squared-cosine schedule."""
    left = np.cos((np.linspace(0, 1, levels + 1) + 0.008) / 1.008 * np.pi / 2) ** 2
    return [float(share) for share in np.cumprod(np.maximum(left[1:] / left[:-1], 0.001))]


class DiffusionPolicy(nn.Module):
    """Images are cropped RGB bytes, (batch, observations, cameras, height, width, 3).
    States are (batch, observations, values), oldest first. An arm has ARM_VALUES values.
    """

    _shares: Tensor

    def __init__(self, shape: Architecture, cameras: int, arms: int) -> None:
        super().__init__()
        self.shape, self.values = shape, arms * ARM_VALUES
        self.encoders = nn.ModuleList(ImageEncoder(shape) for _ in range(cameras))
        features = shape.observations * (self.values + cameras * 2 * shape.keypoints)
        self.unet = ActionUnet(
            self.values, features, shape.unet_widths, shape.kernel, shape.level_code
        )
        self.state_range, self.action_range = Range(self.values), Range(self.values)
        shares = signal_shares(shape.noise_levels)
        self.register_buffer("_shares", torch.tensor(shares), persistent=False)
        stride = (shape.noise_levels - shape.lowest_level) // shape.sampling_steps
        levels = [shape.lowest_level + stride * n for n in reversed(range(shape.sampling_steps))]
        passed = [*(shares[level] for level in levels), 1.0]
        self._steps = list(zip(levels, passed, passed[1:], strict=False))

    def see(self, images: Tensor) -> Tensor:
        """Features of each moment, which depend on no other: (batch, moments, features)."""
        scaled = images.flatten(0, 1).float().mul_(2 / 255).sub_(1)
        features = [
            encoder(scaled[:, camera].contiguous().permute(0, 3, 1, 2))
            for camera, encoder in enumerate(self.encoders)
        ]
        return torch.cat(features, dim=1).view(*images.shape[:2], -1)

    def plan(self, seen: Tensor, states: Tensor, noise: Tensor) -> Tensor:
        """DDIM from `noise`, (batch, horizon, values), to actions from the oldest moment on."""
        features, actions = torch.cat([self.state_range(states), seen], dim=2).flatten(1), noise
        for level, share, next_share in self._steps:
            guess = self.unet(actions, torch.full_like(actions[:, 0, 0], level), features)
            signal, rest = share**0.5, (1 - share) ** 0.5
            if self.shape.predicts == "noise":
                clean, noise = (actions - rest * guess) / signal, guess
            else:
                clean, noise = guess, (actions - signal * guess) / rest
            actions = next_share**0.5 * clean.clamp(-1, 1) + (1 - next_share) ** 0.5 * noise
        return self.action_range.restore(actions)

    def forward(self, images: Tensor, states: Tensor, noise: Tensor) -> Tensor:
        """The actions to carry out. The first is for the moment of the newest observation."""
        return self.due(self.plan(self.see(images), states, noise))

    def due(self, horizon: Tensor) -> Tensor:
        return horizon.narrow(1, self.shape.observations - 1, self.shape.actions)

    def loss(self, batch: Batch) -> Tensor:
        states = self.state_range(batch["states"]) + batch["state_noise"]
        features = torch.cat([states, self.see(batch["images"])], dim=2).flatten(1)
        clean, noise = self.action_range(batch["actions"]), batch["noise"]
        share = self._shares[batch["level"]][:, None, None]
        guess = self.unet(
            share.sqrt() * clean + (1 - share).sqrt() * noise, batch["level"], features
        )
        wanted = noise if self.shape.predicts == "noise" else clean
        if self.shape.loss == "absolute":
            return nn.functional.smooth_l1_loss(guess.float(), wanted, beta=_SMOOTH_WITHIN)
        return nn.functional.mse_loss(guess.float(), wanted)


def build_policy(description: PolicyDescription) -> DiffusionPolicy:
    cameras, arms = len(description.cameras), len(description.sides)
    return DiffusionPolicy(description.preset.model, cameras, arms)


def load_policy(path: Path) -> tuple[DiffusionPolicy, PolicyDescription]:
    return policy_of(load_checkpoint(path, KIND), path)


def policy_of(checkpoint: Checkpoint, source: Path) -> tuple[DiffusionPolicy, PolicyDescription]:
    description = yaml_files.validate(PolicyDescription, checkpoint.description, source)
    with _NoRandomStart():
        policy = build_policy(description)
    checkpoint.load_into(policy, source)
    return policy.eval().requires_grad_(False), description


class _NoRandomStart(TorchFunctionMode):
    """Drawing weights that a checkpoint is about to replace takes longer than reading it."""

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if func in (torch.nn.init.kaiming_uniform_, Tensor.normal_):
            return args[0] if args else kwargs["tensor"]
        return func(*args, **(kwargs or {}))
