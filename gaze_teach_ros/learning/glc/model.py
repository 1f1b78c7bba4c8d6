"""The network: an MViT encoder, the global-local correlation, and a decoder with skips."""

import functools
import itertools
from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn import functional

from gaze_teach_ros.learning.glc.blocks import SAME, Attention, Block, Correlation, Grid, layer_norm
from gaze_teach_ros.learning.glc.preset import CELL_PX, Network

_MEAN, _SPREAD = 0.45, 0.225
_IN_SPACE: Grid = (1, 2, 2)
_IN_TIME: Grid = (2, 1, 1)
_DECODER_HEADS = (8, 4, 4, 2)


class Glc(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, width = network, network.width
        self._grid = (network.frames // 2, network.cells, network.cells)
        self.pos_embed_spatial = nn.Parameter(torch.empty(1, network.cells**2, width))
        self.pos_embed_temporal = nn.Parameter(torch.empty(1, self._grid[0], width))
        patches = nn.Conv3d(3, width, (3, 7, 7), (2, CELL_PX, CELL_PX), (1, 3, 3))
        self.patch_embed = nn.Sequential(OrderedDict(proj=patches))
        self.global_embed = _global_embedding(width, self._grid)
        self.blocks = _encoder(network)
        self._stage_ends = {end - 1 for end in itertools.accumulate(network.depths[:-1])}
        top = 8 * width
        correlation = Correlation(top, 8, 1, SAME)
        self.global_fuse = Block(correlation, (top, 4 * top, top), None, 2 * network.drop_path)
        self.norm = layer_norm(2 * top)
        for level, heads in enumerate(_DECODER_HEADS):
            block = _decoder_block(network, level, heads)
            self.add_module(f"decode_block{level + 1}", block)
        self.classifier = nn.Conv3d(width, 1, 1)

        for table in (self.pos_embed_spatial, self.pos_embed_temporal):
            nn.init.normal_(table, std=0.02)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.normal_(layer.weight, std=0.02)
                nn.init.zeros_(layer.bias)

    def forward(self, clips: Tensor) -> Tensor:
        """From RGB bytes (batch, frames, size, size, 3) to logits (batch, frames, cells, cells)."""
        video = (clips.to(self.classifier.weight.dtype) / 255 - _MEAN) / _SPREAD
        patches = self.patch_embed(video.movedim(-1, 1))
        position = self.pos_embed_spatial[:, None] + self.pos_embed_temporal[:, :, None]
        local = patches.movedim(1, -1).flatten(1, 3) + position.flatten(1, 2)
        tokens, grid = torch.cat([self.global_embed(patches)[:, None], local], 1), self._grid

        skips = []
        for number, block in enumerate(self.blocks):
            tokens, grid = block(tokens, grid)
            skips += [tokens] * (number in self._stage_ends)
        tokens = self.norm(torch.cat([tokens, self.global_fuse(tokens, grid)[0]], -1))
        for level in range(1, 5):
            tokens, grid = self.get_submodule(f"decode_block{level}")(tokens, grid)
            tokens = tokens + skips.pop() if skips else tokens

        # The classifier is linear, so the last skip passes it before it is stretched in time.
        weight = self.classifier.weight.flatten()
        skipped = _stretched((local @ weight).view(-1, 1, *self._grid), _IN_TIME)[:, 0]
        logits: Tensor = (tokens @ weight)[:, 1:].unflatten(1, grid) + skipped
        assert self.classifier.bias is not None
        return logits + self.classifier.bias


def _global_embedding(width: int, grid: Grid) -> nn.Sequential:
    layers: OrderedDict[str, nn.Module] = OrderedDict()
    for n in range(3):
        layers[f"bn_{n}"], layers[f"relu_{n}"] = nn.BatchNorm3d(width), nn.ReLU()
        layers[f"proj_{n + 1}"] = nn.Conv3d(width, width, 3, _IN_SPACE, 1)
    layers["flatten"] = nn.Flatten()
    layers["linear"] = nn.Linear(width * grid[0] * (grid[1] // 8) * (grid[2] // 8), width)
    return nn.Sequential(layers)


def _encoder(network: Network) -> nn.ModuleList:
    """A stage's first block halves the grid, and its last doubles the width."""
    blocks = nn.ModuleList()
    for stage, depth in enumerate(network.depths):
        width = network.width * 2**stage
        for place in range(depth):
            halves, widens = stage > 0 and place == 0, stage < 3 and place == depth - 1
            stride = _IN_SPACE if halves else None
            attention = Attention(width, 2**stage, network.key_strides[stage], stride)
            drop_path = network.drop_path * len(blocks) / (sum(network.depths) - 1)
            widths = (width, 4 * width, width * (1 + widens))
            blocks.append(Block(attention, widths, _halved if halves else None, drop_path))
    return blocks


def _decoder_block(network: Network, level: int, heads: int) -> Block:
    width, stride = network.width * 16 // 2**level, _IN_SPACE if level < 3 else _IN_TIME
    attention = Attention(width, heads, 2 * network.key_strides[3 - level], stride, up=True)
    stretch = functools.partial(_stretched, factors=stride)
    return Block(attention, (width, 2 * width, width // 2), stretch)


def _halved(video: Tensor) -> Tensor:
    pooled: Tensor = functional.max_pool3d(video, (1, 3, 3), _IN_SPACE, (0, 1, 1))
    return pooled


def _stretched(video: Tensor, factors: Grid) -> Tensor:
    stretched: Tensor = functional.interpolate(video, scale_factor=factors, mode="trilinear")
    return stretched
