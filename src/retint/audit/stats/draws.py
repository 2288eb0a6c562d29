"""Summaries of posterior draws, which are (quantities, chains, draws)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from retint.audit.stats.intervals import ALPHA

Draws = NDArray[Any]


def highest_density(draws: Draws) -> tuple[Draws, Draws]:
    """The ends of the shortest interval that holds 95% of the draws."""
    ordered = np.sort(draws.reshape(len(draws), -1), axis=1)
    span = int((1 - ALPHA) * ordered.shape[1])
    first = (ordered[:, span:] - ordered[:, :-span]).argmin(axis=1)
    rows = np.arange(len(ordered))
    return ordered[rows, first], ordered[rows, first + span]


def split_r_hat(draws: Draws) -> Draws:
    halves = draws.reshape(len(draws), -1, draws.shape[2] // 2)
    count = halves.shape[2]
    between, within = (
        halves.mean(axis=2).var(axis=1, ddof=1),
        halves.var(axis=2, ddof=1).mean(axis=1),
    )
    return np.asarray(np.sqrt((count - 1) / count + between / within))


def rank_r_hat(draws: Draws) -> Draws:
    """The larger of the bulk and tail R-hat of Vehtari et al. 2021."""
    flat = draws.reshape(len(draws), -1)
    count = flat.shape[1]
    quantiles = special.ndtri((np.arange(count) + 5 / 8) / (count + 1 / 4))
    found = []
    for values in (flat, np.abs(flat - np.median(flat, axis=1, keepdims=True))):
        normal = np.empty(flat.shape)
        np.put_along_axis(normal, values.argsort(axis=1), quantiles, axis=1)
        found.append(split_r_hat(normal.reshape(draws.shape)))
    return np.asarray(np.maximum(*found))
