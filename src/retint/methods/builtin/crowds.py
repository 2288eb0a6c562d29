"""Tells when a picture's people are too small for the usual look at it, and where they are."""

import cv2
import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import Shape, resize
from retint.methods.builtin.heads import OTHER

CROWD_TOKENS = 1500
# The closer look makes the model several times slower, so small pictures go without.
LEAST_PIXELS = 450_000
LEAST_PEOPLED, FEWEST_PIECES, LARGEST_PIECE_CELLS = 0.1, 3, 32
SKIN_SEEN = 0.35
# The share of peopled patches, on each side of a crowd, that is taken for false alarms.
STRAY_SHARE = 0.02


def is_crowd(pixels: int, skin: Floats, people: Floats) -> bool:
    """Whether people fill some of a large picture, and all their skin is in small pieces."""
    if pixels < LEAST_PIXELS or 1 - people[..., OTHER].mean() < LEAST_PEOPLED:
        return False
    _, _, pieces, _ = cv2.connectedComponentsWithStats((skin > SKIN_SEEN).astype(np.uint8))
    sizes = pieces[1:, cv2.CC_STAT_AREA]
    return bool(len(sizes) >= FEWEST_PIECES and sizes.max() <= LARGEST_PIECE_CELLS)


def crowd_box(skin: Floats, people: Floats, grid: Shape) -> tuple[slice, slice]:
    """The rows and columns of `grid` that hold all the skin and the people, with a margin."""
    peopled = np.argwhere(resize(people, grid)[..., OTHER] < 0.5)
    corners = [np.argwhere(skin > SKIN_SEEN) * grid // skin.shape]
    if len(peopled):
        corners.append(np.quantile(peopled, (STRAY_SHARE, 1 - STRAY_SHARE), 0, method="nearest"))
    rows, columns = (slice(max(at.min() - 1, 0), at.max() + 2) for at in np.vstack(corners).T)
    return rows, columns
