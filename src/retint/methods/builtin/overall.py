"""Steers by a reference's distribution of colors alone, like Zhang et al.'s (2017) global hints.

Each color's odds are scaled, by one factor for the whole picture, until the picture is expected
to hold about as much of it as the references do. The model still decides what goes where.
"""

from collections.abc import Sequence

import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.guidance.marks import Marks
from retint.methods.builtin.heads import BODY
from retint.methods.builtin.matching import cell_centers
from retint.methods.builtin.scene import Scene

BIN = 5
SAMPLED = (96, 96)
ROUNDS = 12
# Below 1, a color that the model is sure of survives a reference that has little of it.
INSISTENCE = 0.8
# Above 1, a place takes its likeliest colors and not a dull mean of many.
COMMITMENT = 1.6
TRUST = 0.5
# Skin and hair follow the reference only by this share, so that no face turns gray or blue.
SKIN_FOLLOWS = 0.4


def overall_marks(scene: Scene, references: Sequence[Floats]) -> Marks:
    """A mark on each patch, in the color expected of it among the colors of Lab `references`."""
    samples = np.concatenate([resize(lab, SAMPLED)[..., 1:].reshape(-1, 2) for lab in references])
    bins, counts = np.unique(np.round(samples / BIN).view(np.complex64), return_counts=True)
    colors = BIN * np.column_stack([bins.real, bins.imag])
    mixture = scene.mixture
    weights, centers, deviations = (
        part[::2, ::2].reshape(-1, *part.shape[2:])
        for part in (mixture.weights, mixture.centers, mixture.deviations)
    )
    variances = (2 * deviations**2 + BIN**2)[..., None]
    squares = sum((centers[..., axis, None] - colors[:, axis]) ** 2 for axis in (0, 1))
    # Heavy tails, so that a reference far from anything expected still finds its best place.
    odds = (weights[..., None] / variances / (1 + squares / (4 * variances)) ** 5).sum(axis=1)
    odds = odds.astype(float) ** COMMITMENT
    wanted, factors = counts / counts.sum(), np.ones(len(colors))
    for _ in range(ROUNDS):
        factors = (wanted / (odds.T @ (1 / (odds @ factors)) / len(odds))) ** INSISTENCE
    chroma = (odds * factors) @ colors / (odds @ factors)[:, None]
    body = scene.people[..., BODY].reshape(-1, 1)
    expected = resize(scene.mean, scene.features.shape).reshape(-1, 2)
    chroma += (1 - SKIN_FOLLOWS) * body * (expected - chroma)
    lightness = resize(scene.lightness, mixture.weights.shape)[::2, ::2].ravel()
    places = cell_centers(mixture.weights)[::2, ::2]
    return Marks.at(places, np.column_stack([lightness, chroma]), TRUST)
