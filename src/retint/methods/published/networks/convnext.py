"""ConvNeXt (Liu et al., 2022), as DDColor's encoder."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

EPSILON = 1e-6


class _ChannelNorm(nn.LayerNorm):
    def __init__(self, width: int) -> None:
        super().__init__(width, EPSILON)

    def forward(self, features: Tensor) -> Tensor:
        return super().forward(features.permute(0, 2, 3, 1)).permute(0, 3, 1, 2).contiguous()


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.dwconv = nn.Conv2d(width, width, 7, padding=3, groups=width)
        self.norm = nn.LayerNorm(width, EPSILON)
        self.pwconv1, self.pwconv2 = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.gamma = nn.Parameter(torch.ones(width))

    def forward(self, features: Tensor) -> Tensor:
        mixed = self.norm(self.dwconv(features).permute(0, 2, 3, 1))
        change: Tensor = self.gamma * self.pwconv2(functional.gelu(self.pwconv1(mixed)))
        return features + change.permute(0, 3, 1, 2)


class ConvNeXt(nn.Module):
    def __init__(self, widths: Sequence[int], depths: Sequence[int]) -> None:
        super().__init__()
        stem = nn.Sequential(nn.Conv2d(3, widths[0], 4, 4), _ChannelNorm(widths[0]))
        halvings = (
            nn.Sequential(_ChannelNorm(a), nn.Conv2d(a, b, 2, 2)) for a, b in pairwise(widths)
        )
        self.downsample_layers = nn.ModuleList([stem, *halvings])
        self.stages = nn.ModuleList(
            nn.Sequential(*(_Block(width) for _ in range(depth)))
            for width, depth in zip(widths, depths, strict=True)
        )
        self.norm0, self.norm1, self.norm2, self.norm3 = map(_ChannelNorm, widths)
        # In the checkpoint, but used only by a classifier.
        self.norm = nn.LayerNorm(widths[-1])

    def forward(self, features: Tensor) -> list[Tensor]:
        """Each stage's normalized features, finest first."""
        norms, levels = (self.norm0, self.norm1, self.norm2, self.norm3), []
        for halve, stage, norm in zip(self.downsample_layers, self.stages, norms, strict=True):
            features = stage(halve(features))
            levels.append(norm(features))
        return levels
