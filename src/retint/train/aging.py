"""Makes a modern photograph look like an old print."""

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.film import Film, expose
from retint.color.lab import Floats

_FILM_SHARES = {
    Film.CIELAB: 0.25,
    Film.LUMA: 0.25,
    Film.ORTHOCHROMATIC: 0.3,
    Film.BLUE_SENSITIVE: 0.2,
}


def aged_lightness(rgb: NDArray[np.uint8], rng: np.random.Generator) -> Floats:
    """Lightness as a random emulsion, lens, print and scan would leave it."""
    film = list(_FILM_SHARES)[rng.choice(len(_FILM_SHARES), p=list(_FILM_SHARES.values()))]
    gray = (expose(rgb, film) / 100).clip(0, 1) ** np.exp(rng.normal(0, 0.15))
    if rng.random() < 0.4:
        # A dense negative prints faces and shirts nearly alike.
        shoulder = rng.uniform(0.8, 2.4)
        gray = np.tanh(shoulder * gray) / np.tanh(shoulder)
    if rng.random() < 0.4:
        gray = gray + _toward_edges(len(gray), rng) * (rng.choice([0.1, 0.9, 0.9]) - gray)
    if rng.random() < 0.4:
        gray = cv2.GaussianBlur(gray, (0, 0), rng.uniform(0.3, 1.1))
    if rng.random() < 0.5:
        black, white = rng.uniform(-0.05, 0.25), rng.uniform(0.75, 1.1)
        gray = black + (white - black) * gray
    if rng.random() < 0.5:
        grain = cv2.GaussianBlur(rng.normal(size=gray.shape), (0, 0), rng.uniform(0.3, 0.8))
        gray = gray + grain * rng.uniform(0.005, 0.04)
    scan = (gray.clip(0, 1) * 255).round().astype(np.uint8)
    if rng.random() < 0.3:
        _, jpeg = cv2.imencode(".jpg", scan, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 85))])
        scan = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return np.asarray(scan * (100 / 255), np.float32)


def _toward_edges(size: int, rng: np.random.Generator) -> Floats:
    """An uneven share that grows toward the edges, where prints fade and lenses darken."""
    ticks = np.linspace(-1, 1, size) ** 4
    uneven = cv2.resize(rng.random((4, 4)), (size, size), interpolation=cv2.INTER_CUBIC)
    return np.asarray(uneven * (ticks[:, None] + ticks).clip(0, 1) * rng.uniform(0.3, 0.9))


def with_border(rgb: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.uint8]:
    """Cover the edges with one or two neutral frames, like a negative's rebate or a mount."""
    size = len(rgb)
    framed = rgb.copy()
    widths = rng.uniform(0.01, 0.12, 4) * (rng.random(4) < 0.85) * size
    rows, columns = np.indices((size, size)) - size / 2
    for shrink in (1, rng.uniform(0.3, 0.7), rng.uniform(0.1, 0.3))[: rng.integers(1, 4)]:
        top, bottom, left, right = size / 2 - widths * shrink
        tilt = rng.normal(0, 0.015)
        y, x = rows + tilt * columns, columns - tilt * rows
        frame = (y < -top) | (y >= bottom) | (x < -left) | (x >= right)
        level = rng.choice([rng.uniform(0, 40), rng.uniform(170, 255)])
        framed[frame] = rng.normal(level, 2, (frame.sum(), 1)).clip(0, 255)
    return framed
