"""Hamiltonian Monte Carlo, with all chains moving in one array."""

from typing import Protocol

import numpy as np

from retint.audit.stats.design import Matrix

CHAINS = 4
ACCEPTANCE = 0.85
WARM_UP = (60, 120, 200, 80)
# In posterior standard deviations. Drawn anew each time, so that no direction resonates.
PATH_LENGTHS = (1.0, 2.6)
MOST_STEPS = 128
_DIVERGENT = 1000


class Target(Protocol):
    """Both take (chains, parameters). The gradient may be approximate; the density may not."""

    def log_density(self, parameters: Matrix) -> Matrix: ...
    def gradient(self, parameters: Matrix) -> Matrix: ...


class Sampler:
    """Warms up from scattered starts, tuning its step and each parameter's scale."""

    def __init__(
        self, target: Target, start: Matrix, scales: Matrix, rng: np.random.Generator
    ) -> None:
        self._target, self._scales, self._rng = target, scales, rng
        self._step = 0.5 / len(start) ** 0.25
        self._position = start + scales * rng.uniform(-2, 2, (CHAINS, len(start)))
        self._density = target.log_density(self._position)
        self._gradient = target.gradient(self._position)
        for window, length in enumerate(WARM_UP):
            visited = []
            for turn in range(length):
                acceptance = np.exp(self._move().clip(max=0)).mean()
                self._step *= np.exp((acceptance - ACCEPTANCE) * 2 / (turn + 5) ** 0.6)
                visited.append(self._position)
            if 0 < window < len(WARM_UP) - 1:
                self._scales = np.sqrt(0.9 * np.var(visited, axis=(0, 1)) + 0.1 * self._scales**2)

    def draw(self, count: int) -> tuple[Matrix, Matrix]:
        """Positions (chains, count, parameters), and whether each path diverged."""
        moves = [(self._move() < -_DIVERGENT, self._position) for _ in range(count)]
        diverged, positions = (np.stack(part, axis=1) for part in zip(*moves, strict=True))
        return positions, diverged

    def _move(self) -> Matrix:
        """One proposal for each chain. Returns the log of its odds."""
        steps = min(MOST_STEPS, int(self._rng.uniform(*PATH_LENGTHS) / self._step) + 1)
        stride = self._step * self._rng.uniform(0.7, 1.1) * self._scales
        first = self._rng.standard_normal(self._position.shape)
        position, gradient, momentum = self._position, self._gradient, first
        with np.errstate(all="ignore"):
            try:
                for _ in range(steps):
                    momentum = momentum + stride / 2 * gradient
                    position = position + stride * momentum
                    gradient = self._target.gradient(position)
                    momentum += stride / 2 * gradient
                density = self._target.log_density(position)
            except np.linalg.LinAlgError:
                return np.full(CHAINS, -np.inf)
            odds = density - self._density + (first**2 - momentum**2).sum(axis=1) / 2
        odds = np.where(np.isfinite(odds), odds, -np.inf)
        taken = -self._rng.exponential(size=CHAINS) < odds
        self._position = np.where(taken[:, None], position, self._position)
        self._gradient = np.where(taken[:, None], gradient, self._gradient)
        self._density = np.where(taken, density, self._density)
        return odds
