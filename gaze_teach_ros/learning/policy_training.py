"""A policy as a job for the training loop."""

import functools

import torch
from torch import Tensor

from gaze_teach_ros.learning.batches import Batch
from gaze_teach_ros.learning.memory import keep_freed_memory
from gaze_teach_ros.learning.policy import KIND, DiffusionPolicy, build_policy
from gaze_teach_ros.learning.policy_data import PolicyData
from gaze_teach_ros.learning.policy_settings import ARM_VALUES
from gaze_teach_ros.learning.training import Job


def policy_job(data: PolicyData) -> Job:
    preset = data.description.preset
    keep_freed_memory()
    torch.manual_seed(preset.schedule.seed)
    policy = build_policy(data.description)
    episodes = [each.episode for each in data.training.demonstrations]
    policy.state_range.fit([episode.states for episode in episodes], preset.data.min_range)
    policy.action_range.fit([episode.actions for episode in episodes], preset.data.min_range)
    return Job(
        KIND,
        policy,
        functools.partial(_loss, bfloat16=preset.bfloat16 and cpu_has_bfloat16()),
        data.training,
        data.held_out,
        preset.schedule,
        data.description.model_dump(mode="json"),
        data.participants,
        data.checksum(),
        _joint_error,
    )


def cpu_has_bfloat16() -> bool:
    """Without the instructions it is emulated, which is slower than 32 bits."""
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


def _loss(policy: DiffusionPolicy, batch: Batch, bfloat16: bool) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16 and policy.training):
        return policy.loss(batch)


def _joint_error(policy: DiffusionPolicy, batch: Batch) -> dict[str, Tensor]:
    """The worst joint's, between sampled and demonstrated actions. The loss says little of it."""
    errors = policy(batch["images"], batch["states"], batch["noise"]) - policy.due(batch["actions"])
    joints = errors.unflatten(2, (-1, ARM_VALUES))[..., :-1]
    return {"joint_error_rad": joints.abs().amax(dim=(2, 3)).mean()}
