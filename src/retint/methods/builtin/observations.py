"""Pools any number of marks into the few hundred observations that one solve can take."""

import numpy as np

from retint.color.lab import Floats
from retint.guidance.marks import Marks

MOST_OBSERVATIONS = 400
# Marks whose chroma falls in different bins of this width are kept apart.
COLOR_BIN = 12


def observe(marks: Marks, maps: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each observation's chroma (N, 2), values of `maps` (N, C), and trust (N,).

    Neighboring marks of one color form a group, which is observed at its most central member.
    """
    rows, columns, _ = maps.shape
    places = marks.xy * np.array([columns, rows], np.float32)
    block, width = 2.0, float(COLOR_BIN)
    while True:
        x, y = (places // block).astype(np.int64).T
        a, b = np.round(marks.lab[:, 1:] / width).astype(np.int64).T + 128
        _, groups, sizes = np.unique(
            x << 32 | y << 16 | a << 8 | b, return_inverse=True, return_counts=True
        )
        if len(sizes) <= MOST_OBSERVATIONS:
            break
        growth = max(1.2, (len(sizes) / MOST_OBSERVATIONS) ** 0.4)
        block, width = block * growth, width * growth**0.5

    def mean(values: Floats) -> Floats:
        sums = [np.bincount(groups, column) for column in values.T]
        return np.asarray(np.stack(sums, axis=1) / sizes[:, None], np.float32)

    off_center = np.square(places - mean(places)[groups]).sum(axis=1)
    central = np.lexsort((off_center, groups))[np.cumsum(sizes) - sizes]
    trust = mean(marks.trust[:, None])[:, 0].clip(1e-3)
    return mean(marks.lab[:, 1:]), _bilinear(maps, places[central] - 0.5), trust


def _bilinear(maps: Floats, places: Floats) -> Floats:
    last = np.array(maps.shape[1::-1]) - 1
    places = places.clip(0, last)
    corner = np.minimum(places.astype(int), last - 1)
    (x, y), (right, down) = corner.T, (places - corner).astype(np.float32).T[..., None]
    upper, lower = (maps[row, x] * (1 - right) + maps[row, x + 1] * right for row in (y, y + 1))
    return np.asarray(upper * (1 - down) + lower * down)
