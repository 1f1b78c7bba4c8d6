"""Convolutions in 8 bits, and how a checkpoint stores their weights."""

import functools
from collections.abc import Collection, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.runtime import onednn
from gaze_teach_ros.learning.runtime.convolutions import Packed

_WEIGHT, _SCALE = ".weight", ".weight_scale"
_MANY_WEIGHTS = 2**19


def worthwhile_layers(model: nn.Module) -> list[str]:
    """A picture's layers are bound by arithmetic, and the U-Net's by reading their weights.

    The rest would gain no time, and the first and last are the most sensitive.
    """
    return [
        name
        for name, layer in model.named_modules()
        if (isinstance(layer, nn.Conv2d) and layer.in_channels >= 16 and layer.kernel_size[0] > 1)
        or (isinstance(layer, nn.Conv1d) and layer.weight.numel() >= _MANY_WEIGHTS)
    ]


def quantise(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Whole numbers, and a scale for each output. Their product quantises to the same again."""
    scales = weight.abs().amax(list(range(1, weight.ndim)), keepdim=True).clamp(min=1e-12) / 127
    return (weight / scales).round_().to(torch.int8), scales


def stored(weights: Mapping[str, Tensor], layers: Collection[str]) -> dict[str, Tensor]:
    result = dict(weights)
    for name in layers:
        result[name + _WEIGHT], result[name + _SCALE] = quantise(weights[name + _WEIGHT])
    return result


def unstored(weights: Mapping[str, Tensor]) -> tuple[dict[str, Tensor], list[str]]:
    """The weights in 32 bits, and the layers that were stored in 8."""
    result = dict(weights)
    layers = [name.removesuffix(_SCALE) for name in weights if name.endswith(_SCALE)]
    for name in layers:
        result[name + _WEIGHT] = weights[name + _WEIGHT] * result.pop(name + _SCALE)
    return result, layers


class Int8(Packed):
    """Each input is spread over 0 to 255 by its own range, so an unusual scene is never clipped.

    oneDNN is slow with a zero point. So the input is padded here, and its offset joins the bias.
    """

    def __init__(self, layer: Any) -> None:
        super().__init__(layer)
        self.weight, scales = quantise(self.weight)
        self._scales = scales.flatten()
        self._sums = self.weight.sum((1, 2, 3), dtype=torch.float32) * self._scales
        self._zeros = torch.zeros_like(self._sums, dtype=torch.long)

    def _pack(self, size: list[int]) -> Any:
        padding, stride, dilation, groups = self._geometry
        size[2:] = [length + 2 * more for length, more in zip(size[2:], padding, strict=True)]
        return torch.ops.onednn.qconv_prepack(
            self.weight.contiguous(), self._scales, 1.0, 0, stride, [0, 0], dilation, groups, size
        )

    def _convolve(self, x: Tensor) -> Tensor:
        rows, columns = self._geometry[0]
        x = nn.functional.pad(x.permute(0, 2, 3, 1), [0, 0, columns, columns, rows, rows])
        low, high = x.aminmax()
        step = (high - low).clamp_(min=1e-12).div_(255)
        # Through int32, which PyTorch converts faster. A NaN comes out again through `step`.
        whole = x.sub_(low).div_(step).round_().int().byte().permute(0, 3, 1, 2)
        scales, bias = self._scales * step, torch.addcmul(self._bias, self._sums, low)
        return onednn.convolve_bytes(whole, self.weight, scales, self._zeros, bias, self._geometry)


def require_int8() -> None:
    if not has_int8():
        raise GazeTeachError(
            "int8 needs an x86 processor with VNNI, and PyTorch with oneDNN: on this computer, "
            "use the checkpoint that train-policy wrote"
        )


@functools.cache
def has_int8() -> bool:
    """Without VNNI, oneDNN sums products in 16 bits and silently saturates. So it is tried."""
    if not onednn.has_onednn():
        return False
    layer = nn.Conv1d(64, 16, 1, bias=False)
    nn.init.ones_(layer.weight)
    x = torch.tensor([0.0, 1.0]).repeat(1, 64, 1)
    return bool(torch.allclose(Int8(layer)(x), 64 * x[:, :16]))
