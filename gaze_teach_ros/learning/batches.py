"""Batches as a pure function of the seed and the step.

Nothing about the data has to be saved to resume, and any number of processes and workers draws
the same samples with the same augmentation.
"""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, default_collate

from gaze_teach_ros.errors import GazeTeachError

Batch = dict[str, Tensor]
_ORDER, _DRAW = 0, 1  # separate random streams


class Samples(Protocol):
    def __len__(self) -> int: ...

    def sample(self, index: int, rng: np.random.Generator) -> Mapping[str, Any]:
        """Arrays or numbers. Take all randomness from `rng`, a diffusion model's noise included."""


def batches(
    samples: Samples, seed: int, draws: Sequence[range], device: torch.device, workers: int = 0
) -> Iterator[Batch]:
    """One batch for each range of places in an endless run of shuffled passes over `samples`."""
    loader = DataLoader(
        _Draws(samples, seed),
        batch_size=None,
        sampler=draws,
        num_workers=workers,
        pin_memory=device.type == "cuda",
        generator=torch.Generator(),  # or starting it would use up a number of the global one
    )
    for batch in loader:
        if isinstance(batch, GazeTeachError):
            raise batch
        yield {name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()}


class _Draws(Dataset[Batch | GazeTeachError]):
    def __init__(self, samples: Samples, seed: int) -> None:
        self._samples, self._seed, self._count = samples, seed, len(samples)

    def __getitem__(self, places: range) -> Batch | GazeTeachError:
        try:
            batch: Batch = default_collate([self._draw(place) for place in places])
        except GazeTeachError as error:
            return error  # raised in a worker, it would come back wrapped in a traceback
        return batch

    def _draw(self, place: int) -> dict[str, Any]:
        epoch, offset = divmod(place, self._count)
        index = int(_order(self._seed, epoch, self._count)[offset])
        return dict(self._samples.sample(index, np.random.default_rng([self._seed, _DRAW, place])))


@functools.lru_cache(maxsize=4)
def _order(seed: int, epoch: int, count: int) -> NDArray[np.int64]:
    return np.random.default_rng([seed, _ORDER, epoch]).permutation(count)
