"""Muon (Jordan et al., 2024): momentum, with each matrix's step made orthogonal.

PyTorch's own takes no convolutions, and one small matrix at a time is mostly overhead.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_QUINTIC, _ITERATIONS = (3.4445, -4.775, 2.0315), 5  # the authors' Newton-Schulz iteration
_ADAM_RMS = 0.2  # steps of this size let it share AdamW's learning rate (Liu et al., 2025)


class Muon(torch.optim.Optimizer):
    """For parameters of two axes or more. The first axis makes the rows."""

    def __init__(self, matrices: Sequence[Tensor], weight_decay: float) -> None:
        alike = defaultdict(list)
        for matrix in matrices:
            alike[len(matrix), matrix[0].numel()].append(matrix)
        groups = [{"params": group} for group in alike.values()]
        super().__init__(groups, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            if not (matrices := [each for each in group["params"] if each.grad is not None]):
                continue
            steps = orthogonal(torch.stack([self._look_ahead(each) for each in matrices]))
            size = group["lr"] * _ADAM_RMS * max(steps.shape[1:]) ** 0.5
            for matrix, step in zip(matrices, steps, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(step.reshape(matrix.shape), alpha=size)

    def _look_ahead(self, matrix: Tensor) -> Tensor:
        """Nesterov's momentum."""
        assert matrix.grad is not None
        if not (state := self.state[matrix]):
            state["momentum"] = torch.zeros_like(matrix)
        momentum = state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM)
        return matrix.grad.lerp(momentum, _MOMENTUM).flatten(1)


def orthogonal(matrices: Tensor) -> Tensor:
    """Of (count, rows, columns): the same singular vectors, with values near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonal(matrices.mT).mT
    x: Tensor = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-12)
    a, b, c = _QUINTIC
    for _ in range(_ITERATIONS):
        square = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(square, square, square, beta=b, alpha=c), x, beta=a)
    return x
