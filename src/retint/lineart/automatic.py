"""Flats without strokes: a color of its own for each closed region."""

import cv2
import numpy as np

from retint.lineart.cells import Cells
from retint.lineart.cut import adopt
from retint.lineart.grid import PAPER, UNKNOWN, Bytes, Labels, page_size
from retint.lineart.regions import Regions

# No bucket could hit a region with less room than this share of the page.
_LEAST_ROOM = 0.002
_SOLID_INK = 48


def automatic(cells: Cells, regions: Regions, gray: Bytes) -> tuple[Labels, Bytes]:
    """Each block's label, and the colors. The region that surrounds the drawing stays paper."""
    tone = np.bincount(regions.of_cell, np.bincount(cells.index.ravel(), gray.ravel()))
    paper_tone = tone / regions.area > _SOLID_INK
    kept = paper_tone & (regions.room >= max(2, _LEAST_ROOM * page_size(gray.shape)))
    sides = (cells.index[0], cells.index[-1], cells.index[:, 0], cells.index[:, -1])
    touches = [np.isin(np.arange(len(regions)), regions.of_cell[side]) for side in sides]
    surrounds = np.all(touches, axis=0) | (regions.edge_length > 0.6 * regions.edge_length.sum())
    colored = np.flatnonzero(kept & ~surrounds)
    labels = np.where(surrounds, PAPER, UNKNOWN).astype(np.int32)
    labels[colored[np.argsort(-regions.area[colored])]] = np.arange(len(colored)) + 1
    of_cell = spread(labels[regions.of_cell], cells)
    return of_cell.take(cells.index), distinct_colors(len(colored))


def spread(labels: Labels, cells: Cells) -> Labels:
    """Unlabeled cells join, ring by ring, the neighbor that they are most open to."""
    for openness in (1.0, 0.1, 0.0):
        while True:
            unknown = labels[cells.pairs] == UNKNOWN
            front = (unknown[:, 0] != unknown[:, 1]) & (cells.cost > openness)
            if not front.any():
                break
            reached = np.unique(cells.pairs[front])
            labels[reached] = adopt(labels, cells.pairs[front], cells.cost[front])[reached]
    return np.maximum(labels, PAPER)


def distinct_colors(count: int) -> Bytes:
    """Light colors, no two alike, and each far from those just before it."""
    # Steps of irrational size never return to where they have been.
    turns = np.arange(2 * count + 1)[:, None] * np.array([0.381966, 0.754878, 0.569840]) + 0.05
    hsv = (turns % 1 * (360, 0.4, 0.25) + (0, 0.25, 0.75)).astype(np.float32)
    rgb = (cv2.cvtColor(hsv[None], cv2.COLOR_HSV2RGB)[0] * 255).round().astype(np.uint8)
    return np.asarray(rgb[np.sort(np.unique(rgb, axis=0, return_index=True)[1])[:count]])
