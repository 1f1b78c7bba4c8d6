"""Convolutions whose weights are laid out for oneDNN once, where PyTorch does it at every call."""

from typing import Any

import torch
from torch import Tensor, nn

from gaze_teach_ros.learning.runtime import onednn


class Packed(nn.Module):
    """A 1-D layer runs as a picture one pixel high. Channels are last in memory."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self._flat = flat = layer.weight.ndim == 3
        self._geometry: onednn.Geometry = (
            [0] * flat + [*layer.padding],
            [1] * flat + [*layer.stride],
            [1] * flat + [*layer.dilation],
            layer.groups,
        )
        self._bias = torch.zeros(layer.out_channels) if layer.bias is None else layer.bias.detach()
        self.weight: Tensor = layer.weight.detach().unsqueeze(2) if flat else layer.weight.detach()

    def forward(self, x: Tensor) -> Tensor:
        x = (x.unsqueeze(2) if self._flat else x).contiguous(memory_format=torch.channels_last)
        if not self.weight.is_mkldnn:  # the best layout depends on the input's size
            self.weight = self._pack(list(x.shape))
        y = self._convolve(x)
        return y.squeeze(2) if self._flat else y

    def _pack(self, size: list[int]) -> Any:
        weight = self.weight.contiguous(memory_format=torch.channels_last)  # it packs sooner
        return torch.ops.mkldnn._reorder_convolution_weight(weight, *self._geometry, size)

    def _convolve(self, x: Tensor) -> Tensor:
        return onednn.convolve(x, self.weight, self._bias, self._geometry)


class PackedTransposed(Packed):
    def _pack(self, size: list[int]) -> Any:
        padding, *rest = self._geometry
        reorder = torch.ops.mkldnn._reorder_convolution_transpose_weight
        return reorder(self.weight, padding, [0, 0], *rest, size)

    def _convolve(self, x: Tensor) -> Tensor:
        return onednn.convolve_transposed(x, self.weight, self._bias, self._geometry)
