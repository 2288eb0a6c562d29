"""Takes colors from reference pictures: face from face, sky from sky, and nothing from the rest.

The encoder's features pair patches by what they show. Within the paired neighborhood, a cell then
takes the color of the cells that look most like it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.guidance.marks import Marks
from retint.methods.builtin.heads import BODY
from retint.methods.builtin.patches import ramp, refine, unit_features
from retint.methods.builtin.scene import Scene

# The cosine of two patches' features at which a match starts to count, and counts fully.
CHANCE, CERTAIN = 0.38, 0.8
# Added to the cosine between two patches of skin or hair, so that relatives match in any pose.
KINSHIP = 0.3
# A match fades when its reference patch suits some other patch better by this much.
RIVALRY = 0.1
# A match counts as at most this much better than its neighbors' matches.
STANDING_OUT = 0.1
FAINTEST_TRUST = 0.02
# How far cells may differ and still look alike: in features' cosine, L* and expected ab.
FEATURE_SPREAD, LIGHTNESS_SPREAD, CHROMA_SPREAD = 0.06, 8.0, 5.0
CANDIDATE_PATCHES = 6
MOST_BRIGHTENING = 1.15
# Cells that disagree by this much, in ab units, halve the trust in their mean.
DISAGREEMENT = 10.0
# Patches whose cosine is this much lower count 1/e as much as each other's kin.
KIN_SPREAD = 0.12
BROAD_FEATURES, BROAD_SHARE = 48, 0.6
# The mean trust among its kin at which a patch starts to follow the marks, and does so fully.
SUPPORT = 0.01, 0.08


@dataclass(frozen=True, eq=False)
class Example:
    """A color picture, ready to match: N patches of C cells each.

    `features` (N, F) have unit length, `looks` (N, C, 3) are the cells' scaled lightness and
    expected chroma, and `chroma` (N, C, 2) is their real one. `body` (N, 1) is the probability of
    skin or hair.
    """

    features: Floats
    looks: Floats
    chroma: Floats
    body: Floats

    @classmethod
    def of(cls, scene: Scene, chroma: Floats) -> Example:
        """From the scene of a picture's lightness, and its chroma (H, W, 2) at any size."""
        lightness = resize(scene.lightness, scene.mean.shape)[..., None]
        looks = np.dstack([lightness / LIGHTNESS_SPREAD, scene.mean / CHROMA_SPREAD])
        return cls(
            unit_features(scene.features),
            _by_patch(looks, scene),
            _by_patch(resize(chroma, scene.mean.shape), scene),
            scene.people[..., BODY].reshape(-1, 1),
        )

    def __getitem__(self, chosen: NDArray[np.bool_]) -> Example:
        return Example(
            *(part[chosen] for part in (self.features, self.looks, self.chroma, self.body))
        )

    @cached_property
    def keys(self) -> Floats:
        """Rows whose products say how well two patches match.

        A patch's own features find the same thing. Broad ones find its kind: two skies share
        little but the leading components of their mean features.
        """
        broad = unit_features(_kin(self.features) @ self.features[:, :BROAD_FEATURES])
        body = ramp(self.body, 0.6, 0.9)
        parts = (self.features, 1 - BROAD_SHARE), (broad, BROAD_SHARE), (body, KINSHIP)
        return np.hstack([part * share**0.5 for part, share in parts])


def matched_marks(scene: Scene, examples: Sequence[Example]) -> Marks:
    """At most one mark for each of the scene's patches, trusted as far as its match is sure."""
    own = Example.of(scene, scene.mean)
    keys, looks, colors = (
        np.concatenate([getattr(example, name) for example in examples])
        for name in ("keys", "looks", "chroma")
    )
    cosines = own.keys @ keys.T
    candidates = np.argsort(-cosines, axis=1)[:, :CANDIDATE_PATCHES]
    nearest = np.take_along_axis(cosines, candidates, axis=1)
    best = nearest[:, 0]
    rivalry = cosines.max(axis=0)[candidates[:, 0]] - best
    # The encoder keeps global notes in a few lone patches, which match those of any picture.
    around = cv2.medianBlur(best.reshape(scene.features.shape[:2]), 3).ravel()
    trust = ramp(np.minimum(best, around + STANDING_OUT), CHANCE, CERTAIN) ** 2
    trust *= np.exp(-rivalry / RIVALRY)

    # Each patch is marked at its most typical cell, which lies off any edge that crosses it.
    patches = np.arange(len(best))
    typical = np.abs(own.looks[:, :, None] - own.looks[:, None]).sum(axis=(2, 3)).argmin(axis=1)
    look = own.looks[patches, typical]
    unlike = np.square(looks[candidates] - look[:, None, None]).sum(axis=-1) / 2
    unlike += (best[:, None] - nearest)[..., None] / FEATURE_SPREAD
    shares = np.exp(unlike.min(axis=(1, 2), keepdims=True) - unlike)
    shares /= shares.sum(axis=(1, 2), keepdims=True)
    # A surface's a* and b* are in proportion to its L* + 16, however brightly it is lit.
    ours, theirs = (cells[..., :1] * LIGHTNESS_SPREAD + 16 for cells in (look, looks[candidates]))
    offered = colors[candidates] * (ours[:, None, None] / theirs).clip(max=MOST_BRIGHTENING)
    chroma = np.einsum("npc,npck->nk", shares, offered)
    scatter = np.einsum("npc,npck->n", shares, np.square(offered - chroma[:, None, None]))
    trust /= 1 + scatter / DISAGREEMENT**2

    xy = _by_patch(cell_centers(scene.mean), scene)[patches, typical]
    lab = np.column_stack([look[:, 0] * LIGHTNESS_SPREAD, chroma])
    return Marks.at(xy, lab, trust)[trust > FAINTEST_TRUST]


def matched_area(scene: Scene, marks: Marks) -> Floats:
    """How far each cell (4h, 4w, 1) is part of something that those matches are about."""
    trust = np.zeros(scene.features.shape[:2], np.float32)
    trust[marks.cells(trust.shape)] = marks.trust
    support = _kin(unit_features(scene.features)) @ trust.ravel()
    return ramp(refine(scene, ramp(support, *SUPPORT)[:, None]), 0.1, 0.8)


def cell_centers(cells: Floats) -> Floats:
    """The places (h, w, 2) of a map's cells, as marks give them."""
    rows, columns = ((np.arange(side, dtype=np.float32) + 0.5) / side for side in cells.shape[:2])
    return np.dstack(np.meshgrid(columns, rows))


def _kin(features: Floats) -> Floats:
    """Weights (N, N) that average over the other patches like each one."""
    kin = np.exp((features @ features.T - 1) / KIN_SPREAD)
    np.fill_diagonal(kin, 1e-12)
    return np.asarray(kin / kin.sum(axis=1, keepdims=True))


def _by_patch(cells: Floats, scene: Scene) -> Floats:
    rows, columns, _ = scene.features.shape
    side = len(cells) // rows
    blocks = cells.reshape(rows, side, columns, side, -1).swapaxes(1, 2)
    return blocks.reshape(rows * columns, side * side, -1)
