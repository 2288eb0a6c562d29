"""Keeps the paint that a fill must not overrule."""

import numpy as np

from retint.lineart.grid import Labels, Mask
from retint.lineart.strokes import SPECK, Strokes

_LOST = 0.2


def kept_blocks(blocks: Labels, strokes: Strokes, *, hard: bool) -> Mask:
    """Which painted blocks keep their own color, whatever the fill gave them.

    For hard strokes, all. A soft stroke that won nothing, such as a blush inside a cheek, has no
    line to be bounded by, and the cheapest cut is its own outline.
    """
    overruled = blocks.take(strokes.at) != strokes.label
    size = np.bincount(strokes.stroke)
    lost = (np.bincount(strokes.stroke, ~overruled) < _LOST * size) & (size >= SPECK)
    return np.asarray(hard | (overruled & lost[strokes.stroke]))


def stamp(labels: Labels, side: int, strokes: Strokes, kept: Mask) -> Labels:
    """Put the `kept` paint on `labels`, whose pixels are `side` to a block."""
    rows, columns = np.divmod(strokes.at[kept], -(-labels.shape[1] // side))
    is_exact = side > 1 and strokes.layer.shape[:2] == labels.shape
    for down, right in np.ndindex(side, side):
        y = np.minimum(rows * side + down, labels.shape[0] - 1)
        x = np.minimum(columns * side + right, labels.shape[1] - 1)
        painted = strokes.layer[y, x, 3] > 0 if is_exact else slice(None)
        labels[y[painted], x[painted]] = strokes.label[kept][painted]
    return labels
