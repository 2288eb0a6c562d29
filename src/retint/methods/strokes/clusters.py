"""Groups colors into labels, and features into classes."""

import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats

ROUNDS = 5
PAIRS_AT_ONCE = 1 << 18


def nearest(points: Floats, centers: Floats) -> NDArray[np.intp]:
    """For each of `points` (N, F), the index of the nearest of `centers` (K, F)."""
    half_squares = np.square(centers).sum(axis=1) / 2
    parts = np.array_split(points, 1 + len(points) * len(centers) // PAIRS_AT_ONCE)
    return np.concatenate([(part @ centers.T - half_squares).argmax(axis=1) for part in parts])


def sums_by(groups: NDArray[np.intp], values: Floats, count: int) -> Floats:
    """The sum (count, C) of `values` (N, C) in each group."""
    return np.stack([np.bincount(groups, v, count) for v in values.T], axis=1, dtype=np.float32)


def k_means(points: Floats, counts: Floats, most: int, radius: float) -> Floats:
    """At most `most` centers, and fewer if every point is then within `radius` of one.

    Each starts at the point furthest from the others, so a small stroke keeps its own color.
    """
    chosen = [int(counts.argmax())]
    gaps = np.full(len(points), np.inf, np.float32)
    while len(chosen) < most:
        gaps = np.minimum(gaps, np.square(points - points[chosen[-1]]).sum(axis=1))
        if gaps.max() <= radius**2:
            break
        chosen.append(int(gaps.argmax()))
    centers = points[chosen]
    weighted = np.column_stack([points * counts[:, None], counts])
    for _ in range(ROUNDS):
        sums = sums_by(nearest(points, centers), weighted, len(centers))
        sums = sums[sums[:, -1] > 0]
        centers = sums[:, :-1] / sums[:, -1:]
    return centers


def color_labels(chroma: Floats, most: int, radius: float) -> tuple[NDArray[np.intp], Floats]:
    """A label for each of any number of colors (N, 2), and each label's mean color (K, 2)."""
    a, b = np.round(chroma).astype(np.intp).clip(-128, 127).T + 128
    bins = a << 8 | b
    counts = np.bincount(bins)
    used = np.flatnonzero(counts)
    colors = np.asarray(sums_by(bins, chroma, len(counts))[used] / counts[used, None], np.float32)
    centers = k_means(colors, counts[used].astype(np.float32), most, radius)
    label_of_bin = np.zeros(len(counts), np.intp)
    label_of_bin[used] = nearest(colors, centers)
    return label_of_bin[bins], centers
