"""One step of training, and all the state that the next one depends on."""

import copy
import itertools
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from gaze_teach_ros.learning.batches import Batch
from gaze_teach_ros.learning.checkpoint import under
from gaze_teach_ros.learning.muon import Muon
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
        self._rules = _rules(list(self._parameters.values()), schedule)
        self._on_gpu = team.device.type == "cuda"
        # GPUs before Ampere have only float16, whose small gradients underflow unless scaled.
        old_gpu = self._on_gpu and not torch.cuda.is_bf16_supported(including_emulation=False)
        self._half = torch.float16 if old_gpu else torch.bfloat16
        self._scaler = torch.GradScaler(team.device.type, enabled=old_gpu)

    def step(self, batch: Batch, step: int, total_steps: int) -> Tensor:
        rate = self._schedule.rate_at(step, total_steps)
        self._model.train()
        with torch.autocast(self._device.type, self._half, enabled=self._on_gpu):
            loss: Tensor = self._objective(batch)
        torch.autograd.backward(self._scaler.scale(loss))
        if self._schedule.clip_norm:
            for rule in self._rules:
                self._scaler.unscale_(rule)
            nn.utils.clip_grad_norm_(self._parameters.values(), self._schedule.clip_norm)
        for rule in self._rules:
            for group in rule.param_groups:
                group["lr"] = rate
            self._scaler.step(rule)
            rule.zero_grad()
        self._scaler.update()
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
            f"{type(rule).__name__}.{name}/{key}": value
            for rule in self._rules
            for name, parameter in self._parameters.items()
            for key, value in rule.state.get(parameter, {}).items()
        }
        if self.result is not self._model:
            state |= self._model.state_dict(prefix="live.")
        scaler = self._scaler.state_dict()
        return state | {f"scaler.{key}": torch.tensor(value) for key, value in scaler.items()}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        if self.result is not self._model:
            self._model.load_state_dict(under("live.", state))
        for rule, (name, parameter) in itertools.product(self._rules, self._parameters.items()):
            for key, value in under(f"{type(rule).__name__}.{name}/", state).items():
                # Fused AdamW needs its moments laid out in memory as their parameter is.
                blank = torch.empty_like(value if key == "step" else parameter, device=self._device)
                rule.state[parameter][key] = blank.copy_(value)
        if scaler := under("scaler.", state):
            self._scaler.load_state_dict({key: value.item() for key, value in scaler.items()})


def _rules(parameters: Sequence[Tensor], schedule: Schedule) -> list[torch.optim.Optimizer]:
    matrices = [each for each in parameters if each.ndim > 1]
    vectors = [each for each in parameters if each.ndim <= 1]
    groups = [{"params": vectors, "weight_decay": schedule.weight_decay * schedule.decay_vectors}]
    rules: list[torch.optim.Optimizer] = []
    if schedule.muon:
        rules.append(Muon(matrices, schedule.weight_decay))
    else:
        groups.append({"params": matrices, "weight_decay": schedule.weight_decay})
    return [*rules, torch.optim.AdamW(groups, betas=schedule.betas, fused=True)]


class _Objective(nn.Module):
    """The loss as a forward pass, which is what DistributedDataParallel watches."""

    def __init__(self, model: nn.Module, loss: Loss) -> None:
        super().__init__()
        self.model, self._loss = model, loss

    def forward(self, batch: Batch) -> Tensor:
        return self._loss(self.model, batch)
