"""Reinhard, Ashikhmin, Gooch and Shirley 2001, "Color transfer between images".

The paper gives a picture the reference's mean and deviation on each axis of Ruderman's lαβ space.
A gray picture has no deviation in α or β to scale, so these take their expected values given the
matched l. If the axes are uncorrelated, as the paper assumes, that is the reference's mean tint.
"""

import numpy as np

from retint.color.gamut import lab_to_rgb
from retint.color.lab import Floats, rgb_to_lab
from retint.color.pixels import reduce
from retint.methods.contract import Description, Guidance, Kind, Painter
from retint.methods.strokes.classical import Classical

SAMPLED_PIXELS, LEVELS = 20_000, 256
_LMS = np.array([[0.3811, 0.5783, 0.0402], [0.1967, 0.7244, 0.0782], [0.0241, 0.1288, 0.8444]])
# The paper's rows sum to a little under 1, which would tint gray.
LMS_FROM_RGB = _LMS / _LMS.sum(axis=1, keepdims=True)
AXES = np.array([[1, 1, 1], [1, 1, -2], [1, -1, 0]]) / np.sqrt([[3], [6], [2]])
# Keeps the logarithm of black finite, and the noise of shadows out of the statistics.
FLARE = 0.02


def to_ruderman(lab: Floats) -> Floats:
    """CIELAB (N, 3) to lαβ."""
    return np.asarray(np.log10(lab_to_rgb(lab) @ LMS_FROM_RGB.T + FLARE) @ AXES.T)


def from_ruderman(colors: Floats) -> Floats:
    rgb = (10 ** (colors @ AXES) - FLARE) @ np.linalg.inv(LMS_FROM_RGB).T
    return rgb_to_lab(rgb.clip(0, 1))


def prepare(lightness: Floats) -> Painter:
    levels = np.round(lightness.clip(0, 100) * ((LEVELS - 1) / 100)).astype(np.uint8)
    grays = to_ruderman(np.outer(np.linspace(0, 100, LEVELS), [1, 0, 0]))[:, 0]
    shares = np.bincount(levels.ravel(), minlength=LEVELS) / levels.size
    centered = grays - shares @ grays
    # Colors are not extrapolated far beyond the reference's own range.
    scores = (centered / (np.sqrt(shares @ centered**2) + 1e-6)).clip(-3, 3)

    def paint(guidance: Guidance) -> Floats:
        samples = [reduce(lab, SAMPLED_PIXELS).reshape(-1, 3) for lab in guidance.references]
        colors = to_ruderman(np.concatenate(samples))
        covariance = np.cov(colors.T, bias=True)[0]
        table = colors.mean(axis=0) + np.outer(scores, covariance / np.sqrt(covariance[0] + 1e-9))
        table[:, 0] = grays
        return np.asarray(from_ruderman(table)[:, 1:].take(levels, axis=0))

    return paint


METHOD = Classical(
    Description(
        "reinhard", "A reference's color statistics, as a tint", needs={Kind.REFERENCE}, year=2001
    ),
    prepare,
)
