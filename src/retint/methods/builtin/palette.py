"""Gives a palette's colors to the things that could be any color, and leaves the rest alone.

Those things are clothes, and whatever else the model expects to be vivid in no particular hue.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats, rgb_to_lab
from retint.color.pixels import resize
from retint.guidance.colors import RGB
from retint.methods.builtin import people, spread
from retint.methods.builtin.scene import Scene

# As the model's choices for a cell differ by this much, in ab units, it goes from plain to paint.
# A share of the expected chroma is taken off first, since sky and grass differ only in strength.
DEVIATION, EXPECTED = (10.0, 16.0), 0.4
# The share of skin in a cell from which the palette fades out, and at which it is gone.
SKIN = 0.25, 0.55
FREE = 0.45
# Patches are one object while their mean likeness is above this.
SAME_OBJECT = 0.03
# Differences that count as one unit, in L* and in the cosine of features.
LIGHTNESS_UNIT, FEATURE_UNIT = 18.0, 0.4
# How strongly a color that already covers much of the picture is avoided.
VARIETY = 6.0


def with_palette(scene: Scene, palette: Sequence[RGB], rng: np.random.Generator | None) -> Floats:
    """The automatic chroma with its free choices redrawn. `rng` deals the colors another way."""
    grid, cells = scene.features.shape[:2], scene.mean.shape[:2]
    kinds = people.classify(scene.features).reshape(-1, 3)
    lightness, alike = resize(scene.lightness, grid).ravel(), _likeness(scene, kinds)
    objects = _objects(alike)
    freedom = (
        kinds[:, people.CLOTHES] + kinds[:, people.OTHER] * resize(_paint(scene), grid).ravel()
    )
    # An object is colored whole or not at all.
    free = np.bincount(objects, freedom - FREE)[objects] > 0
    if not free.any():
        return scene.bold
    colors = np.array(palette, np.uint8)
    costs = np.square((lightness[free, None] - rgb_to_lab(colors)[:, 0]) / (2 * LIGHTNESS_UNIT))
    choices = np.zeros((len(free), len(colors) + 1), np.float32)
    choices[free, _deal(objects[free], costs, rng)] = choices[~free, -1] = 1

    belonging = _belonging(scene)
    shares = (belonging @ choices) ** 4
    shares /= shares.sum(axis=1, keepdims=True)
    shares *= 1 - _skin(scene, belonging @ kinds[:, people.BODY])[:, None]
    levels = resize(scene.lightness, cells).ravel()
    result = scene.bold.reshape(-1, 2).copy()
    for color, share in zip(colors, shares.T, strict=False):
        result += share[:, None] * (_shades(color, levels) - scene.bold.reshape(-1, 2))
    return result.reshape(scene.bold.shape)


def _paint(scene: Scene) -> Floats:
    deviation = scene.mixture.deviation()
    expected = np.linalg.norm(resize(scene.mean, deviation.shape), axis=2)
    return _ramp(deviation - EXPECTED * expected, *DEVIATION)


def _skin(scene: Scene, body: Floats) -> Floats:
    """How far each cell is kept as skin, given its patches' share of `body`.

    A small face fills little of its patch, but the model still gives it the color of skin.
    """
    a, b = scene.mean.reshape(-1, 2).T
    deviation = resize(scene.mixture.deviation(), scene.mean.shape).ravel()
    skin_like = _ramp(np.minimum(1.5 * a, b) / deviation, 0.3, 0.6)
    return _ramp(body * (1 + 10 * skin_like), *SKIN)


def _embedding(scene: Scene, shape: Sequence[int]) -> Floats:
    """What says that two places share a color (N, C), on a grid of that shape."""
    lightness = resize(scene.lightness, shape) / (2 * LIGHTNESS_UNIT)
    maps = np.dstack([resize(scene.descriptors, shape)[..., spread.OBJECT], lightness])
    return maps.reshape(lightness.size, -1)


def _likeness(scene: Scene, kinds: Floats) -> Floats:
    """How far (N, N) each two patches are of one object."""
    embedding, features = (
        _embedding(scene, scene.features.shape[:2]),
        scene.features.reshape(len(kinds), -1),
    )
    features = features / np.linalg.norm(features, axis=1, keepdims=True)
    same = np.exp((features @ features.T - 1) / FEATURE_UNIT) * (kinds @ kinds.T)
    return np.asarray(np.sqrt(spread.likeness(embedding, embedding)) * same)


def _objects(alike: Floats) -> NDArray[np.intp]:
    """Join patches into objects by average linkage, and number each by its first patch."""
    objects, sizes = np.arange(len(alike)), np.ones(len(alike))
    links = alike - 2 * np.eye(len(alike))
    while links.max() > SAME_OBJECT:
        kept, joined = np.unravel_index(links.argmax(), links.shape)
        pair = [kept, joined]
        links[kept] = links[:, kept] = sizes[pair] @ links[pair] / sizes[pair].sum()
        links[joined] = links[:, joined] = links[kept, kept] = -1
        sizes[kept] += sizes[joined]
        objects[objects == joined] = kept
    return objects


def _deal(
    objects: NDArray[np.intp], costs: Floats, rng: np.random.Generator | None
) -> NDArray[np.intp]:
    """A color for each patch, by its object, largest first. `costs` are (patches, colors)."""
    chosen, used = np.zeros_like(objects), np.zeros(costs.shape[1])
    names, sizes = np.unique(objects, return_counts=True)
    for name in names[np.argsort(-sizes, kind="stable")]:
        members = objects == name
        luck = 2 * rng.gumbel(size=len(used)) if rng else 0
        chosen[members] = best = (costs[members].mean(axis=0) + VARIETY * used - luck).argmin()
        used[best] += members.mean()
    return chosen


def _belonging(scene: Scene) -> Floats:
    """How far each cell belongs to each patch near it (cells, patches); rows sum to 1."""
    grid, cells = scene.features.shape[:2], scene.mean.shape[:2]
    down, across = (
        np.exp(
            -np.square((np.arange(m)[:, None] + 0.5) * n / m - np.arange(n) - 0.5).clip(max=40),
            dtype=np.float32,
        )
        for m, n in zip(cells, grid, strict=True)
    )
    weights = (
        np.kron(down, across)
        * spread.likeness(_embedding(scene, cells), _embedding(scene, grid)) ** 2
    )
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _shades(color: NDArray[np.uint8], lightness: Floats) -> Floats:
    """The chroma (N, 2) of a color mixed with black or white to each `lightness`."""
    steps = np.linspace(0, 1, 16)[:, None]
    lab = rgb_to_lab(np.vstack([steps * color / 255, color / 255 + steps * (1 - color / 255)]))
    return np.column_stack([np.interp(lightness, lab[:, 0], plane) for plane in lab.T[1:]])


def _ramp(values: Floats, low: float, high: float) -> Floats:
    return ((values - low) / (high - low)).clip(0, 1)
