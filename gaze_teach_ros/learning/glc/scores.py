"""GLC's labels, loss and measures. Points are (x, y) as shares of the model's square view."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional

_TEMPERATURE = 2.0
_TINY = 1e-10
_LABEL_LEVEL = 0.001
_THRESHOLDS = torch.linspace(0, 0.02, 11)
_FOCAL_SIDES = 0.5 / math.tan(math.radians(30))  # the authors assume a view of 60 degrees


def heat_maps(logits: Tensor) -> Tensor:
    """Each map, in the last two axes, sums to 1."""
    return (logits.float().flatten(-2) / _TEMPERATURE).softmax(-1).view(logits.shape)


def in_view(points: Tensor) -> Tensor:
    return ((points >= 0) & (points < 1)).all(-1)


def label_maps(points: Tensor, cells: int, label_cells: int) -> Tensor:
    """A cut-off Gaussian on the cell that holds the gaze; flat where gaze is NaN or out of view."""
    sigma = 0.3 * ((label_cells - 1) / 2 - 1) + 0.8  # OpenCV's choice for a kernel of that size
    offsets = torch.arange(cells, device=points.device) - (points[..., None] * cells).floor()
    bells = torch.exp(-0.5 * (offsets / sigma) ** 2) * (offsets.abs() <= label_cells // 2)
    maps = bells[..., 1, :, None] * bells[..., 0, None, :]
    maps = torch.where(in_view(points)[..., None, None], maps, 1.0)
    return maps / maps.sum((-2, -1), keepdim=True)


def divergence(first: Tensor, second: Tensor) -> Tensor:
    """KL(first || second), over the entropy of a flat map. GLC puts the prediction first."""
    each = (first * (torch.log(first + _TINY) - torch.log(second + _TINY))).sum((-2, -1))
    return each.mean() / math.log(first.shape[-2] * first.shape[-1])


def peaks(maps: Tensor) -> Tensor:
    """The top of the Gaussian that passes through each map's highest cell and its neighbours."""
    cells, logs = maps.shape[-1], torch.log(maps + _TINY).flatten(-2)
    highest, places = logs.argmax(-1, keepdim=True), []
    for step in (1, cells):
        cell = highest // step % cells
        inside = (cell > 0) & (cell < cells - 1)
        before, top, after = (logs.gather(-1, highest + n * step * inside) for n in (-1, 0, 1))
        places.append(cell + 0.5 + (after - before) / (4 * top - 2 * (before + after) + 1e-6))
    return torch.cat(places, -1) / cells


def same_peaks(first: Tensor, second: Tensor) -> Tensor:
    """For each pair of maps, whether their highest cells are the same or touch."""
    one, other = (
        torch.stack(torch.unravel_index(maps.flatten(-2).argmax(-1), maps.shape[-2:]))
        for maps in (first, second)
    )
    return (one - other).abs().amax(0) <= 1


def centres_of_mass(maps: Tensor) -> Tensor:
    places = (torch.arange(maps.shape[-1], device=maps.device) + 0.5) / maps.shape[-1]
    sums = torch.stack([maps.sum(-2), maps.sum(-1)], -2)
    return (sums * places).sum(-1) / sums.sum(-1)


def angular_errors_deg(maps: Tensor, points: Tensor) -> Tensor:
    """From each map's centre of mass to the gaze."""
    ours, theirs = (
        functional.pad(each - 0.5, (0, 1), value=_FOCAL_SIDES)
        for each in (centres_of_mass(_rescaled(maps)), points)
    )
    sine = torch.linalg.cross(ours, theirs).norm(dim=-1)
    return torch.atan2(sine, (ours * theirs).sum(-1)).rad2deg()


def overlaps(maps: Tensor, labels: Tensor) -> Tensor:
    """Recall and precision of (frames, cells, cells) maps, as (frames, 2, thresholds)."""
    found = _rescaled(maps)[..., None] > _THRESHOLDS.to(maps.device)
    wanted = labels[..., None] > _LABEL_LEVEL
    both = (found & wanted).sum((1, 2))
    return torch.stack([both / each.sum((1, 2)).clamp(min=1) for each in (wanted, found)], 1)


def adaptive_f1(batches: Iterable[Tensor]) -> tuple[float, float, float]:
    """F1, recall and precision from `overlaps`, at the threshold that suits all frames best."""
    recall, precision = torch.cat(list(batches)).mean(0)
    f1 = 2 * recall * precision / (recall + precision).clamp(min=_TINY)
    best = f1.argmax()
    return float(f1[best]), float(recall[best]), float(precision[best])


def _rescaled(maps: Tensor) -> Tensor:
    raised = maps - maps.amin((-2, -1), keepdim=True) + _TINY
    return raised / raised.amax((-2, -1), keepdim=True)
