"""Turns one color picture into a training sample."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats, rgb_to_lab
from retint.color.pixels import resize
from retint.methods.builtin.encoder import PATCH, Encoder
from retint.methods.builtin.heads import CELLS_PER_PATCH
from retint.methods.builtin.method import DECODER_PIXELS_PER_PATCH
from retint.train.aging import aged_lightness, with_border

Sample = dict[str, NDArray[np.uint8] | NDArray[np.int8]]

# Samples are stored in bytes: these are the steps in one unit.
GRAY_STEPS = 2.55
TOKEN_STEPS = 16
BORDER_SHARE = 0.2


@dataclass(frozen=True)
class Geometry:
    """Side lengths of the square crop, and of the gray input and color target made from it."""

    crop: int
    gray: int
    chroma: int

    @classmethod
    def builtin(cls, crop: int) -> Geometry:
        patches = crop // PATCH
        return cls(crop, patches * DECODER_PIXELS_PER_PATCH, patches * CELLS_PER_PATCH)


def is_colorful(rgb: NDArray[np.uint8]) -> bool:
    """False for gray, toned and strongly tinted pictures, which would teach a wash."""
    chroma = rgb_to_lab(cv2.resize(rgb, (32, 32), interpolation=cv2.INTER_AREA))[..., 1:]
    spread = chroma.std(axis=(0, 1)).max()
    return bool(spread > 3 and np.hypot(*chroma.mean(axis=(0, 1))) < 5 * spread)


def make_sample(
    rgb: NDArray[np.uint8],
    rng: np.random.Generator,
    *,
    geometry: Geometry,
    encoder: Encoder | None,
    aged_share: float,
) -> Sample:
    """Crop a picture, age it at random, and encode it if the network reads tokens."""
    lightness, lab = random_view(rgb, rng, geometry.crop, aged_share)
    sample = decoder_sample(lightness, lab, geometry)
    if encoder:
        tokens = encoder.tokens(lightness) * TOKEN_STEPS
        sample["tokens"] = tokens.round().clip(-127, 127).astype(np.int8)
    return sample


def random_view(
    rgb: NDArray[np.uint8], rng: np.random.Generator, size: int, aged_share: float
) -> tuple[Floats, Floats]:
    """A square crop: the lightness that a network sees of it, and its true Lab."""
    crop = _random_crop(rgb, size, rng)
    aged = rng.random() < aged_share
    if aged and rng.random() < BORDER_SHARE:
        crop = with_border(crop, rng)
    lab = rgb_to_lab(crop)
    return aged_lightness(crop, rng) if aged else lab[..., 0], lab


def decoder_sample(lightness: Floats, lab: Floats, geometry: Geometry) -> Sample:
    gray = resize(lightness, (geometry.gray,) * 2)
    chroma = resize(lab, (geometry.chroma,) * 2)[..., 1:]
    return {"gray": in_bytes(gray), "chroma": chroma.transpose(2, 0, 1).round().astype(np.int8)}


def in_bytes(lightness: Floats) -> NDArray[np.uint8]:
    return (lightness[None] * GRAY_STEPS).round().astype(np.uint8)


def _random_crop(rgb: NDArray[np.uint8], size: int, rng: np.random.Generator) -> NDArray[np.uint8]:
    """A nearly square crop, perhaps mirrored. Small pictures are not zoomed much further."""
    height, width = rgb.shape[:2]
    short = min(height, width)
    side = short * rng.uniform(np.clip(0.85 * size / short, 0.6, 0.9), 1.05)
    stretch = np.exp(rng.uniform(0, 0.2, 2))
    rows, columns = np.minimum(side * stretch, (height, width)).astype(int).clip(1)
    top, left = rng.integers((height - rows + 1, width - columns + 1))
    crop = rgb[top : top + rows, left : left + columns][:, :: rng.choice([-1, 1])]
    interpolation = cv2.INTER_AREA if min(rows, columns) > size else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(crop, (size, size), interpolation=interpolation))
