"""Makes a shot's key frames agree on the color of each thing, wherever it has moved meanwhile.

Flow loses a person who turns or passes behind something. The encoder's features do not.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.video.steady import Belief

# The cosine of two patches' features at which they start to count as one thing, and fully do.
CHANCE, SAME = 0.6, 0.85
# The features are principal components, so the first few tell things apart at less cost.
LEADING_FEATURES = 160
# Patches whose looks differ by this much are different things, or lie differently on an edge.
LOOK_SPREAD = 25.0


@dataclass(frozen=True, eq=False)
class Patches:
    """Unit `features` (N, F), and a belief's `values` (N, 4), for the patches of key frames."""

    features: Floats
    values: Floats

    @classmethod
    def of(cls, features: Floats, belief: Belief) -> "Patches":
        return cls(
            unit(features[..., :LEADING_FEATURES]),
            resize(belief.values, features.shape).reshape(-1, 4),
        )


def unit(features: Floats) -> Floats:
    """A map of features (h, w, F) as rows of length 1."""
    rows = features.reshape(-1, features.shape[-1])
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def agreed(belief: Belief, features: Floats, others: Sequence[Patches]) -> Belief:
    """Shift each patch of a key frame to the mean color that it has there and in `others`."""
    own = Patches.of(features, belief)
    shifts, weights = np.zeros_like(own.values), np.ones(len(own.values), np.float32)
    for other in others:
        cosines = own.features @ other.features.T
        gap = other.values[cosines.argmax(axis=1)] - own.values
        weight = ((cosines.max(axis=1) - CHANCE) / (SAME - CHANCE)).clip(0, 1)
        weight *= np.exp(-np.square(gap[:, 3] / LOOK_SPREAD))
        shifts[:, :3] += weight[:, None] * gap[:, :3]
        weights += weight
    shift = (shifts / weights[:, None]).reshape(*features.shape[:2], 4)
    values = belief.values + resize(shift, belief.variance.shape)
    values[..., 2] = np.maximum(values[..., 2], values[..., 0] ** 2 + values[..., 1] ** 2)
    return Belief(values, belief.variance)
