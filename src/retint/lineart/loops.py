"""The loops over pixels that no library has."""

import numpy as np
from numpy.typing import NDArray

from retint.color.pixels import Pixels
from retint.compiled import compiled
from retint.lineart.grid import Bytes, Labels

STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))


@compiled
def flood(relief: Pixels, labels: Labels, open_below: int) -> None:
    """The watershed: negative `labels` take the label that reaches them first as the water rises.

    Level ground is shared evenly. Water moves diagonally only from ground under `open_below`,
    because elsewhere it would slip through a thin slanted line.
    """
    height, width = labels.shape
    # Not `relief.max()`, for which Numba would import SciPy at every start.
    levels = 0
    for value in relief.flat:
        levels = max(levels, int(value) + 1)
    # One first-in, first-out queue a level, as linked lists.
    first, last = np.full(levels, -1, np.int32), np.full(levels, -1, np.int32)
    following = np.empty(height * width, np.int32)

    def push(place: int, level: int) -> None:
        following[place] = -1
        if first[level] < 0:
            first[level] = place
        else:
            following[last[level]] = place
        last[level] = place

    for y in range(height):
        above, row, below = labels[max(y - 1, 0)], labels[y], labels[min(y + 1, height - 1)]
        for x in range(width):
            around = above[x] | below[x] | row[max(x - 1, 0)] | row[min(x + 1, width - 1)]
            if around < 0 and row[x] >= 0:
                push(y * width + x, int(relief[y, x]))
    for level in range(levels):
        while first[level] >= 0:
            y, x = divmod(int(first[level]), width)
            first[level] = following[first[level]]
            for step in range(8 if relief[y, x] < open_below else 4):
                v, u = y + STEPS[step][0], x + STEPS[step][1]
                if 0 <= v < height and 0 <= u < width and labels[v, u] < 0:
                    labels[v, u] = labels[y, x]
                    push(v * width + u, max(level, int(relief[v, u])))


@compiled
def root(parents: Labels, item: int) -> int:
    """The representative of an item's set, in a union-find forest."""
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@compiled
def join(count: int, pairs: Labels) -> Labels:
    """For each of `count` items, the lowest item that `pairs` (N, 2) connect it with."""
    parents = np.arange(count, dtype=np.int32)
    for pair in range(len(pairs)):
        one, other = root(parents, pairs[pair, 0]), root(parents, pairs[pair, 1])
        parents[max(one, other)] = min(one, other)
    for item in range(count):
        parents[item] = parents[parents[item]]
    return parents


@compiled
def most_opaque(layer: Bytes, side: int) -> Bytes:
    """The most opaque RGBA pixel of each block, so that no thin stroke is lost."""
    height, width = layer.shape[:2]
    blocks = np.zeros((-(-height // side), -(-width // side), 4), np.uint8)
    for y in range(height):
        for x in range(width):
            if layer[y, x, 3] and layer[y, x, 3] > blocks[y // side, x // side, 3]:
                for band in range(4):
                    blocks[y // side, x // side, band] = layer[y, x, band]
    return blocks


@compiled
def lift_ink(colors: Pixels, paper: NDArray[np.float32], white: int, ink: Pixels) -> None:
    """Fill `ink` with the thinnest layer that looks like `colors` when it lies on `paper`."""
    height, width, bands = colors.shape
    for y in range(height):
        for x in range(width):
            cover = 0.0
            for band in range(bands):
                if colors[y, x, band] < paper[band]:
                    cover = max(cover, 1 - colors[y, x, band] / paper[band])
            if cover:
                for band in range(bands):
                    lacking = max(0.0, paper[band] - colors[y, x, band])
                    ink[y, x, band] = max(0.0, paper[band] - lacking / cover) + 0.5
                ink[y, x, bands] = cover * white + 0.5


@compiled
def lay_ink(ink: Pixels, labels: Labels, palette: Pixels, white: int, result: Pixels) -> None:
    """Fill `result` with `ink` over the flats. A flat's RGBA color is opaque or clear."""
    height, width, bands = ink.shape
    for y in range(height):
        for x in range(width):
            label, alpha = labels[y, x], ink[y, x, bands - 1]
            for band in range(result.shape[2]):
                result[y, x, band] = palette[label, band]
            if alpha:
                cover = alpha / white if palette[label, 3] else 1.0
                for band in range(3):
                    inked = cover * ink[y, x, min(band, bands - 2)]
                    result[y, x, band] = inked + (1 - cover) * palette[label, band] + 0.5
                if not palette[label, 3]:
                    result[y, x, 3] = alpha


@compiled
def bounding_boxes(labels: Labels, count: int) -> Labels:
    """Top, left, bottom and right for each label; the bottom is 0 for one that is not there."""
    height, width = labels.shape
    boxes = np.zeros((count, 4), np.int32)
    boxes[:, 0], boxes[:, 1] = height, width
    for y in range(height):
        start = 0
        for x in range(1, width + 1):
            if x == width or labels[y, x] != labels[y, start]:
                box = boxes[labels[y, start]]
                box[0], box[1] = min(box[0], y), min(box[1], start)
                box[2], box[3] = y + 1, max(box[3], x)
                start = x
    return boxes
