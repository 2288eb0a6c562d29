"""Metrics of the skin alone."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from retint.audit.metrics.catalog import GRAY_SKIN, SKIN_CHROMA, SKIN_ERROR, SKIN_HUE
from retint.audit.metrics.ciede2000 import ciede2000
from retint.audit.metrics.picture import Picture
from retint.audit.names import RESULT_SKIN, TRUE_SKIN

SKIN_COLUMNS = (SKIN_ERROR, SKIN_CHROMA, SKIN_HUE, GRAY_SKIN, *TRUE_SKIN, *RESULT_SKIN)
# A pixel that keeps less than this share of its chroma has been left gray.
GRAY_BELOW = 0.4
# With less chroma than these, a ratio and a hue are noise.
FAINTEST_TRUTH, FAINTEST_HUE = 5.0, 1.0


def skin_scores(colored: Picture, original: Picture, places: NDArray[np.intp]) -> dict[str, float]:
    """Compare the pixels at the flat indices `places`. What is undefined is NaN."""
    result, truth = (picture.lab.reshape(-1, 3).take(places, 0) for picture in (colored, original))
    scores = dict.fromkeys(SKIN_COLUMNS, math.nan)
    if not len(truth):
        return scores
    got, true = (np.ones(len(lab)) @ lab / len(lab) for lab in (result, truth))
    scores |= dict(zip(TRUE_SKIN + RESULT_SKIN, [*true.tolist(), *got.tolist()], strict=True))
    scores[SKIN_ERROR] = float(ciede2000(got, true))
    got_ab, true_ab = complex(*got[1:]), complex(*true[1:])
    if abs(true_ab) >= FAINTEST_TRUTH:
        got_squared, true_squared = (lab[:, 1] ** 2 + lab[:, 2] ** 2 for lab in (result, truth))
        gray = got_squared < GRAY_BELOW**2 * true_squared
        scores[GRAY_SKIN] = float(gray[true_squared >= FAINTEST_TRUTH**2].mean())
        scores[SKIN_CHROMA] = abs(got_ab) / abs(true_ab)
        if abs(got_ab) >= FAINTEST_HUE:
            scores[SKIN_HUE] = math.degrees(cmath.phase(got_ab / true_ab))
    return scores
