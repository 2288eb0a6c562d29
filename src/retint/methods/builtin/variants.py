"""Other plausible colorings: a few free things take colors drawn from the distribution."""

import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.guidance.marks import Marks
from retint.methods.builtin import spread
from retint.methods.builtin.mixture import CHROMAS
from retint.methods.builtin.scene import INSIDE, Scene
from retint.methods.builtin.skin import skin_probability

MOST_THINGS = 4
# A variant's color lies about this far from the automatic one, in ab units, or further.
CHANGE = 28.0
# A thing that covers this share of the top edge is a background.
BACKGROUND_SHARE = 0.15
# The expected error, in ab units, above which a color counts as a free choice.
FREE_DEVIATION = 13.0


def variant(scene: Scene, rng: np.random.Generator) -> Floats:
    """An automatic coloring (4h, 4w, 2) that differs where the model is unsure.

    A picture with no free thing varies only in the strength of its colors.
    """
    mixture = scene.mixture
    rows, columns = mixture.weights.shape[:2]
    not_skin = (1 - 2 * skin_probability(scene.features)).clip(0)[..., None]
    things, automatic, free = (
        resize(maps, (rows, columns)).reshape(rows * columns, -1)
        for maps in (scene.descriptors, scene.bold, not_skin)
    )
    # Grass and sky are unsure only in strength; cloth and paint are unsure in hue.
    doubt = mixture.deviation().ravel() - 0.2 * np.hypot(*automatic.T)
    doubt[free[:, 0] < 0.8] = 0
    freedom = (doubt - min(FREE_DEVIATION, np.quantile(doubt, 0.85))).clip(0).astype(np.float64)
    enough = 0.15 * freedom.sum()
    places: list[tuple[float, float]] = []
    colors = []
    while len(places) < MOST_THINGS and freedom.sum() > enough:
        cell = rng.choice(len(freedom), p=freedom / freedom.sum())
        thing = spread.same_thing(things, things[cell, None])[:, 0] > INSIDE[0]
        freedom[thing] = 0
        # A wall or a sky in a new color looks like a stain, not like a choice.
        if thing.reshape(rows, columns)[0].mean() > BACKGROUND_SHARE:
            continue
        row, column = divmod(cell, columns)
        change = np.hypot(*(CHROMAS - automatic[cell]).T) / CHANGE
        odds = mixture.odds(row, column).astype(np.float64) * change.clip(0, 1) ** 4
        places.append(((column + 0.5) / columns, (row + 0.5) / rows))
        colors.append((50, *rng.choice(CHROMAS, p=odds / odds.sum())))
    if not places:
        return np.asarray(scene.bold * np.exp(rng.normal(0, 0.2, 2) * not_skin), np.float32)
    _, change, decided = scene.follow(Marks.at(places, colors))
    share = (1.5 * decided).clip(0, 1) * not_skin
    return np.asarray(scene.bold + share * (scene.mean + change - scene.bold))
