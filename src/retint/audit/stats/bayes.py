"""The multivariate model's posterior.

On standardized metrics, coefficients are N(0, 1) under orthogonal contrasts, and both covariances
have LKJ(2) correlations and Exponential(1) standard deviations. The coefficients are integrated
out, the covariances sampled, and the coefficients then drawn exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from retint.audit.names import MODEL
from retint.audit.stats.covariance_posterior import CovariancePosterior, in_eigenbasis
from retint.audit.stats.design import Matrix
from retint.audit.stats.draws import Draws, highest_density, rank_r_hat, split_r_hat
from retint.audit.stats.formula import Term, is_simple, term_name
from retint.audit.stats.hamiltonian import CHAINS, Sampler
from retint.audit.stats.multivariate import Layout, correlations, covariance_table
from retint.audit.stats.wishart import Likelihood
from retint.parallel import Progress, silent

DRAWS, MOST_DRAWS = 1000, 8000
GOOD_R_HAT = 1.01


@dataclass(frozen=True, eq=False)
class Posterior:
    """`effects` are departures from the mean of all levels, in the metrics' own units.

    `covariance_draws` is (chains, draws, level, metric, metric). `effect_draws` holds the main
    effects and their crossings with the method, each as (chains, draws, metric).
    """

    effects: pd.DataFrame
    covariances: pd.DataFrame
    metrics: list[str]
    covariance_draws: Draws
    effect_draws: dict[str, Draws]
    diverging: Draws

    @property
    def r_hat(self) -> float:
        """The worst of all effects, standard deviations and correlations."""
        return float(max(self.effects["r_hat"].max(), self.covariances["r_hat"].max()))


def sample_posterior(layout: Layout, seed: int, progress: Progress = silent) -> Posterior:
    """Draws more, up to a limit, until the covariances' chains agree."""
    rng, likelihood = np.random.default_rng(seed), Likelihood(layout.strata)
    target = CovariancePosterior(likelihood)
    progress("Tuning the sampler", 0, 1)
    sampler = Sampler(target, likelihood.start(), likelihood.uncertainties(), rng)
    batches: list[tuple[Matrix, Matrix]] = []
    for drawn in range(0, MOST_DRAWS, DRAWS):
        progress("Drawing until the chains agree", drawn, MOST_DRAWS)
        batches.append(sampler.draw(DRAWS))
        parameters, diverging = (np.hstack(part) for part in zip(*batches, strict=True))
        draws = likelihood.covariances(likelihood.factors(np.concatenate(parameters)))
        covariances = _covariance_summary(draws, layout)
        if covariances["r_hat"].max() < GOOD_R_HAT:
            break
    tables = []
    kept: dict[str, Draws] = {}
    for term, levels, effects in _effects(layout, likelihood, draws, rng):
        name = term_name(term)
        index = pd.MultiIndex.from_product([levels, layout.metrics], names=["level", "metric"])
        flat = effects.reshape(len(index), CHAINS, -1)
        low, high = highest_density(flat)
        columns = {"term": name, "mean": flat.mean(axis=(1, 2)), "sd": flat.std(axis=(1, 2))}
        columns |= {"hdi_low": low, "hdi_high": high, "r_hat": split_r_hat(flat)}
        tables.append(pd.DataFrame(columns, index).reset_index())
        if is_simple(term):
            by_level = effects.reshape(*effects.shape[:2], CHAINS, -1).transpose(0, 2, 3, 1)
            kept |= {f"{name}[{level}]": e for level, e in zip(levels, by_level, strict=True)}
    summary = pd.concat(tables, ignore_index=True)
    summary = summary[["metric", "term", *summary.columns.drop(["metric", "term"])]]
    in_units = (draws * np.outer(layout.scale, layout.scale)).reshape(CHAINS, -1, *draws.shape[1:])
    return Posterior(summary, covariances, layout.metrics, in_units, kept, diverging)


def _covariance_summary(draws: Matrix, layout: Layout) -> pd.DataFrame:
    """The interval is the correlation's, or on the diagonal the standard deviation's."""
    shown, d = correlations(draws), np.arange(len(layout.metrics))
    shown[..., d, d] = np.sqrt(draws[..., d, d]) * layout.scale
    flat = np.ascontiguousarray(shown.reshape(len(shown), -1).T).reshape(
        -1, CHAINS, len(draws) // CHAINS
    )
    low, high = highest_density(flat)
    table = covariance_table(draws.mean(axis=0), layout)
    return table.assign(hdi_low=low, hdi_high=high, r_hat=rank_r_hat(flat))


def _effects(
    layout: Layout, likelihood: Likelihood, covariances: Matrix, rng: np.random.Generator
) -> Iterator[tuple[Term, list[str], Draws]]:
    """Each term with some of its levels, and their effects (levels, metrics, draws)."""
    design, count = layout.design, len(layout.metrics)
    for stratum, weights in zip(likelihood.strata, likelihood.weights, strict=True):
        turned = np.empty((len(stratum.scores), count, len(covariances)), np.float32)
        for first in range(0, len(covariances), 100):
            part = slice(first, first + 100)
            noise, vectors, scores = in_eigenbasis(
                stratum, np.tensordot(covariances[part], weights, (1, 0))
            )
            drawn = scores / (1 + noise) + np.sqrt(noise / (1 + noise)) * rng.standard_normal(
                noise.shape
            )
            turned[..., part] = (drawn @ vectors.mT * layout.scale).transpose(1, 2, 0)
        for term in (term for term in design.terms if (MODEL in term) == (stratum.size == 0)):
            levels, contrasts = design.effects(term)
            mixing = (contrasts @ stratum.axes[design.columns[term]]).astype(np.float32)
            for first in range(0, len(levels), 64):
                effects = np.tensordot(mixing[first : first + 64], turned, 1)
                effects += 0 if term else layout.center[:, None]
                yield term, [":".join(level) for level in levels[first : first + 64]], effects
