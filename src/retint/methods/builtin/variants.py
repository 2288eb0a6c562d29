"""Other plausible colorings: a few free things take colors drawn from the distribution."""

import cv2
import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.guidance.marks import NO_MARKS, Marks
from retint.methods.builtin.heads import BODY
from retint.methods.builtin.mixture import CHROMAS
from retint.methods.builtin.scene import Scene

MOST_THINGS, TRIES = 3, 10
# Things are looked for where the expected error is at least this, in ab units.
FREE_DEVIATION = 14.0
# A thing is free if colors this far from its automatic hue, in ab units, are this likely.
CHANGE, CHANGE_ODDS = 20.0, 0.15
# A thing that covers this share of the top edge is a background.
BACKGROUND_SHARE = 0.12


def variant(scene: Scene, rng: np.random.Generator) -> Floats:
    """An automatic coloring (4h, 4w, 2) that differs where the model is unsure of the hue.

    A picture with no free thing varies only in the strength of its colors.
    """
    free = _not_body(scene)[..., None]
    marks = _draw_marks(scene, free[..., 0], rng)
    if not len(marks):
        return np.asarray(scene.bold * np.exp(rng.normal(0, 0.2, 2) * free), np.float32)
    _, change, decided = scene.follow(marks)
    share = (1.5 * decided).clip(0, 1) * free
    return np.asarray(scene.bold + share * (scene.mean + change - scene.bold))


def _not_body(scene: Scene) -> Floats:
    # Closing takes in the eyes and lips.
    skin = cv2.morphologyEx(scene.skin, cv2.MORPH_CLOSE, np.ones((7, 7), "B"))
    body = resize(scene.people[..., BODY], skin.shape)
    return np.asarray(1 - np.maximum(2 * skin, 2 * body - 1).clip(0, 1))


def _draw_marks(scene: Scene, free: Floats, rng: np.random.Generator) -> Marks:
    doubt = resize(scene.mixture.deviation(), free.shape) * (free > 0.8)
    least = min(FREE_DEVIATION, np.quantile(doubt, 0.85))
    freedom = np.square((doubt - least).clip(0), dtype=np.float64)
    marks = NO_MARKS
    for _ in range(TRIES):
        if len(marks) == MOST_THINGS or not freedom.any():
            break
        cell = rng.choice(freedom.size, p=freedom.ravel() / freedom.sum())
        row, column = divmod(cell, free.shape[1])
        place = (column + 0.5) / free.shape[1], (row + 0.5) / free.shape[0]
        thing = scene.things(Marks.at(place, [0, 0, 0]), scene.descriptors[row, column, None])
        freedom[thing > 0.1] = 0
        odds = _other_hues(scene, row, column)
        taken = (thing[marks.cells(thing.shape)] > 0.5).any()
        # A wall or a sky in a new color looks like a stain, not like a choice.
        if odds.sum() > CHANGE_ODDS and not taken and thing[0].mean() < BACKGROUND_SHARE:
            marks += Marks.at(place, [50, *CHROMAS[rng.choice(len(odds), p=odds / odds.sum())]])
    return marks


def _other_hues(scene: Scene, row: int, column: int) -> Floats:
    """The odds of each of `CHROMAS`, less those that are the automatic hue over again."""
    hue = scene.bold[row, column] / (np.hypot(*scene.bold[row, column]) + 1e-6)
    change = np.hypot(*(CHROMAS - (CHROMAS @ hue).clip(0)[:, None] * hue).T) / CHANGE
    odds = scene.mixture.odds(row // 2, column // 2) * change.clip(0, 1) ** 4
    return np.asarray(odds, np.float64)
