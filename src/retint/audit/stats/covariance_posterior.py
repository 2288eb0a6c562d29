"""The posterior density of the covariances, with the coefficients integrated out."""

import numpy as np

from retint.audit.stats.design import Matrix
from retint.audit.stats.wishart import Likelihood, Stratum

LKJ_SHAPE = 2.0
# A variance between pictures that lies within this many standard errors of zero is faint.
_FAINT = 6


class CovariancePosterior:
    def __init__(self, likelihood: Likelihood) -> None:
        self._likelihood = likelihood
        side = len(likelihood.ratios)
        # The priors are on standard deviations s and correlations. As a density of the
        # parameters they are exp(−Σs) times these powers of s and of the factors' diagonals.
        self._spread_power = -2 * (LKJ_SHAPE - 1) - side
        self._diagonal_powers = 2 * (LKJ_SHAPE - 1) + side + 1 - np.arange(side)
        spread = self._spread(likelihood.factors(likelihood.start()[None]))[0]
        signal = likelihood.rows * (spread[-1] / spread[0]) ** 2
        self._faint = np.flatnonzero(
            likelihood.is_nested & (signal < _FAINT * np.sqrt(2 / likelihood.df[0]))
        )

    def log_density(self, parameters: Matrix) -> Matrix:
        factors = self._likelihood.factors(parameters)
        spread = self._spread(factors)
        prior = self._spread_power * np.log(spread) - spread
        prior += self._diagonal_powers * np.log(np.diagonal(factors, axis1=2, axis2=3))
        return np.asarray(self._evidence(factors) + prior.sum(axis=(1, 2)))

    def leap(self, parameters: Matrix, rng: np.random.Generator) -> Matrix:
        """Rescale each faint standard deviation by a Metropolis step, keeping the correlations.

        Near zero the density is a funnel, which Hamiltonian paths are slow to enter and leave.
        """
        if not len(self._faint):
            return parameters
        likelihood = self._likelihood
        factors = likelihood.factors(parameters)
        evidence, spread = self._evidence(factors), self._spread(factors)[:, -1]
        for metric in self._faint:
            change = rng.normal(0, rng.choice([0.3, 1.2]), len(factors))
            roots = likelihood.basis @ factors[:, -1]
            roots[:, metric] *= np.exp(change)[:, None]
            upper = np.asarray(np.linalg.qr(np.linalg.solve(likelihood.basis, roots).mT, "r"))
            proposed = factors.copy()
            proposed[:, -1] = upper.mT * np.sign(np.diagonal(upper, axis1=1, axis2=2))[:, None]
            found = self._evidence(proposed)
            odds = found - evidence + change - spread[:, metric] * np.expm1(change)
            taken = -rng.exponential(size=len(odds)) < odds
            factors[taken], evidence[taken] = proposed[taken], found[taken]
        return likelihood.parameters(factors)

    def _spread(self, factors: Matrix) -> Matrix:
        return np.asarray(np.linalg.norm(self._likelihood.basis @ factors, axis=3))

    def _evidence(self, factors: Matrix) -> Matrix:
        """The log density of the scores, given the covariances."""
        likelihood = self._likelihood
        total, covariances = likelihood.evaluate(factors)[0], likelihood.covariances(factors)
        for stratum, weights in zip(likelihood.strata, likelihood.weights, strict=True):
            noise, _, scores = in_eigenbasis(stratum, np.tensordot(covariances, weights, (1, 0)))
            total -= (np.log1p(noise) + scores**2 / (1 + noise)).sum(axis=(1, 2)) / 2
        return np.asarray(total)

    def gradient(self, parameters: Matrix) -> Matrix:
        """Without the coefficients' faint pull, which the acceptance step makes up for."""
        likelihood, d = self._likelihood, self._likelihood.diagonal
        factors = likelihood.factors(parameters)
        gradient = likelihood.evaluate(factors, with_value=False)[1]
        roots = likelihood.basis @ factors
        variance = (roots * roots).sum(axis=3, keepdims=True)
        gradient += likelihood.basis.T @ (roots * (self._spread_power / variance - variance**-0.5))
        gradient[..., d, d] += self._diagonal_powers / factors[..., d, d]
        return likelihood.by_parameters(gradient, factors)


def in_eigenbasis(stratum: Stratum, covariances: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    """In each covariance's eigenbasis: the scores' noise variances, that basis, and the scores."""
    values, vectors = np.linalg.eigh(covariances)
    return values[:, None, :] / stratum.information[:, None], vectors, stratum.scores @ vectors
