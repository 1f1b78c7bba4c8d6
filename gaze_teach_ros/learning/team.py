"""The processes that train one model together: this one alone, or those of `torchrun`."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, distributed, nn
from torch.distributed.nn.functional import all_reduce

from gaze_teach_ros.errors import GazeTeachError


@dataclass(frozen=True)
class Team:
    rank: int
    size: int
    device: torch.device

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def seed(self, seed: int) -> None:
        """torch.manual_seed takes a millisecond, to remember the call for each absent device."""
        torch.default_generator.manual_seed(seed)
        if self.device.type == "cuda":
            torch.cuda.manual_seed(seed)

    def mean(self, value: Tensor) -> float:
        total = value.detach().float().clone()
        if self.size > 1:
            distributed.all_reduce(total)
        return float(total) / self.size


def is_leader() -> bool:
    """Whether this is the process that prints and writes."""
    return os.environ.get("RANK", "0") == "0"


def choose_device(typed: str = "auto") -> torch.device:
    """`auto`, `cpu`, `cuda` or `cuda:N`. Under `torchrun`, each process takes its own GPU."""
    if typed == "cpu" or (typed == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    kind, _, number = typed.partition(":")
    number = number or os.environ.get("LOCAL_RANK", "0")
    if kind not in ("auto", "cuda") or not number.isdecimal():
        raise GazeTeachError(f"unknown processor {typed!r}: choose from auto, cpu, cuda, cuda:N")
    if int(number) >= (found := torch.cuda.device_count()):
        raise GazeTeachError(f"PyTorch sees {found} GPUs, so no cuda:{number}: use --on cpu")
    return torch.device("cuda", int(number))


@contextlib.contextmanager
def joined(device: torch.device) -> Iterator[Team]:
    if device.type == "cuda":
        torch.cuda.set_device(device)
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield Team(0, 1, device)
        return
    ours = not distributed.is_initialized()
    if ours:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Team(distributed.get_rank(), distributed.get_world_size(), device)
    finally:
        if ours:
            distributed.destroy_process_group()


@contextlib.contextmanager
def shared_batch_norm(model: nn.Module, team: Team) -> Iterator[None]:
    """Makes batch norm see the whole team's batch. PyTorch's own way needs GPUs."""
    kinds = (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d)
    norms = [each for each in model.modules() if isinstance(each, kinds) and team.size > 1]
    with contextlib.ExitStack() as stack:
        for norm in norms:
            stack.callback(setattr, norm, "__class__", type(norm))
            norm.__class__ = _SharedBatchNorm  # type: ignore[assignment]
        yield


class _SharedBatchNorm(nn.modules.batchnorm._BatchNorm):
    def _check_input_dim(self, x: Tensor) -> None:
        """Any rank will do."""

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return super().forward(x)
        axes, shape = [0, *range(2, x.ndim)], [-1] + [1] * (x.ndim - 2)
        count = x.numel() // x.shape[1] * distributed.get_world_size()
        mean = all_reduce(x.float().sum(axes)) / count  # type: ignore[no-untyped-call]
        centred = x - mean.view(shape)
        variance = all_reduce(centred.square().sum(axes)) / count  # type: ignore[no-untyped-call]
        assert self.running_mean is not None and self.running_var is not None
        assert self.num_batches_tracked is not None and self.momentum is not None
        self.running_mean.lerp_(mean.detach(), self.momentum)
        self.running_var.lerp_(variance.detach() * count / (count - 1), self.momentum)
        self.num_batches_tracked += 1
        scale = self.weight * torch.rsqrt(variance + self.eps)
        normalised: Tensor = centred * scale.view(shape) + self.bias.view(shape)
        return normalised.to(x.dtype)
