"""The two networks of a Diffusion Policy (Chi et al., 2023): an image encoder and a 1-D U-Net."""

import itertools
import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torchvision.models.resnet import BasicBlock

_UNET_GROUPS, _CHANNELS_PER_GROUP = 8, 16


def _group_norm(channels: int) -> nn.Module:
    """In place of batch norm, which clashes with a moving average of the weights."""
    return nn.GroupNorm(channels // _CHANNELS_PER_GROUP, channels)


class ImageEncoder(nn.Module):
    """A ResNet, then where each of some learnt features lies in the picture."""

    def __init__(self, widths: Sequence[int], blocks: int, keypoints: int) -> None:
        super().__init__()
        layers = [nn.Conv2d(3, widths[0], 7, 2, 3, bias=False), _group_norm(widths[0])]
        layers += [nn.MaxPool2d(3, 2, 1), nn.ReLU()]  # as ReLU first, on a quarter of the pixels
        for stage, (before, width) in enumerate(itertools.pairwise([widths[0], *widths])):
            shortcut = [nn.Conv2d(before, width, 1, 2, bias=False), _group_norm(width)]
            halving = {"stride": 2, "downsample": nn.Sequential(*shortcut)} if stage else {}
            layers.append(BasicBlock(before, width, norm_layer=_group_norm, **halving))
            layers += [BasicBlock(width, width, norm_layer=_group_norm) for _ in range(blocks - 1)]
        self.resnet = nn.Sequential(*layers)
        for layer in self.resnet.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, mode="fan_out", nonlinearity="relu")
        self.maps = nn.Conv2d(widths[-1], keypoints, 1)
        self.out = nn.Linear(2 * keypoints, 2 * keypoints)
        self.to(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> Tensor:
        """From (count, 3, height, width), between -1 and 1."""
        maps = self.maps(self.resnet(images))
        with torch.autocast(maps.device.type, enabled=False):  # 16 bits would blur positions
            shares = maps.float().flatten(2).softmax(-1).unflatten(2, maps.shape[2:])
            x, y = (
                along @ torch.linspace(-1, 1, along.shape[2], device=maps.device)
                for along in (shares.sum(2), shares.sum(3))
            )
            return torch.relu(self.out(torch.stack([x, y], dim=2).flatten(1)))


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


class _Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int, condition: int) -> None:
        super().__init__()
        self.first = _normed_conv(inputs, outputs, kernel)
        self.film = nn.Linear(condition, 2 * outputs)
        self.second = _normed_conv(outputs, outputs, kernel)
        self.shortcut = nn.Identity() if inputs == outputs else _ShortConv(inputs, outputs, 1)

    def forward(self, x: Tensor, condition: Tensor) -> Tensor:
        scale, bias = self.film(condition)[..., None].chunk(2, dim=1)
        result: Tensor = self.second(scale * self.first(x) + bias) + self.shortcut(x)
        return result


class _Level(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int, condition: int) -> None:
        super().__init__()
        self.first = _Residual(inputs, outputs, kernel, condition)
        self.second = _Residual(outputs, outputs, kernel, condition)

    def forward(self, x: Tensor, condition: Tensor) -> Tensor:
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
        condition = nn.functional.mish(torch.cat([code, features], dim=1))
        x, skips = self.down[0](actions.transpose(1, 2), condition), []
        for halve, down in zip(self.halve, list(self.down)[1:], strict=True):
            skips.append(x := down(halve(x), condition))  # as published, none at full length
        x = self.middle(x, condition)
        for up, double_length in zip(self.up, self.double_length, strict=True):
            x = double_length(up(torch.cat([x, skips.pop()], dim=1), condition))
        result: Tensor = self.head(x).transpose(1, 2)
        return result
