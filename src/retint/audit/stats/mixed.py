"""One metric's linear mixed model with a random intercept for each picture, fitted by REML."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize, stats

from retint.audit.names import MODEL
from retint.audit.stats.design import Design, Matrix
from retint.audit.stats.formula import Term, term_name

# Limits on the pictures' variance over the residual variance.
_SMALLEST_RATIO, _LARGEST_RATIO = 1e-8, 1e8


@dataclass(frozen=True, eq=False)
class Fit:
    """Coefficients under orthogonal contrasts, with their `covariance`.

    `epsilon` is Greenhouse and Geisser's measure of sphericity, at most 1.
    """

    design: Design
    coefficients: Matrix
    covariance: Matrix
    picture_variance: float
    residual_variance: float
    total_squares: float
    epsilon: float

    def test(self, term: Term) -> dict[str, object]:
        """The type III F test, with between-within degrees of freedom."""
        design, columns = self.design, self.design.columns[term]
        values = self.coefficients[columns]
        wald = values @ np.linalg.solve(self.covariance[columns, columns], values)
        count, noise = len(values), self.residual_variance
        if MODEL in term:
            df, epsilon = design.df_within, self.epsilon
        else:
            df, epsilon = design.df_between, 1.0
            noise += design.sizes.mean() * self.picture_variance
        return {
            "term": term_name(term),
            "F": wald / count,
            "df_num": count,
            "df_den": df,
            "p": stats.f.sf(wald / count, count, df),
            "variance_share": wald * noise / self.total_squares,
            "gg_epsilon": epsilon,
            "p_gg": stats.f.sf(wald / count, count * epsilon, df * epsilon),
        }

    def combine(self, weights: Matrix) -> tuple[Matrix, Matrix]:
        """The values and standard errors of weighted sums of the coefficients."""
        variances = ((weights @ self.covariance) * weights).sum(axis=1)
        return weights @ self.coefficients, np.sqrt(variances)


def fit(design: Design, scores: Matrix) -> Fit | None:
    """None if the scores leave no variation to estimate the noise from."""
    mean, spread = scores.mean(), scores.std()
    too_few = design.df_between < 1 or (design.methods > 1 and design.df_within < 1)
    if too_few or spread <= 1e-12 * abs(mean):
        return None
    y = (scores - mean) / spread
    profile = _Profile(design, y)
    if profile.solve(0)[2] < 1e-10 * len(y):
        return None
    ratio = profile.best_ratio()
    factor, coefficients, squares = profile.solve(ratio)
    epsilon = _sphericity(design, y - (design.cells @ coefficients)[design.cell])
    variance = squares / profile.df * spread**2
    covariance = linalg.cho_solve(factor, np.eye(len(coefficients)) * variance, check_finite=False)
    coefficients *= spread
    coefficients[0] += mean
    return Fit(
        design, coefficients, covariance, ratio * variance, variance, len(y) * spread**2, epsilon
    )


class _Profile:
    """The restricted likelihood as a function of the variance ratio alone."""

    def __init__(self, design: Design, y: Matrix) -> None:
        self._design, self._y = design, y
        self._xy, self._between = design.moments(y)
        self.df = len(y) - design.cells.shape[1]

    def solve(self, ratio: float) -> tuple[tuple[Matrix, bool], Matrix, float]:
        """Generalized least squares: the Cholesky factor, coefficients and residual squares."""
        gram, xy, yy = self._design.gram, self._xy, self._y @ self._y
        for size, (between_xy, between_yy) in self._between.items():
            shrink = size * ratio / (1 + size * ratio)
            gram = gram - shrink * self._design.grams_by_size[size]
            xy, yy = xy - shrink * between_xy, yy - shrink * between_yy
        factor = linalg.cho_factor(gram, check_finite=False)
        coefficients = linalg.cho_solve(factor, xy, check_finite=False)
        return factor, coefficients, max(float(yy - xy @ coefficients), 1e-300)

    def deviance(self, ratio: float) -> float:
        (factor, _), _, squares = self.solve(ratio)
        determinants = (
            np.log1p(self._design.sizes * ratio).sum() + 2 * np.log(np.diag(factor)).sum()
        )
        return float(self.df * np.log(squares) + determinants)

    def best_ratio(self) -> float:
        design = self._design
        if design.methods == 1:
            return 0.0
        if design.is_complete:
            # The analysis of variance is then the exact maximum.
            _, coefficients, squares = self.solve(0)
            residuals = self._y - (design.cells @ coefficients)[design.cell]
            between = (np.bincount(design.picture, residuals) ** 2).sum() / design.methods
            within = max(squares - between, 1e-300) / design.df_within
            excess = between / design.df_between - within
            return float(np.clip(excess / design.methods, 0, within * _LARGEST_RATIO) / within)
        best = optimize.minimize_scalar(
            lambda log_ratio: self.deviance(np.exp(log_ratio)),
            bounds=np.log([_SMALLEST_RATIO, _LARGEST_RATIO]),
            options={"xatol": 1e-6},
        )
        return float(np.exp(best.x)) if best.fun < self.deviance(0) else 0.0


def _sphericity(design: Design, residuals: Matrix) -> float:
    """From the variances of the differences between methods, which missing rows do not upset."""
    count = design.methods
    if count < 3:
        return 1.0
    grid, present = np.zeros((2, len(design.sizes), count))
    grid[design.picture, design.method], present[design.picture, design.method] = residuals, 1
    squares, pairs = (grid**2).T @ present, present.T @ present
    apart = (squares + squares.T - 2 * grid.T @ grid) / pairs.clip(1)
    contrasts = linalg.helmert(count)
    covariance = contrasts @ apart @ contrasts.T
    if not pairs.all() or not covariance.any():
        return 1 / (count - 1)
    epsilon = np.trace(covariance) ** 2 / ((count - 1) * (covariance**2).sum())
    return float(np.clip(epsilon, 1 / (count - 1), 1))
