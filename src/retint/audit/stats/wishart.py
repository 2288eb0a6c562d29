"""The likelihood of the multivariate model's covariances.

Rotating each picture's rows splits the data into independent strata: differences within pictures,
with covariance Σe, and the sums of the pictures that have k rows, with covariance Σe + k·Σb. A
stratum's residual cross-products are Wishart, and hold all that it says of the covariances.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from retint.audit.stats.design import Design, Matrix


@dataclass(frozen=True, eq=False)
class Stratum:
    """`size` is k, or 0 within pictures.

    The least-squares coefficients are `axes @ scores`; the rows of `scores` are independent, each
    with the stratum's covariance over its `information`.
    """

    size: int
    df: int
    products: Matrix
    axes: Matrix
    information: Matrix
    scores: Matrix


def strata_of(design: Design, y: Matrix) -> list[Stratum]:
    """Between pictures by rising count of rows, and last within, if there are several methods."""
    xy, between = design.moments(y)
    parts: list[tuple[Any, ...]] = [
        (size, (design.sizes == size).sum(), design.grams_by_size[size], *moments)
        for size, moments in between.items()
    ]
    if design.methods > 1:
        totals = design.gram, xy, y.T @ y
        rest = (total - sum(part[2 + i] for part in parts) for i, total in enumerate(totals))
        parts.append((0, len(y) - len(design.sizes), *rest))
    tolerance = 1e-9 * np.diag(design.gram).max()
    strata = []
    for size, count, gram, cross, products in parts:
        used = np.diag(gram) > tolerance
        information, turned = np.linalg.eigh(gram[np.ix_(used, used)])
        axes = np.zeros((len(gram), (information > tolerance).sum()))
        axes[used], information = (
            turned[:, information > tolerance],
            information[information > tolerance],
        )
        scores = axes.T @ cross / information[:, None]
        residual = products - (scores.T * information) @ scores
        strata.append(Stratum(size, count - len(information), residual, axes, information, scores))
    return strata


class Likelihood:
    """A function of log-Cholesky factors of Σe and, with several methods, Σb.

    The factors are in the `basis` that makes the moment estimates of both diagonal, where they
    are nearly independent. Parameters are (chains, count); factors (chains, 1 or 2, K, K).
    """

    def __init__(self, strata: list[Stratum]) -> None:
        self.strata = strata = [stratum for stratum in strata if stratum.df > 0]
        last = strata[-1]
        self.is_nested = last.size == 0
        between = strata[:-1] if self.is_nested else strata
        self.df = sum(s.df for s in between), last.df
        self.rows = sum(s.size * s.df for s in between) / self.df[0]
        ratios, inverse = linalg.eigh(
            sum(s.products for s in between) / self.df[0], last.products / last.df
        )
        # Falling, so that the directions with no variance between pictures come last.
        self.ratios, inverse = ratios[::-1], inverse[:, ::-1].T
        self.basis = np.linalg.inv(inverse)
        self.weights = np.array([[1, s.size][: 1 + self.is_nested] for s in strata], float)
        self._products = np.stack([inverse @ s.products @ inverse.T for s in strata])
        self._df = np.array([s.df for s in strata], float)
        self.lower = np.tril_indices(len(ratios))
        self.diagonal = np.arange(len(ratios))

    def moment_variances(self) -> Matrix:
        """The diagonals (1 or 2, K), pooled where Σb would be negative: REML for complete data."""
        if not self.is_nested:
            return np.ones((1, len(self.ratios)))
        pooled = np.minimum((self.df[0] * self.ratios + self.df[1]) / sum(self.df), 1)
        return np.stack([pooled, (self.ratios - 1).clip(0) / self.rows])

    def start(self) -> Matrix:
        """Parameters near the maximum, and inside the boundary."""
        variances = np.maximum(self.moment_variances(), 0.5 / np.sqrt(self.df[0]) / self.rows)
        roots = np.sqrt(variances)[None, ..., None] * np.eye(len(self.ratios))
        return np.asarray(self.parameters(roots)[0])

    def uncertainties(self) -> Matrix:
        """Rough standard errors of the parameters at `start`."""
        roots = np.diagonal(self.factors(self.start()[None])[0], axis1=1, axis2=2)
        levels = [(roots[0] ** 2, self.df[1], 1.0)]
        if self.is_nested:
            levels.append((roots[0] ** 2 + self.rows * roots[1] ** 2, self.df[0], self.rows))
        errors = []
        for root, (variance, df, weight) in zip(roots, levels, strict=True):
            error = np.sqrt(np.outer(variance, variance) / df) / (weight * root)
            np.fill_diagonal(error, (np.diag(error) / (np.sqrt(2) * root)).clip(max=0.3))
            errors.append(error[self.lower])
        return np.concatenate(errors)

    def factors(self, parameters: Matrix) -> Matrix:
        side, d = len(self.ratios), self.diagonal
        factors = np.zeros((len(parameters), self.weights.shape[1], side, side))
        factors[..., *self.lower] = parameters.reshape(*factors.shape[:2], -1)
        factors[..., d, d] = np.exp(factors[..., d, d])
        return factors

    def parameters(self, factors: Matrix) -> Matrix:
        logged, d = factors.copy(), self.diagonal
        logged[..., d, d] = np.log(factors[..., d, d])
        return logged[..., *self.lower].reshape(len(factors), -1)

    def covariances(self, factors: Matrix) -> Matrix:
        roots = self.basis @ factors
        return np.asarray(roots @ roots.mT)

    def evaluate(self, factors: Matrix, *, with_value: bool = True) -> tuple[Matrix, Matrix]:
        """The log likelihood (chains), and its gradient by the factors."""
        covariances = _mixed(self.weights, factors @ factors.mT)
        precisions = np.linalg.inv(covariances)
        whitened = precisions @ self._products
        slopes = whitened @ precisions - self._df[:, None, None] * precisions
        value = np.zeros(len(factors))
        if with_value:
            misfit = np.trace(whitened, axis1=2, axis2=3).sum(axis=1)
            value = -(np.linalg.slogdet(covariances).logabsdet @ self._df + misfit) / 2
        return value, _mixed(self.weights.T, slopes) @ factors

    def by_parameters(self, gradient: Matrix, factors: Matrix) -> Matrix:
        d = self.diagonal
        gradient[..., d, d] *= factors[..., d, d]
        return gradient[..., *self.lower].reshape(len(factors), -1)


def _mixed(weights: Matrix, matrices: Matrix) -> Matrix:
    chains, count, side, _ = matrices.shape
    return np.asarray(weights @ matrices.reshape(chains, count, -1)).reshape(chains, -1, side, side)
