"""Spreads hints over a picture by Gaussian-process regression on learned cell descriptors.

The decoder describes each cell once; a click then costs one small linear solve. Only operators
that NumPy and PyTorch share are used, so training differentiates the very code that users run.
Arrays are (..., cells, channels).
"""

from collections.abc import Callable
from typing import Any

Array = Any

# A descriptor's channels. Each kernel has an embedding, which ends with the cell's position, and
# an amplitude: the first kernel spans objects, the second their parts.
OBJECT, PART = slice(0, 14), slice(14, 22)
OBJECT_AMPLITUDE, PART_AMPLITUDE = slice(22, 23), slice(23, 24)
NOISE, CAST_TRUST, CAST_GAIN = slice(24, 25), slice(25, 26), slice(26, 27)
# An embedding in which distance says whether two cells are one thing, of one color.
THING = slice(27, 41)
DESCRIPTOR_CHANNELS = 41

# A hint much further than this from the prediction is about its object, not about the light.
CAST_REACH = 20.0


def squared_distances(first: Array, second: Array) -> Array:
    """Between two sets of embeddings: (..., N, M)."""
    squares = first @ (-2 * second).swapaxes(-1, -2)
    squares += (first * first).sum(-1)[..., :, None]
    squares += (second * second).sum(-1)[..., None, :]
    return squares


def likeness(first: Array, second: Array) -> Array:
    """The rational quadratic kernel (..., N, M)."""
    root = squared_distances(first, second) + 1
    return 1 / (root * root)


def same_thing(cells: Array, hinted: Array) -> Array:
    """The log odds (..., N, M) that a cell belongs to the thing under a hint."""
    return 3 - squared_distances(cells[..., THING], hinted[..., THING])


def regress(cells: Array, hinted: Array, weights: Array) -> Array:
    """Covariance between `cells` and `hinted`, times `weights` (..., hints, channels)."""
    return sum(
        cells[..., amplitude]
        * (likeness(cells[..., part], hinted[..., part]) @ (hinted[..., amplitude] * weights))
        for part, amplitude in ((OBJECT, OBJECT_AMPLITUDE), (PART, PART_AMPLITUDE))
    )


def light_change(hinted: Array, surprise: Array, trust: Array) -> Array:
    """The cast (..., 1, 2) that the hints reveal. Each cell takes its CAST_GAIN of it.

    `surprise` is the hinted minus the predicted chroma; `trust` is (..., hints, 1).
    """
    distance = (surprise * surprise).sum(-1)[..., None] / CAST_REACH**2
    votes = trust * hinted[..., CAST_TRUST] / (1 + distance * distance) ** 2
    return ((votes * surprise).sum(-2) / (1 + votes.sum(-2)))[..., None, :]


def fit(
    hinted: Array,
    values: Array,
    trust: Array,
    identity: Array,
    solve: Callable[[Array, Array], Array],
) -> Array:
    """The weights with which `regress` gives the posterior mean of `values` seen at `hinted`.

    `identity` and `solve` come from the caller's array library.
    """
    return solve(regress(hinted, hinted, identity) + identity * hinted[..., NOISE] / trust, values)
