"""Measures of RGB pictures (H, W, 3) whose values run from 0 to 255."""

import numpy as np
from numpy.typing import ArrayLike


def psnr(result: ArrayLike, truth: ArrayLike) -> float:
    """Peak signal-to-noise ratio in decibels; 100 for equal pictures."""
    error = float(np.square(np.subtract(result, truth, dtype=np.float32)).mean())
    return float(10 * np.log10(255**2 / max(error, 255**2 / 1e10)))


def colorfulness(rgb: ArrayLike) -> float:
    """Hasler and Süsstrunk's measure, on absolute opponent channels as DDColor reports it."""
    r, g, b = np.moveaxis(np.asarray(rgb, np.float32), -1, 0)
    rg, yb = np.abs(r - g), np.abs((r + g) / 2 - b)
    return float(np.hypot(rg.std(), yb.std()) + 0.3 * np.hypot(rg.mean(), yb.mean()))
