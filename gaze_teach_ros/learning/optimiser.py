"""One step of training, and all the state that the next one depends on."""

import copy
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from gaze_teach_ros.learning.batches import Batch
from gaze_teach_ros.learning.checkpoint import under
from gaze_teach_ros.learning.schedule import Schedule
from gaze_teach_ros.learning.team import Team

Loss = Callable[[Any, Batch], Tensor]  # of the model and a batch: the mean over its samples


class Optimiser:
    def __init__(self, model: nn.Module, loss: Loss, schedule: Schedule, team: Team) -> None:
        self._model, self._schedule, self._device = model.to(team.device), schedule, team.device
        self._objective: nn.Module = _Objective(model, loss)
        if team.size > 1:
            # Depthwise kernels set it off, by the stride of an axis of length 1.
            warnings.filterwarnings("ignore", "Grad strides do not match bucket view strides")
            self._objective = DistributedDataParallel(self._objective)
        self.result = copy.deepcopy(model).requires_grad_(False) if schedule.ema_power else model
        self._parameters = {n: p for n, p in model.named_parameters() if p.requires_grad}
        groups: dict[float, list[Tensor]] = {}
        for parameter in self._parameters.values():
            decays = schedule.decay_vectors or parameter.ndim > 1
            groups.setdefault(schedule.weight_decay * decays, []).append(parameter)
        self._adam = torch.optim.AdamW(
            [{"params": group, "weight_decay": decay} for decay, group in groups.items()],
            betas=schedule.betas,
            fused=True,
        )
        self._on_gpu = team.device.type == "cuda"
        # GPUs before Ampere have only float16, whose small gradients underflow unless scaled.
        old_gpu = self._on_gpu and not torch.cuda.is_bf16_supported(including_emulation=False)
        self._half = torch.float16 if old_gpu else torch.bfloat16
        self._scaler = torch.GradScaler(team.device.type, enabled=old_gpu)

    def step(self, batch: Batch, step: int, total_steps: int) -> Tensor:
        for group in self._adam.param_groups:
            group["lr"] = self._schedule.rate_at(step, total_steps)
        self._model.train()
        with torch.autocast(self._device.type, self._half, enabled=self._on_gpu):
            loss: Tensor = self._objective(batch)
        torch.autograd.backward(self._scaler.scale(loss))
        if self._schedule.clip_norm:
            self._scaler.unscale_(self._adam)
            nn.utils.clip_grad_norm_(self._parameters.values(), self._schedule.clip_norm)
        self._scaler.step(self._adam)
        self._scaler.update()
        self._adam.zero_grad()
        if self.result is not self._model:
            self._average(self._schedule.ema_decay(step))
        return loss.detach()

    @torch.no_grad()
    def _average(self, decay: float) -> None:
        for mean, live in zip(self.result.parameters(), self._model.parameters(), strict=True):
            mean.lerp_(live, 1 - decay)
        for kept, current in zip(self.result.buffers(), self._model.buffers(), strict=True):
            kept.copy_(current)

    def state(self) -> dict[str, Tensor]:
        """All but the weights of `result`."""
        state = {
            f"adam.{name}/{key}": value
            for name, parameter in self._parameters.items()
            for key, value in self._adam.state.get(parameter, {}).items()
        }
        if self.result is not self._model:
            state |= self._model.state_dict(prefix="live.")
        scaler = self._scaler.state_dict()
        return state | {f"scaler.{key}": torch.tensor(value) for key, value in scaler.items()}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        if self.result is not self._model:
            self._model.load_state_dict(under("live.", state))
        for name, parameter in self._parameters.items():
            for key, value in under(f"adam.{name}/", state).items():
                # Fused AdamW needs its moments laid out in memory as their parameter is.
                blank = torch.empty_like(value if key == "step" else parameter, device=self._device)
                self._adam.state[parameter][key] = blank.copy_(value)
        if scaler := under("scaler.", state):
            self._scaler.load_state_dict({key: value.item() for key, value in scaler.items()})


class _Objective(nn.Module):
    """The loss as a forward pass, which is what DistributedDataParallel watches."""

    def __init__(self, model: nn.Module, loss: Loss) -> None:
        super().__init__()
        self.model, self._loss = model, loss

    def forward(self, batch: Batch) -> Tensor:
        return self._loss(self.model, batch)
