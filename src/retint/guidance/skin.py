"""A range of skin colors to choose from, and the color that a picture has at a place."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retint.color.gamut import lab_to_rgb
from retint.color.lab import Floats, rgb_to_lab
from retint.color.pixels import Pixels, as_rgb

# From ruddy to olive, in degrees of CIELAB hue; then a muted and a rich chroma for middle tones.
HUES, CHROMAS = (36, 44, 52, 60, 68, 76), (20, 31)
# A sample's radius, as a share of the picture's size.
SAMPLE_REACH = 0.004


def skin_color(lightness: ArrayLike, hue: ArrayLike, chroma: ArrayLike) -> NDArray[np.uint8]:
    """RGB (..., 3). Chroma falls toward highlights and shadows, as it does on a lit face."""
    light, angle, strength = np.broadcast_arrays(lightness, np.radians(hue), chroma)
    strength = strength * np.sqrt(np.sin(np.pi * np.clip(light, 5, 95) / 100))
    lab = np.stack([light, strength * np.cos(angle), strength * np.sin(angle)], axis=-1)
    return lab_to_rgb(lab, np.uint8)


def skin_choices(lightness: float) -> NDArray[np.uint8]:
    """RGB (N, 3) for a place. A hint gives only hue and chroma, so these differ in just those."""
    return skin_color(np.clip(lightness, 20, 85), HUES, np.c_[CHROMAS,]).reshape(-1, 3)


def sample(pixels: Pixels, x: float, y: float) -> Floats:
    """The median Lab around a place that is given in shares of the size."""
    height, width = pixels.shape[:2]
    reach = round(SAMPLE_REACH * np.sqrt(height * width))
    row, column = (int(np.clip(at * side, 0, side - 1)) for at, side in ((y, height), (x, width)))
    patch = pixels[
        max(0, row - reach) : row + reach + 1, max(0, column - reach) : column + reach + 1
    ]
    return np.asarray(np.median(rgb_to_lab(as_rgb(patch)), axis=(0, 1)), np.float32)
