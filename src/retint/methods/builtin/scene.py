"""All that the model knows of one picture, from which any guidance is answered quickly."""

from dataclasses import dataclass

import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.guidance.marks import NO_MARKS, Marks
from retint.methods.builtin import spread
from retint.methods.builtin.mixture import Mixture
from retint.methods.builtin.observations import observe

# How much of the learned step from the mean toward full saturation is taken.
BOLDNESS = 1.0


@dataclass(frozen=True, eq=False)
class Scene:
    """Maps with channels last, for a grid of h × w encoder patches.

    `lightness` is the picture as given. `features` (h, w, FEATURES) are the encoder's. `mean` and
    `bold` (4h, 4w, 2) are the expected chroma and the automatic result. `descriptors` (4h, 4w, C)
    say which cells share a color; `spread.py` lays them out.
    """

    lightness: Floats
    features: Floats
    mean: Floats
    bold: Floats
    descriptors: Floats
    mixture: Mixture

    def paint(self, marks: Marks = NO_MARKS, automatic: Floats | None = None) -> Floats:
        """Chroma (4h, 4w, 2) that follows `marks`, and is `automatic` where they say nothing."""
        automatic = self.bold if automatic is None else automatic
        if not len(marks):
            return automatic
        light, change, decided = self.follow(marks)
        return self.mean + light + change + (1 - decided) * (automatic - self.mean)

    def follow(self, marks: Marks) -> tuple[Floats, Floats, Floats]:
        """The maps of `spread.spread`: change of light, change of chroma, and share decided."""
        maps = np.concatenate([self.mean, self.descriptors], axis=-1)
        chroma, seen, trust = observe(marks, maps)
        light, change, decided = (
            flat.reshape(*self.mean.shape[:2], -1)
            for flat in spread.spread(
                self.descriptors.reshape(-1, spread.DESCRIPTOR_CHANNELS),
                seen[:, 2:],
                chroma - seen[:, :2],
                trust[:, None],
                np.eye(len(trust), dtype=np.float32),
                np.linalg.solve,
                np.concatenate,
            )
        )
        return light, change, decided

    def uncertainty(self, marks: Marks = NO_MARKS) -> Floats:
        """The expected error of the chroma (4h, 4w), in ab units."""
        error = resize(self.mixture.deviation(), self.mean.shape)
        return error * (1 - self.follow(marks)[2][..., 0]) if len(marks) else error
