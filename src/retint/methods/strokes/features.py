"""A feature space of lightness, texture and place, in which far pixels can be neighbors."""

import cv2
import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import fitted, reduce, resize
from retint.methods.strokes.clusters import k_means, nearest, sums_by

COARSE_PIXELS, PLACES, CLASSES, FITTED_PIXELS = 50_000, 600, 96, 4000
# Differences that count as one unit: of L*, and of the logarithm of a gradient's strength.
LIGHTNESS_UNIT, TEXTURE_UNIT = 6.0, 0.7
# Gradients below this, in L* a pixel, are grain.
GRAIN = 0.7


def coarse(lightness: Floats) -> Floats:
    """The picture at the size at which features are compared."""
    return reduce(lightness[..., None], COARSE_PIXELS)[..., 0]


def texture_features(lightness: Floats) -> Floats:
    """For each coarse pixel (h, w, 6): its lightness, its patch's, and contrast in 4 directions."""
    small = coarse(lightness)
    dx, dy = (cv2.Sobel(lightness, -1, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1)))
    contrasts = []
    for slope in (dx, dy, (dx + dy) * 0.5**0.5, (dx - dy) * 0.5**0.5):
        # A median ignores the one strong line that an object's outline adds to a patch.
        strength = cv2.medianBlur(resize(np.abs(slope), small.shape), 5)
        contrasts.append(np.log(GRAIN + cv2.GaussianBlur(strength, (0, 0), 1)) / TEXTURE_UNIT)
    tones = [plane / (LIGHTNESS_UNIT * 2**0.5) for plane in (small, cv2.medianBlur(small, 5))]
    return np.dstack(tones + contrasts)


class FeatureSpace:
    """Sums over all pairs of pixels, made cheap by grouping pixels by appearance and by place."""

    def __init__(self, features: Floats) -> None:
        self.shape = features.shape[:2]
        points = features.reshape(-1, features.shape[2])
        sample = points[np.random.default_rng(0).integers(len(points), size=FITTED_PIXELS)]
        centers = k_means(sample, np.ones(len(sample), np.float32), CLASSES, 0.3)
        self._alike = np.exp(-np.square(centers[:, None] - centers).sum(axis=2) / 2)
        self._alike[self._alike < 1e-12] = 0
        grid = [min(side, PLACES) for side in fitted(self.shape, PLACES)]
        rows, columns = (np.arange(n) * m // n for n, m in zip(self.shape, grid, strict=True))
        y, x = np.indices(grid, np.float32).reshape(2, -1) / max(grid)
        self._gaps = np.square(y[:, None] - y) + np.square(x[:, None] - x)
        place = (rows[:, None] * grid[1] + columns).ravel()
        self._groups = place * len(centers) + nearest(points, centers)

    def pool(self, values: Floats, reach: float) -> Floats:
        """At each pixel, the sum of all `values` (h, w, C), weighted by likeness and nearness.

        Nearness falls to a quarter at `reach`, a share of the longer side, but never to nothing.
        """
        places, classes = len(self._gaps), len(self._alike)
        sums = sums_by(self._groups, values.reshape(len(self._groups), -1), places * classes)
        near = 1 / np.square(1 + self._gaps / reach**2)
        pooled = self._alike @ (near @ sums.reshape(places, -1)).reshape(places, classes, -1)
        return np.asarray(pooled.reshape(sums.shape)[self._groups].reshape(values.shape))
