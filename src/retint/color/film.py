"""How black-and-white emulsions render a color scene."""

from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retint.color.lab import (
    XYZ_FROM_RGB,
    Floats,
    encode,
    gray_of,
    linear_light,
    linearize,
    luminance_to_lightness,
)


class Film(StrEnum):
    CIELAB = "cielab"
    LUMA = "luma"
    ORTHOCHROMATIC = "orthochromatic"
    BLUE_SENSITIVE = "blue-sensitive"


# Shares of linear red, green and blue. The two emulsions are approximations: one is blind to red,
# the other to nearly all but blue.
_SENSITIVITY = {
    Film.CIELAB: XYZ_FROM_RGB[1],
    Film.ORTHOCHROMATIC: np.array([0.0, 0.55, 0.45], np.float32),
    Film.BLUE_SENSITIVE: np.array([0.0, 0.1, 0.9], np.float32),
}
_BT601 = np.array([0.299, 0.587, 0.114], np.float32)


def expose(rgb: ArrayLike, film: Film) -> Floats:
    """The lightness (...) that `film` records of sRGB pixels (..., 3)."""
    linear = linear_light(rgb)
    if film is Film.LUMA:
        return luminance_to_lightness(linearize(encode(linear) @ _BT601))
    return luminance_to_lightness(linear @ _SENSITIVITY[film])


def gray_picture(rgb: ArrayLike, film: Film) -> NDArray[np.uint8]:
    """The 8-bit picture (H, W) that `film` would have made."""
    return (gray_of(expose(rgb, film)) * 255 + 0.5).astype(np.uint8)
