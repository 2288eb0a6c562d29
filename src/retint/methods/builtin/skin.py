"""A two-layer network that reads skin off the built-in encoder's features.

The encoder sees only gray, so a mask never selects pixels by their color.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from retint.color.lab import Floats
from retint.methods.builtin.encoder import WEIGHTS

SKIN_WEIGHTS = WEIGHTS / "skin.npz"
CELLS_PER_PATCH = 4


@cache
def skin_weights(folder: Path = WEIGHTS) -> dict[str, Floats]:
    """The head that goes with the encoder in `folder`."""
    with np.load(folder / SKIN_WEIGHTS.name) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}


def skin_probability(features: Floats, weights: Mapping[str, Floats]) -> Floats:
    """Map features (h, w, FEATURES) to the probability of skin (4h, 4w)."""
    rows, columns, _ = features.shape
    hidden = features.reshape(rows * columns, -1) @ weights["first"] + weights["first_bias"]
    logits = hidden.clip(0) @ weights["second"] + weights["second_bias"]
    cells = logits.reshape(rows, columns, CELLS_PER_PATCH, CELLS_PER_PATCH).swapaxes(1, 2)
    return np.asarray((1 + np.tanh(cells.reshape(rows * CELLS_PER_PATCH, -1) / 2)) / 2)
