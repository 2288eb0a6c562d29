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
DESCRIPTOR_CHANNELS = 27

# A hint much further than this from the prediction is about its object, not about the light.
CAST_REACH = 20.0


def likeness(first: Array, second: Array) -> Array:
    """The rational quadratic kernel (..., N, M) between two sets of embeddings."""
    spread = first @ (-2 * second).swapaxes(-1, -2)
    spread += (first * first).sum(-1)[..., :, None] + 1
    spread += (second * second).sum(-1)[..., None, :]
    return 1 / (spread * spread)


def regress(cells: Array, hinted: Array, weights: Array) -> Array:
    """Covariance between `cells` and `hinted`, times `weights` (..., hints, channels)."""
    return sum(
        cells[..., amplitude]
        * (likeness(cells[..., part], hinted[..., part]) @ (hinted[..., amplitude] * weights))
        for part, amplitude in ((OBJECT, OBJECT_AMPLITUDE), (PART, PART_AMPLITUDE))
    )


def spread(
    cells: Array,
    hinted: Array,
    surprise: Array,
    trust: Array,
    identity: Array,
    solve: Callable[[Array, Array], Array],
    join: Callable[[list[Array], int], Array],
) -> tuple[Array, Array, Array]:
    """Return each cell's change of light, its own change of chroma, and how far hints decide it.

    `surprise` is the hinted minus the predicted chroma, and `trust` (..., hints, 1) is 1 for a
    hint placed by hand. `identity`, `solve` and `join` come from the caller's array library.
    """
    distance = (surprise * surprise).sum(-1)[..., None] / CAST_REACH**2
    votes = trust * hinted[..., CAST_TRUST] / (1 + distance * distance) ** 2
    cast = ((votes * surprise).sum(-2) / (1 + votes.sum(-2)))[..., None, :]
    remainder = surprise - hinted[..., CAST_GAIN] * cast
    covariance = regress(hinted, hinted, identity) + identity * hinted[..., NOISE] / trust
    weights = solve(covariance, join([remainder, trust * 0 + 1], -1))
    change = regress(cells, hinted, weights)
    return cells[..., CAST_GAIN] * cast, change[..., :2], change[..., 2:].clip(0, 1)
