"""Geodesic distances from up to 32 labels at once, and the blending of colors by them."""

import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.compiled import vectorized
from retint.methods.strokes.lanes import DISTANCE_LANES, relax
from retint.parallel import cores, spread

Distances = NDArray[np.uint16]

FAR = 65535
# Fine enough to rank paths, and coarse enough that FAR lies beyond a busy picture.
UNITS_PER_LIGHTNESS = 24
# A step costs a little even where the picture is flat, so that there the nearest stroke wins.
STRAIGHT, DIAGONAL = 2, 3
# Sweeps down and up stop after this many pairs, or once a pair shortens the paths by this share.
MOST_SWEEPS, SETTLED = 24, 0.02


def distances_from(
    lightness: Floats, cells: tuple[NDArray[np.intp], NDArray[np.intp]], labels: NDArray[np.intp]
) -> Distances:
    """The least sum of |ΔL*| (H, W, 32) along any path from the cells with each label."""
    distances = np.full((*lightness.shape, DISTANCE_LANES), FAR, np.uint16)
    distances[(*cells, labels)] = 0
    levels = (lightness * UNITS_PER_LIGHTNESS).astype(np.int32, order="C")
    before = np.inf
    for _ in range(MOST_SWEEPS):
        for direction in (1, -1):
            _sweep(distances.reshape(-1), levels, direction)
        total = distances[::8, ::8].min(axis=2).sum(dtype=float)
        if total >= (1 - SETTLED) * before:
            break
        before = total
    return distances


def blend(distances: Distances, colors: Floats) -> Floats:
    """Mix the `colors` (K, 2) of each pixel's three nearest labels by distance to the power −4."""
    table = np.zeros((DISTANCE_LANES, 2), np.float32)
    table[: len(colors)] = colors
    flat = distances.reshape(-1, DISTANCE_LANES)
    chroma = np.empty((len(flat), 2), np.float32)
    parts = zip(np.array_split(flat, cores()), np.array_split(chroma, cores()), strict=True)
    spread(lambda part: _blend(part[0], table, len(colors), part[1]), parts)
    return chroma.reshape(*distances.shape[:2], 2)


@vectorized
def _sweep(distances: Distances, levels: NDArray[np.int32], direction: int) -> None:
    """Extend paths row by row, from the row before and then both ways along the row."""
    height, width = levels.shape
    flat = levels.reshape(-1)

    def extend(pixel: int, source: int, length: int) -> None:
        step = np.uint16(abs(flat[np.uintp(pixel)] - flat[np.uintp(source)]) + length)
        relax(distances, pixel * DISTANCE_LANES, source * DISTANCE_LANES, step)

    for done in range(height):
        row = (done if direction > 0 else height - 1 - done) * width
        for x in range(width):
            pixel, above = row + x, row + x - direction * width
            if done:
                extend(pixel, above, STRAIGHT)
                extend(pixel, above - (x > 0), DIAGONAL)
                extend(pixel, above + (x < width - 1), DIAGONAL)
            extend(pixel, pixel - (x > 0), STRAIGHT)
        for pixel in range(row + width - 2, row - 1, -1):
            extend(pixel, pixel + 1, STRAIGHT)


@vectorized
def _blend(distances: Distances, colors: Floats, count: int, chroma: Floats) -> None:
    def weight(key: int) -> float:
        return float(1 / ((key >> 5) + 0.01) ** 4)

    for pixel in range(len(distances)):
        # A key is a distance and its label, so the four least are kept without a branch.
        first = second = third = fourth = 1 << 40
        for label in range(count):
            key: int = distances[pixel, label] * DISTANCE_LANES + label
            first, key = min(first, key), max(first, key)
            second, key = min(second, key), max(second, key)
            third, key = min(third, key), max(third, key)
            fourth = min(fourth, key)
        # A color fades out as the fourth overtakes it, which leaves no seam.
        fading = 0.999 * weight(fourth)
        total = a = b = 0.0
        for kept in (first, second, third):
            share = weight(kept) - fading
            total += share
            a += share * colors[kept & 31, 0]
            b += share * colors[kept & 31, 1]
        chroma[pixel, 0], chroma[pixel, 1] = a / total, b / total
