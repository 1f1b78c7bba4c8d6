"""A Diffusion Policy's image encoder (Chi et al., 2023)."""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torchvision.models.resnet import BasicBlock

_CHANNELS_PER_GROUP = 16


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
