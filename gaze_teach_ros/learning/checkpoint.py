"""A trained model as one safetensors file. Reading one runs no code."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import replacing
from gaze_teach_ros.learning.checkpoint_header import (
    FORMAT_VERSION,
    JSON_KEYS,
    damaged,
    read_header,
)

_WEIGHTS, _STATE = "model.", "resume."


@dataclass(frozen=True)
class Checkpoint:
    kind: str  # "gaze" or "policy"
    description: dict[str, Any]  # all that it takes to build the model and to feed it
    participants: list[str]  # whose data it saw
    weights: dict[str, Tensor]  # the ones to run: the moving average, if training kept one
    training: dict[str, Any] = field(default_factory=dict)  # settings, step and curves
    state: dict[str, Tensor] = field(default_factory=dict)  # to resume; empty once finished

    @property
    def int8(self) -> bool:
        return any(tensor.dtype == torch.int8 for tensor in self.weights.values())

    def load_into(self, model: nn.Module, source: Path | str) -> None:
        if self.int8:
            raise GazeTeachError(
                f"{source} is an int8 export, which can only be run, on a CPU: "
                "give the checkpoint that it was made from"
            )
        if problem := misfit(model, self.weights):
            raise GazeTeachError(f"{source} does not fit its model ({problem}): train it again")
        model.load_state_dict(self.weights)


def misfit(model: nn.Module, weights: Mapping[str, Tensor]) -> str:
    """The first reason why `weights` are not the model's, or nothing."""
    wanted = model.state_dict()
    for name, tensor in wanted.items():
        if name not in weights:
            return f"{name} is missing"
        if weights[name].shape != tensor.shape:
            return f"{name} is {list(weights[name].shape)}, not {list(tensor.shape)}"
    return next((f"{name} is left over" for name in weights if name not in wanted), "")


def save_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    """A crash at any moment leaves either the old file or the new one."""
    tensors = {
        prefix + name: tensor.detach().cpu().contiguous()
        for prefix, group in ((_WEIGHTS, checkpoint.weights), (_STATE, checkpoint.state))
        for name, tensor in group.items()
    }
    metadata = {key: json.dumps(getattr(checkpoint, key)) for key in JSON_KEYS}
    metadata |= {"format_version": str(FORMAT_VERSION), "kind": checkpoint.kind}
    metadata["crc32"] = _checksum(metadata, tensors)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with replacing(path) as partial:
            save_file(tensors, partial, metadata)
    except SafetensorError as error:
        raise GazeTeachError(f"cannot write {path} ({error}): check the disk's space") from None


def load_checkpoint(path: Path, kind: str) -> Checkpoint:
    metadata = read_header(path, kind)
    with safe_open(path, "pt") as file:
        names = file.keys()
        # Copied, or they would stay mapped to a file that may be overwritten.
        tensors = {name: file.get_tensor(name).clone() for name in names}
    if metadata.pop("crc32") != _checksum(metadata, tensors):
        raise damaged(path)
    return Checkpoint(
        kind,
        weights=under(_WEIGHTS, tensors),
        state=under(_STATE, tensors),
        **{key: json.loads(metadata[key]) for key in JSON_KEYS},
    )


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def _checksum(metadata: Mapping[str, str], tensors: Mapping[str, Tensor]) -> str:
    """safetensors notices a short file, but not a changed byte."""
    layout = {name: [str(tensor.dtype), *tensor.shape] for name, tensor in tensors.items()}
    crc = zlib.crc32(json.dumps([dict(metadata), layout], sort_keys=True).encode())
    for name in sorted(tensors):
        crc = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, crc)
    return f"{crc:08x}"
