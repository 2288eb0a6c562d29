"""Finds skin and clothes, by one linear layer on the encoder's features (tools/fit_people.py)."""

from functools import cache
from pathlib import Path

import numpy as np

from retint.color.lab import Floats
from retint.methods.builtin.encoder import WEIGHTS

LAYER = WEIGHTS / "people.npy"
# The body is skin and hair.
OTHER, BODY, CLOTHES = range(3)


def classify(features: Floats, folder: Path = WEIGHTS) -> Floats:
    """The probabilities (..., 3) of OTHER, BODY and CLOTHES for patches' features (..., F).

    They come from the encoder in `folder`.
    """
    scores = layer_inputs(features) @ _layer(folder)
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def layer_inputs(features: Floats) -> Floats:
    """The features at a mean square of 1, whatever their length was, and a constant."""
    scaled = features / np.sqrt(np.square(features).mean(axis=-1, keepdims=True))
    return np.concatenate([scaled, np.ones_like(scaled[..., :1])], axis=-1)


@cache
def _layer(folder: Path) -> Floats:
    return np.asarray(np.load(folder / LAYER.name))
