"""Makes a shot's key frames agree on the color of each thing, wherever it has moved meanwhile.

Flow loses a person who turns or passes behind something. The encoder's features do not.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.color.pixels import Shape, resize
from retint.methods.builtin.patches import ramp, unit_features
from retint.video.steady import MOST_RESTORED, Belief

# The cosine of two patches' features at which they start to count as one thing, and fully do.
CHANCE, SAME = 0.4, 0.7
# The features are principal components, so the first few tell things apart at less cost.
LEADING_FEATURES = 160
# Patches whose looks differ by this much are different things, or lie differently on an edge.
LOOK_SPREAD = 25.0
MOST_VOTERS, ROUNDS = 8, 3
# A half would restore just what voting takes; carrying color between keys then takes some more.
RESTORING_POWER = 0.63
_COLOR_ONLY = np.array([1, 1, 1, 0], np.float32)


@dataclass(frozen=True, eq=False)
class Patches:
    """Unit `features` (N, F), and a belief's `values` (N, 4), for the patches of key frames."""

    features: Floats
    values: Floats

    @classmethod
    def of(cls, features: Floats, belief: Belief) -> Patches:
        return cls(
            unit_features(features[..., :LEADING_FEATURES]),
            resize(belief.values, features.shape).reshape(-1, 4),
        )


def agreed(keys: Sequence[Patches], earlier: Sequence[Patches]) -> list[Floats]:
    """For each key, the shifts (N, 4) that take its patches to the color of their matches.

    `earlier` keys are already shown, so they vote but do not change. Each round lets color pass
    along one more match, as from a sharp view through a half-blurred one to a blurred one.
    """
    everyone = [*keys, *earlier]
    ballots = []
    for index, key in enumerate(keys):
        others = [*evenly([n for n in range(len(keys)) if n != index], MOST_VOTERS)]
        others += range(len(keys), len(everyone))
        ballots.append([(n, *_matches(key, everyone[n])) for n in others])
    values = [patches.values for patches in everyone]
    for _ in range(ROUNDS):
        values[: len(keys)] = [
            (key.values + sum(weight * values[n][match] for n, match, weight in votes))
            / (1 + sum(weight for *_, weight in votes))
            for key, votes in zip(keys, ballots, strict=True)
        ]
    before, after = np.array([key.values for key in keys]), np.array(values[: len(keys)])
    # Stray votes make different things alike, so each key gets back the variety that keys had.
    own, new = before[..., :2], after[..., :2]
    variety = own.var(axis=1).sum() / (new.var(axis=1).sum() + 1e-6)
    mean = new.mean(axis=1, keepdims=True)
    new += (np.clip(variety**RESTORING_POWER, 1, MOST_RESTORED) - 1) * (new - mean)
    return list((after - before) * _COLOR_ONLY)


def shifted(belief: Belief, shifts: Floats, grid: Shape) -> Belief:
    """Apply the shifts of a grid of patches to a whole frame."""
    values = belief.values + resize(shifts.reshape(*grid[:2], 4), belief.variance.shape)
    values[..., 2] = np.maximum(values[..., 2], values[..., 0] ** 2 + values[..., 1] ** 2)
    return Belief(values, belief.variance)


def evenly[Item](items: Sequence[Item], count: int) -> Sequence[Item]:
    """At most `count` of the items, evenly spaced."""
    return items[:: -(-len(items) // count) or 1]


def _matches(own: Patches, other: Patches) -> tuple[NDArray[np.intp], Floats]:
    """Each patch's best match, and the weight (N, 1) of its vote."""
    cosines = own.features @ other.features.T
    match = cosines.argmax(axis=1)
    weight = ramp(cosines.max(axis=1), CHANCE, SAME)
    weight *= np.exp(-np.square((other.values[match, 3] - own.values[:, 3]) / LOOK_SPREAD))
    return match, weight[:, None]
