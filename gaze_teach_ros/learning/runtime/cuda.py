"""On a GPU: a function as one CUDA graph, since launching its small kernels takes most time."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

_WARM_UPS = 3


class Graphed:
    """Takes and gives tensors on the CPU. One thread may call it at a time."""

    def __init__(
        self, function: Callable[..., Tensor], examples: Sequence[Tensor], device: torch.device
    ) -> None:
        self._function = function  # the graph reads its weights, but does not keep them alive
        self._device, self._inputs = device, [each.to(device, copy=True) for each in examples]
        # TF32, which cuDNN uses by default, keeps only 10 bits of each number.
        exact = torch.backends.cudnn.flags(enabled=True, allow_tf32=False)
        with torch.cuda.device(device), torch.no_grad(), exact:
            stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):  # libraries set themselves up outside the capture
                for _ in range(_WARM_UPS):
                    function(*self._inputs)
            self._graph = torch.cuda.CUDAGraph()
            # Another thread may be using the GPU, for gaze or for another policy.
            with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
                self._output = function(*self._inputs)
            self._done = torch.cuda.Event(blocking=True)  # type: ignore[no-untyped-call]
        self(*examples)

    def __call__(self, *inputs: Tensor) -> Tensor:
        with torch.cuda.device(self._device):
            for captured, given in zip(self._inputs, inputs, strict=True):
                captured.copy_(given)
            self._graph.replay()
            self._done.record()
            self._done.synchronize()  # asleep, where the copy below would spin
            return self._output.to("cpu", copy=True)
