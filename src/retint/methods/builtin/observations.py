"""Pools any number of marks into the few hundred observations that one solve can take."""

import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.guidance.marks import Marks, group_means

MOST_OBSERVATIONS = 400
# Marks that share a block of this many cells, and a bin of this much chroma, are pooled.
BLOCK, COLOR_BIN = 2.0, 12.0
# Further than this from a group's center, in cells, may lie another thing.
WIDEST_REACH = 0.7
_CORNERS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)], np.float32)


def observe(marks: Marks, maps: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each observation's chroma (N, 2), values of `maps` (N, C), and trust (N,).

    Neighboring marks of one color form a group, which is observed around its most central member.
    """
    rows, columns, _ = maps.shape
    places, chroma = marks.xy * np.array([columns, rows], np.float32), marks.lab[:, 1:]
    block, width = BLOCK, COLOR_BIN
    while True:
        pieces = _groups(places / block, chroma / width)
        # A dab that the grid has cut up would count several times, once for each edge that it
        # overlaps. A second grid, half a block along, joins its pieces.
        joined = _groups(
            group_means(places, pieces) / block + 0.5, group_means(chroma, pieces) / width
        )
        groups = joined[pieces]
        sizes = np.bincount(groups)
        if len(sizes) <= MOST_OBSERVATIONS:
            break
        growth = max(1.2, (len(sizes) / MOST_OBSERVATIONS) ** 0.4)
        block, width = block * growth, width * growth**0.5
    off_center = np.square(places - group_means(places, groups)[groups])
    central = np.lexsort((off_center.sum(axis=1), groups))[np.cumsum(sizes) - sizes]
    reach = np.sqrt(group_means(off_center, groups)).clip(max=WIDEST_REACH)
    seen = np.mean([_bilinear(maps, places[central] + way * reach - 0.5) for way in _CORNERS], 0)
    trust = group_means(marks.trust[:, None], groups)[:, 0].clip(1e-3)
    return group_means(chroma, groups), seen, trust


def _groups(places: Floats, chroma: Floats) -> NDArray[np.intp]:
    """Number the points by the unit square of place and of chroma that they fall in."""
    x, y = places.astype(np.int64).T
    a, b = np.round(chroma).astype(np.int64).T + 128
    return np.unique(x << 32 | y << 16 | a << 8 | b, return_inverse=True)[1]


def _bilinear(maps: Floats, places: Floats) -> Floats:
    last = np.array(maps.shape[1::-1]) - 1
    places = places.clip(0, last)
    corner = np.minimum(places.astype(int), last - 1)
    (x, y), (right, down) = corner.T, (places - corner).astype(np.float32).T[..., None]
    upper, lower = (maps[row, x] * (1 - right) + maps[row, x + 1] * right for row in (y, y + 1))
    return np.asarray(upper * (1 - down) + lower * down)
