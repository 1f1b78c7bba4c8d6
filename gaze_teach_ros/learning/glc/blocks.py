"""GLC's three kinds of block: torchvision's MViT block, with attention of our own.

Tokens are (batch, 1 + T x H x W, channels), the global token first. That is already a video with
its channels last, so all heads are pooled in one convolution and nothing is transposed.
Parameters have the names that they have in the authors' checkpoints.
"""

import functools
from collections import OrderedDict
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.video.mvit import MSBlockConfig, MultiscaleBlock

Grid = tuple[int, int, int]  # T, H, W
SAME: Grid = (1, 1, 1)
_KERNEL = 3
layer_norm = functools.partial(nn.LayerNorm, eps=1e-6)


def on_video(change: Callable[[Tensor], Tensor], tokens: Tensor, grid: Grid) -> tuple[Tensor, Grid]:
    """Resamples the local tokens as a (batch, channels, T, H, W) video."""
    video = change(torch.unflatten(tokens[:, 1:], 1, grid).movedim(-1, 1))
    frames, height, width = video.shape[2:]
    local = video.movedim(1, -1).flatten(1, 3)
    return torch.cat([tokens[:, :1].to(local.dtype), local], 1), (frames, height, width)


def _touched(tokens: Tensor, grid: Grid, stride: int) -> tuple[Tensor, Grid]:
    """Only the rows and columns that a kernel meets at that stride, packed side by side.

    At a stride of 16, keys and values are then computed for 3% of the tokens.
    """
    if stride <= _KERNEL:
        return tokens, grid
    last = (grid[1] - 1) // stride * stride + 1
    lines = [n for n in range(min(last + 1, grid[1])) if (n + 1) % stride < _KERNEL]
    places = torch.arange(1, tokens.shape[1], device=tokens.device).view(grid)
    kept = functional.pad(places[:, lines][:, :, lines].flatten(), (1, 0))
    return tokens.index_select(1, kept), (grid[0], len(lines), len(lines))


def _upsampled(video: Tensor, weight: Tensor, stride: tuple[int, ...]) -> Tensor:
    """A depthwise transposed convolution."""
    if torch.is_grad_enabled() or video.is_cuda:
        extra = [step - 1 for step in stride]
        return functional.conv_transpose3d(video, weight, None, stride, 1, extra, len(weight))
    # Forwards on a CPU, a plain convolution over a video with zeros let in is quicker.
    grid = [length * step for length, step in zip(video.shape[2:], stride, strict=True)]
    spread = video.new_zeros(len(video), *grid, len(weight)).movedim(-1, 1)
    spread[..., :: stride[0], :: stride[1], :: stride[2]] = video
    return functional.conv3d(spread, weight.flip(2, 3, 4), None, 1, 1, groups=len(weight))


class Qkv(nn.Linear):
    """One layer that gives queries, keys or values, by their number."""

    def forward(self, tokens: Tensor, part: int) -> Tensor:  # type: ignore[override]
        return functional.linear(tokens, self.weight.chunk(3)[part], self.bias.chunk(3)[part])


class Attention(nn.Module):
    """Queries, keys and values each pass a depthwise convolution that the heads share."""

    def __init__(
        self, width: int, heads: int, key_stride: int, query_stride: Grid | None, up: bool = False
    ) -> None:
        super().__init__()
        self._heads, self._key_stride, size = heads, key_stride, width // heads
        self.qkv, self.proj = Qkv(width, 3 * width), nn.Linear(width, width)
        self._query = query_stride and ("upsample_q" if up else "pool_q")
        if query_stride:
            kind = nn.ConvTranspose3d if up else nn.Conv3d
            query = kind(size, size, _KERNEL, query_stride, 1, groups=size, bias=False)
            self.add_module(str(self._query), query)
            self.norm_q = nn.LayerNorm(size)
        stride = min(key_stride, _KERNEL)
        self.pool_k, self.pool_v = (
            nn.Conv3d(size, size, _KERNEL, (1, stride, stride), 1, groups=size, bias=False)
            for _ in "kv"
        )
        self.norm_k, self.norm_v = nn.LayerNorm(size), nn.LayerNorm(size)

    def forward(self, tokens: Tensor, grid: Grid) -> tuple[Tensor, Grid]:
        read, read_grid = _touched(tokens, grid, self._key_stride)
        k, v = (
            norm(self._by_head(self._convolve(pool, self.qkv(read, part), read_grid)[0]))
            for part, pool, norm in ((1, self.pool_k, self.norm_k), (2, self.pool_v, self.norm_v))
        )
        q = self.qkv(tokens, 0)
        if self._query:
            q, grid = self._convolve(getattr(self, self._query), q, grid)
        q = self.norm_q(self._by_head(q)) if self._query else self._by_head(q)
        return self.proj(self._attend(q, k, v).flatten(2)), grid

    def _attend(self, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        """All are (batch, tokens, heads, channels)."""
        q, k, v = (each.transpose(1, 2) for each in (q, k, v))
        return functional.scaled_dot_product_attention(q, k, v).transpose(1, 2)

    def _by_head(self, tokens: Tensor) -> Tensor:
        return torch.unflatten(tokens, -1, (self._heads, -1))

    def _convolve(
        self, layer: nn.Conv3d | nn.ConvTranspose3d, tokens: Tensor, grid: Grid
    ) -> tuple[Tensor, Grid]:
        weight = layer.weight.repeat(self._heads, 1, 1, 1, 1)

        def convolve(video: Tensor) -> Tensor:
            video = video.contiguous(memory_format=torch.channels_last_3d)
            if layer.transposed:
                return _upsampled(video, weight, layer.stride)
            return functional.conv3d(video, weight, None, layer.stride, 1, groups=len(weight))

        return on_video(convolve, tokens, grid)


class Correlation(Attention):
    """Each token attends to itself and to the global token alone.

    A softmax over two scores is a sigmoid of their difference, so no matrix is built.
    """

    def _attend(self, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        lead = (q * (k[:, :1] - k)).sum(-1, keepdim=True) * q.shape[-1] ** -0.5
        return v + torch.sigmoid(lead) * (v[:, :1] - v)


class Block(MultiscaleBlock):  # type: ignore[misc]
    def __init__(
        self,
        attention: Attention,
        widths: tuple[int, int, int],  # in, hidden and out
        resample: Callable[[Tensor], Tensor] | None = None,  # the residual, as the queries are
        drop_path: float = 0.0,
    ) -> None:
        width, hidden, out = widths
        plain = MSBlockConfig(1, width, width, [], [], [], [])
        with torch.device("meta"):  # all but the norms is replaced
            super().__init__([1, 1, 1], plain, False, False, False, False, 0.0, drop_path)
        self.norm1, self.norm2, self.attn = layer_norm(width), layer_norm(width), attention
        self.mlp = nn.Sequential(
            OrderedDict(fc1=nn.Linear(width, hidden), act=nn.GELU(), fc2=nn.Linear(hidden, out))
        )
        self.proj = nn.Linear(width, out) if width != out else None
        self.pool_skip = resample and functools.partial(on_video, resample)

    @property
    def project(self) -> nn.Module | None:
        """torchvision's name for `proj`."""
        return self.proj

    @project.setter
    def project(self, _: None) -> None:
        pass
