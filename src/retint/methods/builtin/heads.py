"""Two small networks that find people in the encoder's features.

The encoder sees only gray, so neither selects pixels by their color. tools/train_skin_head.py and
tools/fit_people.py train them. The logits take arrays of NumPy or of PyTorch.
"""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from retint.color.lab import Floats
from retint.errors import UsageError
from retint.media.files import file_digest
from retint.methods.builtin.encoder import WEIGHTS
from retint.methods.builtin.spread import Array

CELLS_PER_PATCH = 4
# The body is skin and hair.
OTHER, BODY, CLOTHES = range(3)


class Heads:
    """The heads that go with the encoder in `folder`, loaded on first use."""

    def __init__(self, folder: Path = WEIGHTS) -> None:
        self.skin_file, self.people_file = folder / "skin.npz", folder / "people.npy"

    def load(self) -> dict[str, Floats]:
        return self._weights

    @cached_property
    def _weights(self) -> dict[str, Floats]:
        try:
            with np.load(self.skin_file) as stored:
                skin = {name: stored[name].astype(np.float32) for name in stored}
            return skin | {"people": np.load(self.people_file)}
        except (OSError, ValueError, EOFError, BadZipFile) as error:
            raise UsageError(
                f"{self.skin_file} or {self.people_file.name} is missing or damaged"
            ) from error

    @cached_property
    def digest(self) -> str:
        self.load()
        return file_digest(self.skin_file) + file_digest(self.people_file)

    def skin(self, features: Floats) -> Floats:
        return skin_probability(features, self._weights)

    def people(self, features: Floats) -> Floats:
        """The probabilities (..., 3) of OTHER, BODY and CLOTHES for patches' features (..., F)."""
        scores = people_logits(features, self._weights)
        odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def skin_probability(features: Floats, weights: Mapping[str, Floats]) -> Floats:
    """Map features (h, w, FEATURES) to the probability of skin (4h, 4w)."""
    return np.asarray((1 + np.tanh(skin_logits(features, weights) / 2)) / 2)


def skin_logits(features: Array, weights: Mapping[str, Array]) -> Array:
    rows, columns, _ = features.shape
    hidden = features.reshape(rows * columns, -1) @ weights["first"] + weights["first_bias"]
    logits = hidden.clip(0) @ weights["second"] + weights["second_bias"]
    cells = logits.reshape(rows, columns, CELLS_PER_PATCH, CELLS_PER_PATCH).swapaxes(1, 2)
    return cells.reshape(rows * CELLS_PER_PATCH, -1)


def people_logits(features: Array, weights: Mapping[str, Array]) -> Array:
    """The layer's last row is its bias."""
    return at_unit_power(features) @ weights["people"][:-1] + weights["people"][-1]


def at_unit_power(features: Array) -> Array:
    return features / (features * features).mean(-1)[..., None] ** 0.5


HEADS = Heads()
