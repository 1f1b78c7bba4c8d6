"""Other people's weights: the authors' GLC, and MViT-B 16x4 trained on Kinetics."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.checkpoint import load_checkpoint, misfit
from gaze_teach_ros.learning.glc.model import Glc
from gaze_teach_ros.learning.glc.predictor import KIND, Description, GazePredictor
from gaze_teach_ros.learning.glc.preset import Network

_FROM_TORCHVISION = (
    (r"^conv_proj\.", "patch_embed.proj."),
    (r"^pos_encoding\.(spatial|temporal)_pos$", r"pos_embed_\1"),
    (r"\.project(\.0)?\.", ".proj."),
    (r"\.mlp\.0\.", ".mlp.fc1."),
    (r"\.mlp\.3\.", ".mlp.fc2."),
    (r"\.pool_(.)\.pool\.", r".pool_\1."),
    (r"\.pool_(.)\.norm_act\.0\.", r".norm_\1."),
)
_POSITIONS = ("pos_embed_spatial", "pos_embed_temporal")


def load_predictor(path: Path) -> GazePredictor:
    """From our own checkpoint, or from one of the authors'."""
    if path.suffix == ".safetensors" or not path.is_file():
        return GazePredictor.load(path)
    model, weights = Glc(Network()), _read(path)
    if problem := misfit(model, weights):
        raise GazeTeachError(
            f"{path} is no trained GLC ({problem}): give a file from train-gaze or GLC's authors"
        )
    model.load_state_dict(weights)
    return GazePredictor(model.eval(), Description())


def start_from(model: Glc, source: str) -> list[str]:
    """`source` is `kinetics` or a file. Returns the participants whose data it has seen."""
    seen = []
    if source.lower() == "kinetics":
        weights = _download_kinetics(model.network)
    elif (path := Path(source).expanduser()).suffix == ".safetensors":
        checkpoint = load_checkpoint(path, KIND)
        weights, seen = checkpoint.weights, checkpoint.participants
    else:
        weights = _read(path)
    if "classifier.weight" not in weights:
        weights = _with_encoder(model, weights)
    if problem := misfit(model, weights):
        raise GazeTeachError(
            f"--init {source} does not fit this preset ({problem}): published weights need "
            "--preset paper"
        )
    model.load_state_dict(weights)
    return seen


def _with_encoder(model: Glc, mvit: dict[str, Tensor]) -> dict[str, Tensor]:
    """The model's own weights, but with an MViT classifier's patches, positions and blocks."""
    for pattern, name in _FROM_TORCHVISION:
        mvit = {re.sub(pattern, name, key): tensor for key, tensor in mvit.items()}
    own, encoder = model.state_dict(), ("patch_embed.", "blocks.", *_POSITIONS)
    weights = {key: tensor for key, tensor in own.items() if not key.startswith(encoder)}
    weights |= {key: tensor for key, tensor in mvit.items() if key.startswith(encoder)}
    for key in weights.keys() & _POSITIONS:
        # As a flat table and not as a grid, since that is how the published models began.
        table = weights[key].reshape(1, 1, -1, weights[key].shape[-1])
        weights[key] = functional.interpolate(table, own[key].shape[1:], mode="bilinear")[0]
    return weights


def _download_kinetics(network: Network) -> dict[str, Tensor]:
    from torchvision.models.video import MViT_V1_B_Weights

    if (network.width, network.depths) != (Network().width, Network().depths):
        raise GazeTeachError("Kinetics weights fit only the published size: use --preset paper")
    published = MViT_V1_B_Weights.KINETICS400_V1
    try:
        return dict(published.get_state_dict(check_hash=True, weights_only=True))
    except (OSError, RuntimeError):
        raise GazeTeachError(
            f"cannot download {published.url}: fetch it elsewhere and give --init FILE"
        ) from None


def _read(path: Path) -> dict[str, Tensor]:
    """PyTorch's restricted reader, which builds tensors and plain values and nothing else."""
    if not path.is_file():
        raise GazeTeachError(f"no weights at {path}: --init takes a file, kinetics or random")
    # SlowFast's optimiser state may hold a NumPy number, under NumPy 1's name for it.
    scalar: Any = np.float64().__reduce__()[0]
    numbers: list[Any] = [scalar, (scalar, "numpy.core.multiarray.scalar")]
    numbers += [np.dtype, np.dtypes.Float64DType]
    try:
        with torch.serialization.safe_globals(numbers), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            content = torch.load(path, "cpu", weights_only=True)
        weights = content.get("model_state", content)
        return {k.removeprefix("module."): v for k, v in weights.items() if torch.is_tensor(v)}
    except Exception:  # a damaged pickle can fail in any way at all
        raise GazeTeachError(
            f"{path} is damaged, or holds more than weights and is not safe to open: "
            "download it again"
        ) from None
