"""A copy of a GLC that only predicts, with its linear layers packed for oneDNN on a CPU."""

import copy
import platform
from typing import Any

import torch
from torch import Tensor, nn

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.glc.blocks import Block, Qkv
from gaze_teach_ros.learning.glc.model import Glc

# Work is done on so many tokens, or numbers, at once, so that what lies between stays in cache.
_ROWS, _PIECE = 512, 2**16
_X86 = ("x86_64", "AMD64")


def packed(model: Glc, int8: bool = False) -> Glc:
    """Exact unless `int8`. Off x86, or without oneDNN, it is the model itself."""
    if not hasattr(torch.ops.mkldnn, "_linear_pointwise") or platform.machine() not in _X86:
        if int8:
            raise GazeTeachError(
                "int8 needs an x86 processor and PyTorch with oneDNN: leave out --int8"
            )
        return model
    kind = _Int8 if int8 else _Exact
    shared = {id(parameter): parameter for parameter in model.parameters()}
    fast = copy.deepcopy(model, shared).eval()
    blocks: list[Any] = [each for each in fast.modules() if isinstance(each, Block)]
    for block in blocks:
        attention, (first, _, second) = block.attn, block.mlp
        attention.qkv = _Parts(attention.qkv, kind)
        attention.proj = kind(attention.proj.weight, attention.proj.bias)
        block.mlp = _InPieces(
            kind(first.weight, first.bias, True), kind(second.weight, second.bias)
        )
        block.proj = block.proj and kind(block.proj.weight, block.proj.bias)
    return fast


class _Exact(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, gelu: bool = False) -> None:
        super().__init__()
        self._bias = bias.detach()
        self._then: tuple[str, list[float], str] = (
            ("gelu", [], "none") if gelu else ("none", [], "")
        )
        self._pack(weight.detach())

    def _pack(self, weight: Tensor) -> None:
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, _ROWS)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = torch.ops.mkldnn._linear_pointwise(x, self._weight, self._bias, *self._then)
        return y


class _Int8(_Exact):
    """Weights have a scale for each output. Activations have one, taken from each input."""

    def _pack(self, weight: Tensor) -> None:
        scales = weight.abs().amax(1).clamp(min=1e-12) / 127
        whole = (weight / scales[:, None]).round().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(whole, None)
        self._scaling = scales, torch.zeros(len(scales), dtype=torch.long)

    def forward(self, x: Tensor) -> Tensor:
        low, high = map(float, x.aminmax())
        scale = max(max(high, 0) - min(low, 0), 1e-12) / 254  # a level is left for rounding `zero`
        zero = -int(min(low, 0) // scale)
        whole, offset = torch.empty(x.shape, dtype=torch.uint8), torch.tensor(zero + 0.5)
        for into, piece in zip(
            *(torch.split(t.flatten(), _PIECE) for t in (whole, x)), strict=True
        ):
            into.copy_(torch.add(offset, piece, alpha=1 / scale))
        layer = (self._weight, *self._scaling, self._bias)
        y: Tensor = torch.ops.onednn.qlinear_pointwise(
            whole, scale, zero, *layer, 1.0, 0, torch.float32, *self._then
        )
        return y


class _InPieces(nn.Sequential):
    def forward(self, tokens: Tensor) -> Tensor:
        pieces = tokens.flatten(0, 1).tensor_split(max(1, tokens[..., 0].numel() // _ROWS))
        done = [nn.Sequential.forward(self, piece) for piece in pieces]  # type: ignore[no-untyped-call]
        return torch.cat(done).view(*tokens.shape[:2], -1)


class _Parts(nn.ModuleList):
    def __init__(self, qkv: Qkv, kind: type[_Exact]) -> None:
        super().__init__(map(kind, qkv.weight.chunk(3), qkv.bias.chunk(3)))

    def forward(self, tokens: Tensor, part: int) -> Tensor:
        projected: Tensor = self[part](tokens)
        return projected
