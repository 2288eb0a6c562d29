"""Brings labels from the working grid to full size."""

import cv2
import numpy as np

from retint.lineart.grid import UNKNOWN, Bytes, Labels, Mask, borders, enlarged, grown
from retint.lineart.loops import flood

# How far along a line, in blocks, a sliver of paper may hide from the grid.
_SLIVER = 4
# Coarse steps, so that the grain of paper and ink does not steer the flood.
_DARKNESS = (np.arange(255, -1, -1) // 24).astype(np.uint16)


def refine(blocks: Labels, walls: Mask, side: int, gray: Bytes) -> Labels:
    """Near each border the pixels are flooded anew, so that flats meet where the ink is darkest."""
    if side == 1:
        return blocks.copy()
    border = np.zeros(blocks.shape, bool)
    border.flat[np.concatenate(borders(blocks))] = True
    # Across a gap there is no ink to follow, and the flood only rounds off the steps.
    doubtful = (grown(border, _SLIVER) & walls) | (border & ~grown(walls, 1))
    labels = enlarged(np.where(doubtful, np.int32(UNKNOWN), blocks), side, gray.shape)
    flood(np.asarray(cv2.LUT(gray, _DARKNESS)), labels, 0)
    return np.maximum(labels, 0, out=labels)
