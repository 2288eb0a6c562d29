"""Xu, Yan and Jia 2013, "A sparse control model for image and video editing".

A pixel should follow few strokes, not a mix of all. It first looks for its like among the strokes
of the whole picture. If they agree it takes their color and becomes a control itself; if not, its
place counts for more in the next round. A smoothness term then settles the rest.
"""

import numpy as np

from retint.color.lab import Floats
from retint.methods.contract import Description, Guidance, Kind, Painter
from retint.methods.strokes.classical import Classical
from retint.methods.strokes.features import FeatureSpace, texture_features
from retint.methods.strokes.graph import affinities, settle

# How far each round looks, as shares of the longer side.
REACHES = 0.8, 0.4, 0.2, 0.1, 0.05
# Controls that differ by this much, in ab units, make a pixel ambiguous.
AGREEMENT = 6.0
CONFIDENT = 0.6
# A control found by the method weighs this much beside the strokes, all told.
INFERRED = 0.3
# A pixel whose like are marked this much less often than the average has no evidence.
SCARCE = 0.1
DATA_HOLD = 0.003


def prepare(lightness: Floats) -> Painter:
    space, weights = FeatureSpace(texture_features(lightness)), affinities(lightness)

    def paint(guidance: Guidance) -> Floats:
        chroma, marked = guidance.marks.raster(space.shape)
        share = np.float32(marked.mean())
        control, confidence = marked.astype(np.float32), marked.astype(np.float32)
        for reach in REACHES:
            estimate, sureness = _consult(space, chroma, control / share, reach)
            better = (confidence < CONFIDENT) & (sureness > confidence)
            chroma[better], confidence[better] = estimate[better], sureness[better]
            control[better & (sureness >= CONFIDENT)] = INFERRED * share
        return settle(weights, chroma, DATA_HOLD * confidence**2, guidance.marks)

    return paint


def _consult(
    space: FeatureSpace, chroma: Floats, control: Floats, reach: float
) -> tuple[Floats, Floats]:
    """The mean chroma of the controls like each pixel, and how far from 0 to 1 to believe it."""
    squares = np.square(chroma).sum(axis=2)
    moments = [chroma * control[..., None], squares * control, control, np.ones_like(control)]
    pooled = space.pool(np.dstack(moments), reach)
    support = pooled[..., 3] + np.float32(1e-20)
    mean = pooled[..., :2] / support[..., None]
    variance = (pooled[..., 2] / support - np.square(mean).sum(axis=2)).clip(0)
    evidence = support / (support + SCARCE * pooled[..., 4])
    return mean, evidence / (1 + variance / AGREEMENT**2)


METHOD = Classical(
    Description("xu", "Few strokes reach all that looks like them", needs={Kind.MARKS}, year=2013),
    prepare,
)
