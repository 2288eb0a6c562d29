"""Straightens a flat's edge where it crosses a gap, and so has no line to hide under."""

import numpy as np
from numpy.typing import NDArray

from retint.compiled import compiled
from retint.lineart.grid import Labels, Mask, borders, page_size

_REACH = 0.008
_CLEAR_MAJORITY = 1.1


def straighten(blocks: Labels, walls: Mask) -> Labels:
    """In place. A few steps of curvature flow, which never carry a color across a line."""
    reach = int(np.clip(_REACH * page_size(blocks.shape), 2, 16))
    for _ in range(reach // 2 + 1):
        here, there = borders(blocks)
        in_the_open = ~(walls.take(here) | walls.take(there))
        if not _vote(blocks, here[in_the_open], there[in_the_open], reach):
            break
    return blocks


@compiled
def _vote(blocks: Labels, here: NDArray[np.intp], there: NDArray[np.intp], reach: int) -> bool:
    """Where one of two neighbors' labels clearly prevails around them, both take it."""
    width, moved = blocks.shape[1], False
    for pair in range(len(here)):
        (y, x), (v, u) = divmod(here[pair], width), divmod(there[pair], width)
        one, other, ones, others = blocks[y, x], blocks[v, u], 0, 0
        if one == other:
            continue
        for row in blocks[max(0, y - reach) : v + reach + 1]:
            for label in row[max(0, x - reach) : u + reach + 1]:
                ones += label == one
                others += label == other
        # A flat that is much the smaller is a detail, not a bump.
        if _CLEAR_MAJORITY * min(ones, others) < max(ones, others) < 4 * min(ones, others):
            blocks[y, x] = blocks[v, u] = one if ones > others else other
            moved = True
    return moved
