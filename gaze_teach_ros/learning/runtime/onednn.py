"""PyTorch's private oneDNN convolutions. The tracer cannot record them, but can call a script."""

import platform
from collections.abc import Callable

import torch
from torch import Tensor

Geometry = tuple[list[int], list[int], list[int], int]  # padding, stride, dilation, groups

_Function = Callable[..., Tensor]
_scripted: Callable[[_Function], _Function] = torch.jit.script_if_tracing


def has_onednn() -> bool:
    built_in = hasattr(torch.ops.mkldnn, "_convolution_pointwise")
    return built_in and platform.machine() in ("x86_64", "AMD64")


@_scripted
def convolve(x: Tensor, weight: Tensor, bias: Tensor, geometry: Geometry) -> Tensor:
    padding, stride, dilation, groups = geometry
    y: Tensor = torch.ops.mkldnn._convolution_pointwise(
        x, weight, bias, padding, stride, dilation, groups, "none", [], ""
    )
    return y


@_scripted
def convolve_transposed(x: Tensor, weight: Tensor, bias: Tensor, geometry: Geometry) -> Tensor:
    padding, stride, dilation, groups = geometry
    y: Tensor = torch.ops.mkldnn._convolution_transpose_pointwise(
        x, weight, bias, padding, [0, 0], stride, dilation, groups, "none", [], ""
    )
    return y


@_scripted
def convolve_bytes(
    x: Tensor, weight: Tensor, scales: Tensor, zeros: Tensor, bias: Tensor, geometry: Geometry
) -> Tensor:
    """To 32 bits. `x` is padded already."""
    _, stride, dilation, groups = geometry
    y: Tensor = torch.ops.onednn.qconv2d_pointwise(
        x, 1.0, 0, weight, scales, zeros, bias, stride, [0, 0], dilation, groups,
        1.0, 0, torch.float32, "none", [], "",
    )  # fmt: skip
    return y
