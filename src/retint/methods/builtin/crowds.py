"""Tells when a picture's people are too small for the usual look at it."""

import cv2
import numpy as np

from retint.methods.builtin.heads import OTHER
from retint.methods.builtin.scene import Scene

CROWD_TOKENS = 1500
# The closer look makes the model five times slower, so small pictures go without.
LEAST_PIXELS = 450_000
LEAST_PEOPLED, FEWEST_PIECES, LARGEST_PIECE_CELLS = 0.1, 3, 32


def is_crowd(scene: Scene) -> bool:
    """Whether people fill some of a large picture, and all their skin is in small pieces."""
    peopled = 1 - scene.people[..., OTHER].mean()
    if scene.lightness.size < LEAST_PIXELS or peopled < LEAST_PEOPLED:
        return False
    _, pieces = cv2.connectedComponents((scene.skin > 0.35).astype(np.uint8))
    sizes = np.bincount(pieces.ravel())[1:]
    return bool(len(sizes) >= FEWEST_PIECES and sizes.max() <= LARGEST_PIECE_CELLS)
