"""On a CPU: the policy with its weights packed for oneDNN, traced to run without Python."""

import copy
import warnings
from collections.abc import Callable, Collection, Sequence

import torch
from torch import Tensor, nn

from gaze_teach_ros.learning.action_unet import Film
from gaze_teach_ros.learning.policy import DiffusionPolicy
from gaze_teach_ros.learning.runtime.convolutions import Packed, PackedTransposed
from gaze_teach_ros.learning.runtime.int8 import Int8, require_int8
from gaze_teach_ros.learning.runtime.onednn import has_onednn

_FEW_WEIGHTS = 2**15  # a 1-D layer with fewer is done before oneDNN has started


def packed(policy: DiffusionPolicy, quantised: Collection[str] = ()) -> DiffusionPolicy:
    """A copy for batches of one. It is exact but for the layers named in `quantised`."""
    if quantised:
        require_int8()
    fast = copy.deepcopy(policy, {id(parameter): parameter for parameter in policy.parameters()})
    for name, layer in policy.named_modules():
        if swap := _swap(layer, name in quantised):
            parent, _, child = name.rpartition(".")
            setattr(fast.get_submodule(parent), child, swap)
    return fast


def _swap(layer: nn.Module, quantised: bool) -> nn.Module | None:
    if isinstance(layer, Film):
        return _SplitFilm(layer)
    if not has_onednn():
        return None
    if isinstance(layer, nn.Conv1d | nn.Conv2d):
        if quantised:
            return Int8(layer)
        if isinstance(layer, nn.Conv2d) or layer.weight.numel() > _FEW_WEIGHTS:
            return Packed(layer)
    if isinstance(layer, nn.ConvTranspose1d):
        return PackedTransposed(layer)
    return None


class _SplitFilm(nn.Module):
    """In a trace, the features' share is worked out once a chunk, and each level's never again."""

    def __init__(self, film: Film) -> None:
        super().__init__()
        self._weight, self._bias = film.weight.detach(), film.bias.detach()
        self._last: tuple[Tensor, Tensor] | None = None

    def forward(self, code: Tensor, features: Tensor) -> Tensor:
        linear, mish, split = nn.functional.linear, nn.functional.mish, int(code.shape[1])
        if self._last is None or self._last[0] is not features:
            self._last = features, linear(mish(features), self._weight[:, split:], self._bias)
        constant = torch.tensor(linear(mish(code), self._weight[:, :split]).numpy())
        return self._last[1] + constant


class Traced:
    """One call runs the whole function, and the GIL is free throughout."""

    def __init__(
        self, function: Callable[..., Tensor], examples: Sequence[Tensor], model: nn.Module
    ) -> None:
        function(*examples)  # layers pack their weights when first run
        # A trace cannot hold packed weights as constants, but knows them again as inputs.
        layers = (each for each in model.modules() if isinstance(each, Packed))
        self._weights = tuple(layer.weight for layer in layers if layer.weight.is_mkldnn)
        with torch.no_grad(), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # that shapes become constants, which they are
            # torch.jit.trace does the same, but never frees what it made.
            graph, _ = torch._C._create_graph_by_tracing(
                lambda *inputs: function(*inputs[: len(examples)]),
                (*examples, *self._weights),
                var_name_lookup_fn=lambda tensor: "",
                strict=True,
                force_outplace=False,
            )
        self._trace = torch._C._create_function_from_graph("policy", graph)
        self(*examples)

    def __call__(self, *inputs: Tensor) -> Tensor:
        # The optimiser would stall an early call, and gains nothing here.
        with torch.inference_mode(), torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
            result: Tensor = self._trace(*inputs, *self._weights)
        return result
