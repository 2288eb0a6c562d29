"""What the encoder and its heads make of a picture, before any color."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from retint.blas import one_blas_thread
from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.methods.builtin.crowds import CROWD_TOKENS, crowd_box
from retint.methods.builtin.encoder import FEATURES, PATCH, TOKENS, Encoder, on_grid
from retint.methods.builtin.heads import Heads

_MOST_OPENCV_CHANNELS = 128


class Look(NamedTuple):
    """The lightness that the encoder saw, its token for the `whole`, and the maps of a `Scene`."""

    seen: Floats
    whole: Floats
    features: Floats
    skin: Floats
    people: Floats


class Observer:
    def __init__(self, folder: Path) -> None:
        self.encoder, self.heads = Encoder(folder), Heads(folder)

    def look(self, lightness: Floats, tokens: int = TOKENS) -> Look:
        seen = on_grid(lightness, tokens)
        return self._with_people(seen, *self.encoder.encode(seen))

    def look_closer(self, lightness: Floats, wide: Look) -> Look:
        """Encode only the crowd again, on a finer grid. The rest keeps its features."""
        seen = on_grid(lightness, CROWD_TOKENS)
        grid = [side // PATCH for side in seen.shape]
        box = crowd_box(wide.skin, wide.people, grid)
        crowd = seen[tuple(slice(side.start * PATCH, side.stop * PATCH) for side in box)]
        parts = np.dsplit(wide.features, FEATURES // _MOST_OPENCV_CHANNELS)
        features = np.dstack([resize(part, grid) for part in parts])
        _, features[box] = self.encoder.encode(crowd)
        return self._with_people(seen, wide.whole, features)

    @one_blas_thread()
    def _with_people(self, seen: Floats, whole: Floats, features: Floats) -> Look:
        return Look(seen, whole, features, self.heads.skin(features), self.heads.people(features))
