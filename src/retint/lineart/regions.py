"""Closed regions: the cells joined wherever neither a line nor a small gap in one parts them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.compiled import compiled
from retint.lineart.cells import Cells
from retint.lineart.grid import Labels, page_size
from retint.lineart.lines import FIRM
from retint.lineart.loops import root

# A narrows is a gap only if the room on both sides is this many times as wide.
_WIDENING = 1.5
# Shares of the page's size: how much of the edge a background has, and how much room.
BACKGROUND_EDGE = 0.1
_CHANNEL = 0.03


@dataclass(frozen=True, eq=False)
class Regions:
    """`of_cell` numbers each cell's region. `room` is the radius of the largest disc in each."""

    of_cell: Labels
    area: NDArray[np.float64]
    edge_length: NDArray[np.float64]
    room: Floats

    def __len__(self) -> int:
        return len(self.area)


def find_regions(cells: Cells, gap: float, waist: float) -> Regions:
    """Gaps of up to `gap` blocks count as closed.

    So does any narrows under `waist` blocks; a wider one must lie at the end of a line.
    """
    line, radius = cells.strength.take(cells.saddle), cells.clearance.take(cells.saddle)
    passable = np.flatnonzero(line < FIRM)
    order = passable[np.argsort(line[passable] - radius[passable], kind="stable")]
    page, pairs, saddles = page_size(cells.index.shape), cells.pairs[order], cells.saddle[order]
    # A channel between a figure and the page's edge does not make the figure a background.
    room, on_edge = cells.room.copy(), cells.edge_length * (cells.room > _CHANNEL * page)
    roots = _join_cells(
        cells.index, cells.clearance, room, on_edge, pairs, saddles, gap, waist, page
    )
    kept, of_cell = np.unique(roots, return_inverse=True)
    area, edge = (np.bincount(of_cell, n).astype(float) for n in (cells.area, cells.edge_length))
    return Regions(of_cell.astype(np.int32), area, edge, room[kept])


@compiled
def _join_cells(
    index: Labels,
    clearance: Floats,
    room: Floats,
    on_edge: NDArray[np.intp],
    pairs: Labels,
    saddles: NDArray[np.intp],
    gap: float,
    waist: float,
    page: float,
) -> Labels:
    """Join across each saddle that is no gap, the widest first.

    Each root gathers its set's `room` and length `on_edge`.
    """
    parents = np.arange(len(room), dtype=np.int32)
    for pair in range(len(pairs)):
        one, other = root(parents, pairs[pair, 0]), root(parents, pairs[pair, 1])
        if one == other:
            continue
        y, x = divmod(saddles[pair], index.shape[1])
        radius = clearance[y, x]
        wide = _WIDENING * radius + 1
        if radius <= gap / 2 + 1 and min(room[one], room[other]) > wide:
            is_outer = min(on_edge[one], on_edge[other]) > BACKGROUND_EDGE * page
            if radius < waist / 2 and not is_outer:
                continue
            # Past a line's end the room opens at once; at a waist between curves it opens slowly.
            reach, opening = int(3 * radius + 0.005 * page + 3), 0.0
            for v in range(max(0, y - reach), min(index.shape[0], y + reach + 1)):
                for u in range(max(0, x - reach), min(index.shape[1], x + reach + 1)):
                    if clearance[v, u] > opening and (v - y) ** 2 + (u - x) ** 2 <= reach**2:
                        region = root(parents, index[v, u])
                        opening = clearance[v, u] if region in (one, other) else opening
            if opening > wide + radius / 2:
                continue
        parents[other], room[one] = one, max(room[one], room[other])
        on_edge[one] += on_edge[other]
    for cell in range(len(room)):
        parents[cell] = root(parents, cell)
    return parents
