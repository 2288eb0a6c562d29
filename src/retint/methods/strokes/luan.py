"""Luan et al. 2007, "Natural image colorization".

First every pixel gets the label of a stroke: from its neighbors where the picture is smooth, and
from patches of like texture, however far, near edges. Then each label's strokes say which chroma
goes with which lightness.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.methods.contract import Description, Guidance, Kind, Painter
from retint.methods.strokes.classical import Classical
from retint.methods.strokes.clusters import color_labels, sums_by
from retint.methods.strokes.features import FeatureSpace, coarse, texture_features
from retint.methods.strokes.graph import affinities, settle, spread

# Stroke colors within this many ab units are shades of one label.
MOST_LABELS, SHADES = 15, 8.0
# The gradient, in L* a coarse pixel, that is half an edge.
EDGE = 3.0
TEXTURE_HOLD, TEXTURE_REACH = 0.05, 0.1
ROUNDS = 2
# A pixel that the method labeled weighs this much beside the strokes, all told.
INFERRED = 0.2
# Labels blend only where their likelihoods are close.
DECISIVENESS = 3
KNOTS = 9
LABEL_HOLD = 0.03


def prepare(lightness: Floats) -> Painter:
    small = coarse(lightness)
    space = FeatureSpace(texture_features(lightness))
    coarse_weights, weights = affinities(small), affinities(lightness)
    roughness = _nearness_to_edges(small)

    def likelihoods(strokes: Floats, marked: NDArray[np.bool_]) -> Floats:
        known = strokes
        for _ in range(ROUNDS):
            votes = space.pool(known, TEXTURE_REACH)
            votes /= votes.sum(axis=2, keepdims=True) + np.float32(1e-20)
            hold = TEXTURE_HOLD * roughness * votes.max(axis=2) ** 4
            votes[marked] = strokes[marked]
            likelihood = spread(coarse_weights, votes, np.maximum(hold, marked))
            known = strokes + np.float32(INFERRED * marked.mean()) * likelihood**DECISIVENESS
        return likelihood

    def paint(guidance: Guidance) -> Floats:
        chroma, marked = guidance.marks.raster(small.shape)
        labels, colors = color_labels(chroma[marked], MOST_LABELS, SHADES)
        strokes = np.zeros((*small.shape, len(colors)), np.float32)
        strokes[(*marked.nonzero(), labels)] = 1
        shares = likelihoods(strokes, marked) ** DECISIVENESS
        sureness = shares.sum(axis=2)
        maps = color_maps(small[marked], chroma[marked], labels, colors)
        at_knots = (shares @ maps.reshape(len(maps), -1)).reshape(*small.shape, KNOTS, 2)
        mapped = np.einsum("hwk,hwkc->hwc", _tents(small), at_knots) / (sureness[..., None] + 1e-20)
        return settle(weights, mapped, LABEL_HOLD * sureness, guidance.marks)

    return paint


def color_maps(
    lightness: Floats, chroma: Floats, labels: NDArray[np.intp], colors: Floats
) -> Floats:
    """Each label's chroma (K, KNOTS, 2) at evenly spaced lightness, from its marked pixels."""
    tents = _tents(lightness)
    # A knot that no stroke is near leans on the nearest that are.
    lean = 0.05 ** np.abs(np.arange(KNOTS)[:, None] - np.arange(KNOTS))
    total, a, b = (
        sums_by(labels, tents * factor, len(colors)) @ lean
        for factor in (1, chroma[:, :1], chroma[:, 1:])
    )
    return np.asarray(np.stack([a, b], axis=2) / (total[..., None] + 1e-30), np.float32)


def _tents(lightness: Floats) -> Floats:
    """The weights (..., KNOTS) of piecewise linear interpolation."""
    places = lightness.clip(0, 100)[..., None] * ((KNOTS - 1) / 100)
    return np.asarray((1 - np.abs(places - np.arange(KNOTS, dtype=np.float32))).clip(0))


def _nearness_to_edges(lightness: Floats) -> Floats:
    """From 0 in smooth areas to 1 among edges."""
    dx, dy = (cv2.Sobel(lightness, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    squares = dx * dx + dy * dy
    return np.asarray(cv2.GaussianBlur(squares / (squares + EDGE**2), (0, 0), 2))


METHOD = Classical(
    Description(
        "luan", "Strokes reach far patches of the same texture", needs={Kind.MARKS}, year=2007
    ),
    prepare,
)
