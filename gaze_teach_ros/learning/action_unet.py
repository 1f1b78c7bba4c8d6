"""A Diffusion Policy's 1-D U-Net (Chi et al., 2023)."""

import itertools
import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

_UNET_GROUPS = 8
_Condition = tuple[Tensor, Tensor]


class _ShortConv(nn.Conv1d):
    """As one matrix product. Over a few time steps, a CPU's convolution mostly shuffles weights."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int = 1) -> None:
        super().__init__(inputs, outputs, kernel, stride, kernel // 2)

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.kernel_size[0]
        taps = nn.functional.pad(x, [kernel // 2] * 2).unfold(2, kernel, self.stride[0])
        rows = taps.transpose(1, 2).flatten(2)
        return nn.functional.linear(rows, self.weight.flatten(1), self.bias).transpose(1, 2)


def _normed_conv(inputs: int, outputs: int, kernel: int) -> nn.Module:
    conv = _ShortConv(inputs, outputs, kernel)
    return nn.Sequential(conv, nn.GroupNorm(_UNET_GROUPS, outputs), nn.Mish())


class Film(nn.Linear):
    """Takes its inputs apart: the first depends only on the level, and the second never does."""

    def forward(self, code: Tensor, features: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(nn.functional.mish(torch.cat([code, features], dim=1)))


class _Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int, condition: int) -> None:
        super().__init__()
        self.first = _normed_conv(inputs, outputs, kernel)
        self.film = Film(condition, 2 * outputs)
        self.second = _normed_conv(outputs, outputs, kernel)
        self.shortcut = nn.Identity() if inputs == outputs else _ShortConv(inputs, outputs, 1)

    def forward(self, x: Tensor, condition: _Condition) -> Tensor:
        scale, bias = self.film(*condition)[..., None].chunk(2, dim=1)
        result: Tensor = self.second(scale * self.first(x) + bias) + self.shortcut(x)
        return result


class _Level(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int, condition: int) -> None:
        super().__init__()
        self.first = _Residual(inputs, outputs, kernel, condition)
        self.second = _Residual(outputs, outputs, kernel, condition)

    def forward(self, x: Tensor, condition: _Condition) -> Tensor:
        result: Tensor = self.second(self.first(x, condition), condition)
        return result


class ActionUnet(nn.Module):
    """Denoises a run of actions, given the noise level and the observations' features."""

    def __init__(
        self, values: int, features: int, widths: Sequence[int], kernel: int, level_code: int
    ) -> None:
        super().__init__()
        self._frequencies, shared = level_code // 2, (kernel, level_code + features)
        self.code = nn.Sequential(
            nn.Linear(level_code, 4 * level_code), nn.Mish(), nn.Linear(4 * level_code, level_code)
        )
        steps = list(itertools.pairwise([values, *widths]))
        self.down = nn.ModuleList(_Level(*step, *shared) for step in steps)
        self.halve = nn.ModuleList(_ShortConv(width, width, 3, 2) for width in widths[:-1])
        self.middle = _Level(widths[-1], widths[-1], *shared)
        self.up = nn.ModuleList(_Level(2 * wide, narrow, *shared) for narrow, wide in steps[:0:-1])
        self.double_length = nn.ModuleList(
            nn.ConvTranspose1d(w, w, 4, 2, 1) for w in widths[-2::-1]
        )
        self.head = nn.Sequential(
            _normed_conv(widths[0], widths[0], kernel), _ShortConv(widths[0], values, 1)
        )

    def forward(self, actions: Tensor, level: Tensor, features: Tensor) -> Tensor:
        """`actions` and the result are (batch, horizon, values)."""
        exponents = torch.linspace(0, -math.log(10_000), self._frequencies, device=level.device)
        angles = level[:, None] * exponents.exp()
        code = self.code(torch.cat([angles.sin(), angles.cos()], dim=1))
        condition = code, features
        x, skips = self.down[0](actions.transpose(1, 2), condition), []
        for halve, down in zip(self.halve, list(self.down)[1:], strict=True):
            skips.append(x := down(halve(x), condition))  # as published, none at full length
        x = self.middle(x, condition)
        for up, double_length in zip(self.up, self.double_length, strict=True):
            x = double_length(up(torch.cat([x, skips.pop()], dim=1), condition))
        result: Tensor = self.head(x).transpose(1, 2)
        return result
