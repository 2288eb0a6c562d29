"""Levels color over each surface, so that it stops at outlines and leaves no blotches.

The filter is Gastal and Oliveira's domain transform (2011), with learned distances.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from retint.train.layers import Residual, softplus

WIDTH = 24
PASSES = 2
# The log of the most that one cell's color can count for, against another's.
MOST_TRUST = 6.0
LEAST_SHOWN = 0.05
# A longer line is shrunk to this, or its exponentials would overflow 64 bits.
LONGEST_LINE = 1200.0


class EdgeFinder(nn.Module):
    """Maps `gray`, and features of half its size, to the edges (N, 4, H, W).

    They are a cell's distance from the one to its left and from the one above, the weight of its
    color, and how much of its surface's color it shows: little in a shadow or a highlight.
    """

    def __init__(self, features: int) -> None:
        super().__init__()
        self.contrast = nn.Conv2d(1, WIDTH, 4, 2, 1)
        self.light = nn.Conv2d(1, WIDTH, 2, 2)
        self.entry = nn.Conv2d(features, WIDTH, 1)
        self.blocks = nn.Sequential(Residual(WIDTH), Residual(WIDTH))
        self.head = nn.Conv2d(WIDTH, 4, 3, 1, 1)
        # Edges start everywhere: where there are none at first, none are ever learned.
        self.head.weight.data *= 0.1
        self.head.get_parameter("bias").data[:2] = 1

    def forward(self, gray: Tensor, features: Tensor) -> Tensor:
        detail = gray - functional.avg_pool2d(gray, 5, 1, 2, count_include_pad=False)
        # An edge is one whichever side is darker, and nearly so however faded it is.
        contrast = (self.contrast(25 * detail).abs() + 1).log()
        cells = contrast + self.light(4 * gray - 2) + self.entry(0.3 * features)
        distances, trust, shown = torch.split(self.head(self.blocks(cells)).float(), [2, 1, 1], 1)
        trust, shown = (MOST_TRUST * trust.sigmoid()).exp(), LEAST_SHOWN + shown.sigmoid()
        return torch.cat([softplus(2 * distances), trust, shown], dim=1)


def level(maps: Tensor, edges: Tensor) -> Tensor:
    """Average `maps` (N, C, H, W) along rows and columns, as far as `edges` let them reach."""
    across, down, trust, shown = torch.split(edges.double(), 1, dim=1)
    cells = torch.cat([maps * trust, shown * trust], dim=1)
    for average in [_averaging(across, 3), _averaging(down, 2)] * PASSES:
        cells = average(cells)
    return (shown * cells[:, :-1] / cells[:, -1:]).float()


def _averaging(distances: Tensor, axis: int) -> Callable[[Tensor], Tensor]:
    """The mean along `axis` with weights exp(-distance), which factor into two running sums."""
    length = distances.sum(axis, keepdim=True)
    places = (distances.cumsum(axis) - length / 2) / (length / LONGEST_LINE).clamp(min=1)
    rising, falling = places.exp(), (-places).exp()

    def total(cells: Tensor) -> Tensor:
        before = falling * (rising * cells).cumsum(axis)
        after = rising * (falling * cells).flip(axis).cumsum(axis).flip(axis)
        return before + after - cells

    weights = total(torch.ones_like(places))
    return lambda cells: total(cells) / weights
