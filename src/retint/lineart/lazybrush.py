"""LazyBrush (Sýkora, Dingliana and Collins 2009), cut on cells instead of pixels."""

import numpy as np

from retint.lineart.cells import CUT_COST, Cells
from retint.lineart.claims import Claims
from retint.lineart.cut import Ties, adopt, multiway_cut, totals
from retint.lineart.grid import PAPER, Labels, page_size
from retint.lineart.regions import Regions
from retint.lineart.strokes import SPECK, Strokes

# Weights are lengths of open paper that a stroke would rather cut across than give way.
_LEAST_WORTH = 0.25
_SOFTNESS = 0.5
_PAPER_WORTH = 2.0


def lazybrush(
    cells: Cells, regions: Regions, strokes: Strokes, claims: Claims, *, hard: bool
) -> Labels:
    """Each block's label."""
    ties = _stroke_ties(cells, strokes, claims, hard=hard) + _paper_ties(cells, regions, claims)
    labels = multiway_cut(cells.count, cells.pairs, cells.cost, ties)
    return adopt(labels, cells.pairs, cells.cost).take(cells.index)


def _stroke_ties(cells: Cells, strokes: Strokes, claims: Claims, *, hard: bool) -> Ties:
    """A stroke's worth is shared among its blocks, so that it holds alike at any resolution.

    A hard stroke keeps its own pixels anyway. To deny it a cell is then to cut around it, which
    costs its outline; a soft one gives way for less.
    """
    outline = np.bincount(strokes.stroke, strokes.outline) * (1 if hard else _SOFTNESS)
    size = np.bincount(strokes.stroke)
    least = (
        _LEAST_WORTH
        * page_size(cells.index.shape)
        * np.minimum(1, size / size.max().clip(max=SPECK))
    )
    # Paint on a line says little about either side.
    voice = np.sqrt(CUT_COST.take(cells.strength.take(strokes.at))) * claims.trust
    weight = voice * (np.maximum(outline, least) / size)[strokes.stroke]
    ties = Ties(*totals(cells.index.take(strokes.at), strokes.label, weight))
    return ties[ties.weight > 0]


def _paper_ties(cells: Cells, regions: Regions, claims: Claims) -> Ties:
    """Paper holds a bare background as a stroke along its edge, or across it, would."""
    node = np.flatnonzero(claims.paper[regions.of_cell]).astype(np.int32)
    region = regions.of_cell[node]
    spread = cells.area[node] / np.sqrt(regions.area[region])
    weight = _PAPER_WORTH * spread + cells.edge_length[node]
    return Ties(node, np.full(len(node), PAPER, np.int32), weight)
