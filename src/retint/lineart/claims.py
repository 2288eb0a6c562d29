"""What the strokes mean: which closed regions each is meant for, and which stay paper."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.lineart.cells import Cells
from retint.lineart.cut import totals
from retint.lineart.grid import Bytes, Mask, page_size
from retint.lineart.lines import FIRM
from retint.lineart.loops import join
from retint.lineart.regions import BACKGROUND_EDGE, Regions
from retint.lineart.strokes import SPECK, Strokes

# A part of a stroke is meant if it is nearly the largest. With no half in any one region, the
# stroke is meant for all that it crosses.
_NEARLY = 0.7
_CROSSING = 0.1
# To flood the whole surround by mistake is worst, so that takes a clear majority of a stroke.
_CLEAR_MAJORITY = 0.6
# A stroke that only grazes a region with this much room counts for little there.
_GRAZED_ROOM, _GRAZING_TRUST = 0.015, 0.2
# The least that a background measures, as shares of the page's size and area.
_BACKGROUND_ROOM = 0.004
_BACKGROUND_AREA = 0.02
# A bay has less than this share of the page's edge that the stroked backgrounds have.
_BAY = 0.25
# A stroke is in a nook if most rays from it meet a line within this share of the page's size.
_NOOK_DEPTH = 0.05
_RAY_ORIGINS, _RAYS, _EXPOSED = 64, 16, 0.4


@dataclass(frozen=True, eq=False)
class Claims:
    """Which painted blocks lie where they are `meant`, and the `trust` in each: none for a spill
    where another stroke or the paper belongs. `paper` marks the bare backgrounds among the regions.
    """

    meant: Mask
    trust: Floats
    paper: Mask


def find_claims(cells: Cells, regions: Regions, strokes: Strokes, *, hard: bool) -> Claims:
    region_at = regions.of_cell[cells.index.take(strokes.at)]
    stroke, region, size = totals(strokes.stroke, region_at, np.ones(len(region_at)))
    parts = stroke.astype(np.int64) * len(regions) + region
    part_at = np.searchsorted(parts, strokes.stroke.astype(np.int64) * len(regions) + region_at)
    share = size / np.bincount(stroke, size)[stroke]
    largest = np.zeros(stroke.max() + 1)
    np.maximum.at(largest, stroke, share)
    meant = share >= np.where(largest > 0.5, _NEARLY * largest, _CROSSING)[stroke]

    page = page_size(cells.index.shape)
    roomy = regions.room > _BACKGROUND_ROOM * page
    outer = roomy & (regions.edge_length > BACKGROUND_EDGE * page)
    # On a shaded figure a stroke falls into many small parts, and its spill may be the largest.
    surrounds = regions.edge_length > 0.9 * regions.edge_length.sum()
    needed = np.where(surrounds, _CLEAR_MAJORITY, 0.5) * outer
    meant &= np.bincount(stroke, share * outer[region])[stroke] >= needed[region]
    # Nor does a stray pixel among real strokes claim a background.
    meant &= ~outer[region] | (size >= min(SPECK, size.max()) / 4)
    # A stroke in a nook that opens on the background is meant for the nook.
    in_the_open = np.ones(len(stroke), bool)
    for part in np.flatnonzero(meant & outer[region]):
        reach = min(_NOOK_DEPTH * page, regions.room[region[part]] / 2)
        in_the_open[part] = _exposure(cells.strength, strokes.at[part_at == part], reach) > _EXPOSED
    claimed = np.zeros(len(regions), bool)
    claimed[region[meant & in_the_open]] = True

    paper = _bare_backgrounds(cells, regions, claimed, roomy, outer)
    grazed = regions.room[region] > _GRAZED_ROOM * page
    trust = np.select([meant | hard, (claimed | paper)[region], grazed], [1, 0, _GRAZING_TRUST], 1)
    return Claims(meant[part_at], trust[part_at], paper)


def _bare_backgrounds(
    cells: Cells, regions: Regions, claimed: Mask, roomy: Mask, outer: Mask
) -> Mask:
    # Behind a panel's frame or a horizon, the background goes on without touching the edge.
    large = regions.area > _BACKGROUND_AREA * cells.index.size
    bare = ~claimed & (outer | (roomy & large))
    neighbors = regions.of_cell[cells.pairs]
    # A stroked background goes on past the narrows between a figure and the page's edge.
    passages = neighbors[cells.strength.take(cells.saddle) < FIRM]
    for here, there in (passages.T, passages.T[::-1]):
        is_bay = regions.edge_length[there] < _BAY * regions.edge_length[claimed & outer].sum()
        bare[there[(claimed & outer)[here] & outer[there] & is_bay]] = False
    group = join(len(regions), neighbors[bare[neighbors].all(axis=1)])
    return np.asarray(bare & np.isin(group, group[bare & outer]))


def _exposure(lines: Bytes, at: NDArray[np.intp], reach: float) -> float:
    """The share of the rays from the places `at` that meet no line within `reach`."""
    y, x = np.divmod(at[:: 1 + len(at) // _RAY_ORIGINS, None, None], lines.shape[1])
    turns, steps = np.linspace(0, 2 * np.pi, _RAYS, endpoint=False)[:, None], np.arange(reach)
    rows = (y + np.sin(turns) * steps).round().astype(int).clip(0, lines.shape[0] - 1)
    columns = (x + np.cos(turns) * steps).round().astype(int).clip(0, lines.shape[1] - 1)
    return float((lines[rows, columns] < FIRM).all(axis=2).mean())
