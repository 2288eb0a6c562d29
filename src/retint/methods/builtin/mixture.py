"""The model's distribution over colors at each place."""

from dataclasses import dataclass

import numpy as np

from retint.color.lab import Floats

# Colors nearer to each other than this, in ab units, count as one choice.
CHOICE_RADIUS = 14.0
_TICKS = np.arange(-90, 91, 3, dtype=np.float32)
CHROMAS = np.stack(np.meshgrid(_TICKS, _TICKS), axis=-1).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Mixture:
    """K round Gaussians a cell: `weights` and `deviations` (h, w, K), `centers` (h, w, K, 2)."""

    weights: Floats
    centers: Floats
    deviations: Floats

    @classmethod
    def of(cls, output: Floats) -> Mixture:
        log_weights, a, b, deviations = np.split(output, 4, axis=-1)
        return cls(np.exp(log_weights), np.stack([a, b], axis=-1), deviations)

    def deviation(self) -> Floats:
        """The root mean square distance of the chroma from its mean."""
        mean = (self.weights[..., None] * self.centers).sum(axis=-2, keepdims=True)
        squares = np.square(self.centers - mean).sum(axis=-1) + 2 * self.deviations**2
        return np.asarray(np.sqrt((self.weights * squares).sum(axis=-1)))

    def odds(self, row: int, column: int) -> Floats:
        """One cell's probability of each of `CHROMAS`."""
        variances = 2 * self.deviations[row, column] ** 2
        squares = np.square(CHROMAS[:, None] - self.centers[row, column]).sum(axis=-1)
        density = np.exp(-squares / variances) @ (self.weights[row, column] / variances)
        return np.asarray(density / density.sum())

    def likeliest(self, row: int, column: int, count: int) -> list[tuple[Floats, float]]:
        """Distinct chromas for one cell, best first, with the probability that each stands for."""
        odds = self.odds(row, column)
        choices: list[tuple[Floats, float]] = []
        while len(choices) < count and odds.any():
            chroma = CHROMAS[odds.argmax()]
            near = np.hypot(*(CHROMAS - chroma).T) < CHOICE_RADIUS
            choices.append((chroma, float(odds[near].sum())))
            odds[near] = 0
        return sorted(choices, key=lambda choice: -choice[1])
