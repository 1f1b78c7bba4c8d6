"""A Diffusion Policy's image encoder (Chi et al., 2023)."""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gaze_teach_ros.learning.policy_settings import Architecture

_CHANNELS_PER_GROUP = 16


class ImageEncoder(nn.Module):
    """Convolutions, then where each of some learnt features lies in the picture."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        published = shape.encoder == "resnet"
        self.body = (_resnet if published else _plain)(shape.encoder_widths, shape.encoder_blocks)
        self.maps = nn.Conv2d(shape.encoder_widths[-1], shape.keypoints, 1)
        self.out = nn.Linear(2 * shape.keypoints, 2 * shape.keypoints)
        self.last = nn.ReLU() if published else nn.Identity()  # it would lose half of a few points
        self.to(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> Tensor:
        """From (count, 3, height, width), between -1 and 1."""
        maps = self.maps(self.body(images))
        with torch.autocast(maps.device.type, enabled=False):  # 16 bits would blur positions
            shares = maps.float().flatten(2).softmax(-1).unflatten(2, maps.shape[2:])
            x, y = (
                along @ torch.linspace(-1, 1, along.shape[2], device=maps.device)
                for along in (shares.sum(2), shares.sum(3))
            )
            features: Tensor = self.last(self.out(torch.stack([x, y], dim=2).flatten(1)))
        return features


def _group_norm(channels: int) -> nn.Module:
    """In place of batch norm, which clashes with a moving average of the weights."""
    return nn.GroupNorm(channels // _CHANNELS_PER_GROUP, channels)


def _resnet(widths: Sequence[int], blocks: int) -> nn.Module:
    from torchvision.models.resnet import BasicBlock  # importing it takes seconds

    layers = [nn.Conv2d(3, widths[0], 7, 2, 3, bias=False), _group_norm(widths[0])]
    layers += [nn.MaxPool2d(3, 2, 1), nn.ReLU()]  # as ReLU first, on a quarter of the pixels
    for stage, (before, width) in enumerate(itertools.pairwise([widths[0], *widths])):
        shortcut = [nn.Conv2d(before, width, 1, 2, bias=False), _group_norm(width)]
        halving = {"stride": 2, "downsample": nn.Sequential(*shortcut)} if stage else {}
        layers.append(BasicBlock(before, width, norm_layer=_group_norm, **halving))
        layers += [BasicBlock(width, width, norm_layer=_group_norm) for _ in range(blocks - 1)]
    resnet = nn.Sequential(*layers)
    for layer in resnet.modules():
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight, mode="fan_out", nonlinearity="relu")
    return resnet


def _plain(widths: Sequence[int], blocks: int) -> nn.Module:
    """A convolution that halves the picture for each width, then `blocks` that keep its size."""
    layers: list[nn.Module] = []
    for n, (before, width) in enumerate(itertools.pairwise([3, *widths, *[widths[-1]] * blocks])):
        conv = nn.Conv2d(before, width, 3 if n else 4, 2 if n < len(widths) else 1, 1, bias=False)
        layers += [conv, nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)
