"""Other plausible colorings: a few free objects take colors drawn from the distribution."""

import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.guidance.marks import Marks
from retint.methods.builtin import spread
from retint.methods.builtin.scene import Scene

MOST_OBJECTS = 8
# The expected error, in ab units, above which a color counts as a free choice.
FREE_DEVIATION = 14.0


def variant(scene: Scene, rng: np.random.Generator) -> Floats:
    """An automatic coloring (4h, 4w, 2) that differs where the model is unsure."""
    mixture = scene.mixture
    rows, columns = mixture.weights.shape[:2]
    deviation = mixture.deviation().ravel()
    threshold = min(FREE_DEVIATION, float(np.quantile(deviation, 0.9)))
    freedom = np.square((deviation - threshold).clip(0), dtype=np.float64)
    objects = resize(scene.descriptors, (rows, columns)).reshape(rows * columns, -1)
    objects = objects[:, spread.OBJECT]
    places: list[tuple[float, float]] = []
    colors = []
    while len(places) < MOST_OBJECTS and freedom.any():
        cell = rng.choice(len(freedom), p=freedom / freedom.sum())
        row, column = divmod(cell, columns)
        weights = np.sqrt(mixture.weights[row, column], dtype=np.float64)
        part = row, column, rng.choice(len(weights), p=weights / weights.sum())
        places.append(((column + 0.5) / columns, (row + 0.5) / rows))
        colors.append((50, *rng.normal(mixture.centers[part], 0.5 * mixture.deviations[part])))
        freedom[spread.likeness(objects, objects[cell, None])[:, 0] > 0.15] = 0
    return scene.paint(Marks.at(places, colors))
