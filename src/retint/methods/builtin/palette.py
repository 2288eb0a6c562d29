"""Gives a palette's colors to the things that could be any color, and leaves the rest alone."""

from collections.abc import Sequence

import numpy as np

from retint.color.lab import Floats, rgb_to_lab
from retint.color.pixels import resize
from retint.guidance.colors import RGB
from retint.methods.builtin import spread
from retint.methods.builtin.mixture import Mixture
from retint.methods.builtin.scene import Scene

# As the model's choices for a cell agree on a hue by this much, it goes from free to fixed.
AGREEMENT = 0.5, 0.7
# As they differ by this much, in ab units at middle lightness, it goes from neutral to free.
DEVIATION = 9.0, 14.0
MOST_OBJECTS, SAME_OBJECT = 12, 0.08
LIGHTNESS_UNIT = 25.0


def with_palette(scene: Scene, palette: Sequence[RGB], rng: np.random.Generator | None) -> Floats:
    """The automatic chroma with its free choices redrawn. `rng` deals the colors another way."""
    mixture = scene.mixture
    grid = mixture.weights.shape[:2]
    lightness = resize(scene.lightness, grid)
    cells = scene.descriptors[..., spread.OBJECT]
    coarse = resize(cells, grid).reshape(lightness.size, -1)
    alike = spread.likeness(coarse, coarse)
    loose = 1 - _ramp(_agreement(mixture), *AGREEMENT)
    room = np.sqrt(np.minimum(lightness / 45, (110 - lightness) / 45).clip(0.1, 1))
    free = (loose * _ramp(mixture.deviation() / room, *DEVIATION)).ravel()
    seeds: list[int] = []
    left = free.copy()
    while len(seeds) < MOST_OBJECTS and left.any():
        seeds.append(int((left * (alike @ left)).argmax()))
        left[alike[seeds[-1]] > SAME_OBJECT] = 0
    if not seeds:
        return scene.bold
    members = alike[seeds] * free
    colors = _deal(
        rgb_to_lab(np.array(palette, np.uint8)),
        members @ lightness.ravel() / members.sum(axis=1),
        members.sum(axis=1),
        rng,
    )
    shares = spread.likeness(cells.reshape(-1, cells.shape[2]), coarse[seeds]).astype(float) ** 4
    chosen = (shares @ colors / shares.sum(axis=1, keepdims=True)).reshape(scene.bold.shape)
    whole = _ramp((alike @ free / alike.sum(axis=1)).reshape(grid), 0.25, 0.5)
    taken = resize(whole * loose, cells.shape)[..., None]
    return np.asarray(scene.bold + taken * (chosen - scene.bold), np.float32)


def _agreement(mixture: Mixture) -> Floats:
    mean = (mixture.weights[..., None] * mixture.centers).sum(axis=-2)
    sizes = np.sqrt(np.square(mixture.centers).sum(axis=-1) + mixture.deviations**2)
    return np.asarray(np.linalg.norm(mean, axis=-1) / (mixture.weights * sizes).sum(axis=-1))


def _deal(
    palette: Floats, lightness: Floats, sizes: Floats, rng: np.random.Generator | None
) -> Floats:
    costs = np.square((lightness[:, None] - palette[:, 0]) / LIGHTNESS_UNIT)
    if rng:
        costs = costs / 2 - 1.5 * rng.gumbel(size=costs.shape)
    used = np.zeros(len(palette))
    chosen = []
    for cost, size in zip(costs, sizes / sizes.sum(), strict=True):
        chosen.append(int((cost + 3 * used).argmin()))
        used[chosen[-1]] += size
    return palette[chosen, 1:]


def _ramp(values: Floats, low: float, high: float) -> Floats:
    return ((values - low) / (high - low)).clip(0, 1)
