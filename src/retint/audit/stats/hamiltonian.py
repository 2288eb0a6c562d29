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
_DIVERGENT, _RIDGE = 1000, 0.05


class Target(Protocol):
    """Parameters are (chains, count). The gradient may be approximate; the density may not."""

    def log_density(self, parameters: Matrix) -> Matrix: ...
    def gradient(self, parameters: Matrix) -> Matrix: ...

    def leap(self, parameters: Matrix, rng: np.random.Generator) -> Matrix:
        """Any further move that leaves the distribution as it is, or else `parameters` itself."""


class Sampler:
    """Warms up from scattered starts, tuning its step and the posterior's shape."""

    def __init__(
        self, target: Target, start: Matrix, scales: Matrix, rng: np.random.Generator
    ) -> None:
        self._target, self._rng = target, rng
        # A square root of the posterior's covariance, as far as it is known.
        self._root = np.diag(scales)
        self._step = 0.5 / len(start) ** 0.25
        self._place(start + scales * rng.uniform(-2, 2, (CHAINS, len(start))))
        for window, length in enumerate(WARM_UP):
            visited = []
            for turn in range(length):
                acceptance = np.exp(self._move().clip(max=0)).mean()
                self._step *= np.exp((acceptance - ACCEPTANCE) * 2 / (turn + 5) ** 0.6)
                visited.append((self._position, self._gradient))
            if 0 < window < len(WARM_UP) - 1:
                self._reshape(*(np.concatenate(part) for part in zip(*visited, strict=True)))

    def draw(self, count: int) -> tuple[Matrix, Matrix]:
        """Positions (chains, count, parameters), and whether each path diverged."""
        moves = [(self._move() < -_DIVERGENT, self._position) for _ in range(count)]
        diverged, positions = (np.stack(part, axis=1) for part in zip(*moves, strict=True))
        return positions, diverged

    def _place(self, position: Matrix) -> None:
        self._position, self._density = position, self._target.log_density(position)
        self._gradient = self._target.gradient(position)

    def _reshape(self, positions: Matrix, gradients: Matrix) -> None:
        """Take the geometric mean of the positions' covariance and the gradients' precision.

        For a normal posterior that is exact in every direction that the chains have explored,
        however few the draws. The ridge leaves the other directions as they are.
        """
        ridge = _RIDGE * np.eye(len(self._root))
        spread = np.atleast_2d(np.cov(np.linalg.solve(self._root, positions.T))) + ridge
        pull = np.linalg.cholesky(np.cov(self._root.T @ gradients.T) + ridge)
        values, vectors = np.linalg.eigh(pull.T @ spread @ pull)
        self._root = self._root @ np.linalg.solve(pull.T, vectors * values**0.25)

    def _move(self) -> Matrix:
        """One proposal for each chain. Returns the log of its odds."""
        if (landed := self._target.leap(self._position, self._rng)) is not self._position:
            self._place(landed)
        steps = min(MOST_STEPS, int(self._rng.uniform(*PATH_LENGTHS) / self._step) + 1)
        stride = self._step * self._rng.uniform(0.6, 1.2, (CHAINS, 1))
        first = self._rng.standard_normal(self._position.shape)
        position, momentum = self._position, first + stride / 2 * (self._gradient @ self._root)
        with np.errstate(all="ignore"):
            try:
                for left in range(steps, 0, -1):
                    position = position + stride * (momentum @ self._root.T)
                    gradient = self._target.gradient(position)
                    momentum += (stride if left > 1 else stride / 2) * (gradient @ self._root)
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
