"""Cuts a drawing into cells, whose borders are all the places where a flat could sensibly end.

The cells are the basins of a relief that is deepest far from any line. Their borders follow the
middle of each line, and cross each narrows, which includes every gap. A page has some thousands.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.lineart.grid import UNKNOWN, Bytes, Labels, borders, parts, rim, square
from retint.lineart.lines import Lines
from retint.lineart.loops import flood

_STEPS_A_PIXEL = 8
_PALE_POCKET = 200
# What it costs to cut between two pixels: 1 on paper, falling to a thousandth on a full line.
CUT_COST = (1e-3 ** (np.arange(256) / 255)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Cells:
    """`index` (H, W) is each block's cell, and `clearance` its distance from lines and the edge.

    Each of the `pairs` (N, 2) of neighbors has a border, with the `cost` of cutting along it and a
    `saddle`: the flat index of the place where it is most open. `room` is the radius of the
    largest disc in each cell.
    """

    index: Labels
    count: int
    strength: Bytes
    clearance: Floats
    pairs: Labels
    cost: NDArray[np.float64]
    saddle: NDArray[np.intp]
    area: NDArray[np.intp]
    edge_length: NDArray[np.intp]
    room: Floats


def find_cells(lines: Lines) -> Cells:
    framed = np.pad((~lines.walls).view(np.uint8), 1)
    clearance = cv2.distanceTransform(framed, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    clearance = np.ascontiguousarray(clearance, np.float32)
    strength = lines.strength * lines.walls
    depth = np.minimum(clearance * _STEPS_A_PIXEL, 60_000).astype(np.uint16)
    shore = int(depth.max())
    # Smoothed, so that a border does not wander with the grain of a pencil line.
    ridges = np.maximum(cv2.GaussianBlur(strength, (0, 0), 1), strength // 2) * lines.walls
    relief = np.uint16(shore) - depth + ridges
    hollows = (cv2.erode(relief, square(5)) == relief) & (strength < _PALE_POCKET)
    # A pocket beside a deeper basin is no minimum of the wider window, but needs its cell.
    hollows |= _unseeded_pockets(~lines.walls, hollows)
    count, seeds = parts(hollows, 4)
    index = seeds + UNKNOWN
    if count == 1:
        count, index[:] = 2, 0
    flood(relief, index, shore - _STEPS_A_PIXEL)
    count -= 1
    room = np.zeros(count, np.float32)
    np.maximum.at(room, index.ravel(), clearance.ravel())

    here, there = borders(index)
    ends = index.take(here), index.take(there)
    keys = np.minimum(*ends).astype(np.int64) * count + np.maximum(*ends)
    higher = np.where(relief.take(here) > relief.take(there), here, there)
    order = np.argsort(keys << 16 | relief.take(higher))
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    cost = CUT_COST.take(np.maximum(lines.strength.take(here), lines.strength.take(there)))
    return Cells(
        index,
        count,
        strength,
        clearance,
        pairs=np.stack(np.divmod(keys[order[starts]], count), axis=1).astype(np.int32),
        cost=np.add.reduceat(cost[order].astype(float), starts),
        saddle=higher[order[starts]],
        area=np.bincount(index.ravel(), minlength=count),
        edge_length=np.bincount(rim(index), minlength=count),
        room=room,
    )


def _unseeded_pockets(paper: NDArray[np.bool_], seeds: NDArray[np.bool_]) -> NDArray[np.bool_]:
    count, pockets = parts(paper, 4)
    unseeded = np.arange(count) > 0
    unseeded[pockets[seeds]] = False
    return np.asarray(unseeded.take(pockets))
