"""Takes colors from reference pictures: face from face, sky from sky, and nothing from the rest.

The encoder's features pair patches by what they show. Within the paired neighborhood, a cell then
takes the color of the cells that look most like it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.guidance.marks import Marks
from retint.methods.builtin.people import BODY, classify
from retint.methods.builtin.scene import Scene

# The cosine of two patches' features at which a match starts to count, and counts fully.
CHANCE, CERTAIN = 0.35, 0.8
# Added to the cosine between two patches of skin or hair, so that relatives match in any pose.
KINSHIP = 0.3
# A match fades when its reference patch suits some other patch better by this much.
RIVALRY = 0.1
# A match counts as at most this much better than its neighbors' matches.
STANDING_OUT = 0.1
FAINTEST_TRUST = 0.02
# How far cells may differ and still look alike: in features' cosine, L* and expected ab.
FEATURE_SPREAD, LIGHTNESS_SPREAD, CHROMA_SPREAD = 0.06, 8.0, 5.0
CANDIDATE_PATCHES = 4
# Cells that disagree by this much, in ab units, halve the trust in their mean.
DISAGREEMENT = 10.0
# Marks on this share of the patches also set the color of the light.
WIDESPREAD = 0.6


@dataclass(frozen=True, eq=False)
class Example:
    """A color picture, ready to match: N patches of C cells each.

    `features` (N, F) have unit length, and `body` (N,) is the share of skin and hair. `looks`
    (N, C, 3) are the cells' scaled lightness and expected chroma, and `chroma` (N, C, 2) is real.
    """

    features: Floats
    body: Floats
    looks: Floats
    chroma: Floats

    @classmethod
    def of(cls, scene: Scene, chroma: Floats) -> "Example":
        """From the scene of a picture's lightness, and its chroma (H, W, 2) at any size."""
        features = scene.features.reshape(-1, scene.features.shape[2])
        lightness = resize(scene.lightness, scene.mean.shape)[..., None]
        looks = np.dstack([lightness / LIGHTNESS_SPREAD, scene.mean / CHROMA_SPREAD])
        return cls(
            features / np.linalg.norm(features, axis=1, keepdims=True),
            classify(features)[:, BODY],
            _by_patch(looks, scene),
            _by_patch(resize(chroma, scene.mean.shape), scene),
        )


def matched_marks(scene: Scene, examples: Sequence[Example]) -> Marks:
    """At most one mark for each of the scene's patches, trusted as far as its match is sure."""
    own = Example.of(scene, scene.mean)
    features, looks, colors = (
        np.concatenate([getattr(example, name) for example in examples])
        for name in ("features", "looks", "chroma")
    )
    bodies = np.concatenate([example.body for example in examples])
    cosines = own.features @ features.T + KINSHIP * np.outer(own.body, bodies)
    candidates = np.argsort(-cosines, axis=1)[:, :CANDIDATE_PATCHES]
    nearest = np.take_along_axis(cosines, candidates, axis=1)
    best = nearest[:, 0]
    rivalry = cosines.max(axis=0)[candidates[:, 0]] - best
    # The encoder keeps global notes in a few lone patches, which match those of any picture.
    around = cv2.medianBlur(best.reshape(scene.features.shape[:2]), 3).ravel()
    trust = ((np.minimum(best, around + STANDING_OUT) - CHANCE) / (CERTAIN - CHANCE)).clip(
        0, 1
    ) ** 2 * np.exp(-rivalry / RIVALRY)

    # Each patch is marked at its most typical cell, which lies off any edge that crosses it.
    patches = np.arange(len(best))
    typical = np.abs(own.looks[:, :, None] - own.looks[:, None]).sum(axis=(2, 3)).argmin(axis=1)
    look = own.looks[patches, typical]
    unlike = np.square(looks[candidates] - look[:, None, None]).sum(axis=-1) / 2
    unlike += (best[:, None] - nearest)[..., None] / FEATURE_SPREAD
    shares = np.exp(unlike.min(axis=(1, 2), keepdims=True) - unlike)
    shares /= shares.sum(axis=(1, 2), keepdims=True)
    chroma = np.einsum("npc,npck->nk", shares, colors[candidates])
    scatter = np.einsum("npc,npck->n", shares, (colors[candidates] - chroma[:, None, None]) ** 2)
    trust /= 1 + scatter / DISAGREEMENT**2

    xy = _by_patch(cell_centers(scene.mean), scene)[patches, typical]
    lab = np.column_stack([look[:, 0] * LIGHTNESS_SPREAD, chroma])
    return Marks.at(xy, lab, trust)[trust > FAINTEST_TRUST]


def paint_inferred(scene: Scene, marks: Marks, automatic: Floats) -> Floats:
    """Like `Scene.paint`, but marks on a few things say nothing of the light on all the others."""
    light, change, decided = scene.follow(marks)
    marked = np.zeros(scene.features.shape[:2], bool)
    marked[marks.cells(marked.shape)] = True
    reach = np.maximum(decided, min(1, marked.mean() / WIDESPREAD) ** 2)
    painted = scene.mean + change + reach * light + (1 - decided) * (automatic - scene.mean)
    return np.asarray(painted, np.float32)


def cell_centers(cells: Floats) -> Floats:
    """The places (h, w, 2) of a map's cells, as marks give them."""
    rows, columns = ((np.arange(side, dtype=np.float32) + 0.5) / side for side in cells.shape[:2])
    return np.dstack(np.meshgrid(columns, rows))


def _by_patch(cells: Floats, scene: Scene) -> Floats:
    rows, columns, _ = scene.features.shape
    side = len(cells) // rows
    blocks = cells.reshape(rows, side, columns, side, -1).swapaxes(1, 2)
    return blocks.reshape(rows * columns, side * side, -1)
