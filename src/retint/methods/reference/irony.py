"""Irony, Cohen-Or and Lischinski 2005, "Colorization by example".

The reference is split into regions, here by color. A classifier of DCT features says which region
each pixel resembles, neighbors vote on that, and the confident pixels become micro-scribbles for
Levin's optimization.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.color.pixels import reduce
from retint.methods.contract import Description, Guidance, Kind, Painter
from retint.methods.reference.patches import jittered, like_sized, patches, remapped
from retint.methods.strokes.classical import Classical
from retint.methods.strokes.clusters import color_labels, sums_by
from retint.methods.strokes.graph import affinities, spread

# Pixels are classified on a picture of this size, at every second row and column.
CLASSIFIED_PIXELS, STEP = 100_000, 2
SIDE, SAMPLES, DIMENSIONS, NEIGHBORS = 7, 4000, 6, 7
MOST_REGIONS, REGION_RADIUS = 8, 12.0
VOTERS = 5, 5
CONFIDENT = 0.5


def prepare(lightness: Floats) -> Painter:
    small = reduce(lightness[..., None], CLASSIFIED_PIXELS)[..., 0]
    features = dct_features(patches(small, SIDE)[::STEP, ::STEP])
    weights = affinities(lightness)

    def paint(guidance: Guidance) -> Floats:
        known, colors = _samples(guidance.references, small)
        regions, _ = color_labels(colors, MOST_REGIONS, REGION_RADIUS)
        axes = discriminating_axes(known, regions)
        chroma, confidence = _vote(*_classify(features @ axes, known @ axes, regions, colors))
        # Where nothing is confident, the better half has to do.
        sure = confidence >= min(CONFIDENT, float(np.median(confidence)))
        rows, columns = (
            (index * STEP * 2 + 1) * full // (2 * side)
            for index, full, side in zip(sure.nonzero(), lightness.shape, small.shape, strict=True)
        )
        held, hold = np.zeros((*lightness.shape, 2), np.float32), np.zeros_like(lightness)
        held[rows, columns], hold[rows, columns] = chroma[sure], 1
        return spread(weights, held, hold)

    return paint


def dct_features(around: Floats) -> Floats:
    """The DCT of neighborhoods (..., SIDE, SIDE), without the signs that a shift would flip."""
    basis = cv2.dct(np.eye(SIDE, dtype=np.float32), flags=cv2.DCT_ROWS)
    features = around.reshape(*around.shape[:-2], SIDE**2) @ np.kron(basis, basis)
    features[..., 1:] = np.sqrt(np.abs(features[..., 1:]))
    return np.asarray(features)


def discriminating_axes(features: Floats, regions: NDArray[np.intp]) -> Floats:
    """Axes (F, DIMENSIONS) that play down differences within regions and bring out the others."""
    counts = np.bincount(regions)
    means = (sums_by(regions, features, len(counts)) / counts.clip(1)[:, None])[regions]
    variances, directions = np.linalg.eigh(_covariance(features - means))
    whitening = directions / np.sqrt(variances.clip(0) + 0.05)
    between, directions = np.linalg.eigh(whitening.T @ _covariance(means) @ whitening)
    scales = (between.clip(0) / (between[-1] + 1e-9)) ** 0.25
    return np.asarray((whitening @ directions * scales)[:, -DIMENSIONS:], np.float32)


def _covariance(points: Floats) -> Floats:
    # Not `np.cov`, whose BLAS threads take fifty times as long when the cores are busy.
    centered = points - points.mean(axis=0)
    return np.asarray(cv2.mulTransposed(centered, True, scale=1 / len(points)), np.float64)


def _samples(references: tuple[Floats, ...], target: Floats) -> tuple[Floats, Floats]:
    features, colors = [], []
    for reference in references:
        lab = like_sized(reference, target.shape)
        places = jittered(lab.shape, max(SAMPLES // len(references), 10 * NEIGHBORS))
        around = remapped(patches(lab[..., 0], SIDE)[places], lab[..., 0], target)
        features.append(dct_features(around))
        colors.append(lab[places][:, 1:])
    return np.concatenate(features), np.concatenate(colors)


def _classify(
    features: Floats, known: Floats, regions: NDArray[np.intp], colors: Floats
) -> tuple[Floats, Floats]:
    """Each pixel's vote (h, w, regions), for the region of most of its nearest samples.

    It is weighted by how well that region's nearest sample fits. Also returns that sample's chroma.
    """
    from scipy.spatial import KDTree

    distances, found = KDTree(known).query(features, NEIGHBORS, eps=0.5, workers=-1)
    theirs = regions[found]
    backing = (theirs[..., None] == theirs[..., None, :]).sum(axis=-1)
    best = backing.argmax(axis=-1)[..., None]
    match, distance = (np.take_along_axis(v, best, axis=-1)[..., 0] for v in (found, distances))
    fit = np.exp(-distance / (distance.mean() + 1e-9)).clip(1e-6)
    votes = (regions[match][..., None] == np.arange(regions.max() + 1)) * fit[..., None]
    return votes.astype(np.float32), colors[match]


def _vote(votes: Floats, chroma: Floats) -> tuple[Floats, Floats]:
    """The mean chroma of the neighbors that back the winning region, and their share of votes."""
    tallies, a, b = (
        np.atleast_3d(cv2.blur(votes * factor, VOTERS))
        for factor in (1, chroma[..., :1], chroma[..., 1:])
    )
    winner = tallies.argmax(axis=2)[..., None]
    won, a, b = (np.take_along_axis(plane, winner, axis=2) for plane in (tallies, a, b))
    return np.asarray(np.dstack([a, b]) / won), np.asarray(won[..., 0] / tallies.sum(axis=2))


METHOD = Classical(
    Description(
        "irony", "Color from the reference's regions, by texture", needs={Kind.REFERENCE}, year=2005
    ),
    prepare,
)
