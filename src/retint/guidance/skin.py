"""A range of skin colors to choose from."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retint.color.gamut import lab_to_rgb

# From ruddy to olive, in degrees of CIELAB hue; then a muted and a rich chroma for middle tones.
HUES, CHROMAS = (36, 44, 52, 60, 68, 76), (20, 31)


def skin_color(lightness: ArrayLike, hue: ArrayLike, chroma: ArrayLike) -> NDArray[np.uint8]:
    """RGB (..., 3). Chroma falls toward highlights and shadows, as it does on a lit face."""
    light, angle, strength = np.broadcast_arrays(lightness, np.radians(hue), chroma)
    strength = strength * np.sqrt(np.sin(np.pi * np.clip(light, 5, 95) / 100))
    lab = np.stack([light, strength * np.cos(angle), strength * np.sin(angle)], axis=-1)
    return lab_to_rgb(lab, np.uint8)


def skin_choices(lightness: float) -> NDArray[np.uint8]:
    """RGB (N, 3) for a place. A hint gives only hue and chroma, so these differ in just those."""
    return skin_color(np.clip(lightness, 20, 85), HUES, np.c_[CHROMAS,]).reshape(-1, 3)
