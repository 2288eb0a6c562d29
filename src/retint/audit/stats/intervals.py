"""Confidence intervals, and corrections for many tests."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from retint.audit.stats.design import Matrix

ALPHA = 0.05


def margin(error: Any, df: Any) -> Any:
    """Half the width of the 95% interval."""
    return error * special.stdtrit(df, 1 - ALPHA / 2)


def two_sided(t: Any, df: Any) -> Any:
    return 2 * special.stdtr(df, -np.abs(t))


def holm(p: ArrayLike) -> Matrix:
    """Adjusted so that the chance of any false alarm in the family stays under the level."""
    values = np.asarray(p, float)
    order = values.argsort()
    scaled = values[order] * (np.isfinite(values).sum() - np.arange(len(values)))
    return np.asarray(np.maximum.accumulate(scaled).clip(max=1)[order.argsort()])
