"""All metrics in one model, y = cell mean + u + e, with u ~ N(0, Σb) and e ~ N(0, Σe), by REML."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, stats

from retint.audit.names import FILE, MODEL
from retint.audit.stats.design import Design, Matrix, is_full_rank
from retint.audit.stats.formula import Term, term_name
from retint.audit.stats.intervals import holm
from retint.audit.stats.models import usable_rows
from retint.audit.stats.wishart import Likelihood, Stratum, strata_of

LEVELS = ("residual", "between pictures")
# A row needs every metric, so a metric that lacks more than this share of its scores is left out.
MOST_MISSING = 0.25


@dataclass(frozen=True, eq=False)
class Layout:
    """Standardized metrics under a design. A score is `center + scale * y`."""

    design: Design
    metrics: list[str]
    center: Matrix
    scale: Matrix
    strata: list[Stratum]

    @classmethod
    def of(cls, rows: pd.DataFrame, metrics: list[str], terms: Sequence[Term]) -> Layout | None:
        """Leaves out the metrics that others determine. None if the sample is too small."""
        if rows.empty:
            return None
        design, y = Design(rows, terms), rows[metrics].to_numpy()
        center, scale = y.mean(axis=0), y.std(axis=0).clip(1e-12)
        y = (y - center) / scale
        strata = strata_of(design, y)
        between = [stratum for stratum in strata if stratum.size]
        within = [stratum for stratum in strata if not stratum.size]
        levels = [level for level in (between, within) if level]
        if any(sum(stratum.df for stratum in level) < len(metrics) + 2 for level in levels):
            return None
        products = [np.sum([stratum.products for stratum in level], axis=0) for level in levels]
        kept: list[int] = []
        for index in range(len(metrics)):
            block = np.ix_([*kept, index], [*kept, index])
            if all(p[index, index] > 1e-8 * len(y) and is_full_rank(p[block]) for p in products):
                kept.append(index)
        if len(kept) < len(metrics):
            return cls.of(rows, [metrics[index] for index in kept], terms) if kept else None
        return cls(design, metrics, center, scale, strata)


@dataclass(frozen=True)
class Multivariate:
    """`complete` lays out the pictures that every method scored, which `tests` are of."""

    covariances: pd.DataFrame
    tests: pd.DataFrame
    complete: Layout | None


def fit_multivariate(
    table: pd.DataFrame, metrics: Sequence[str], terms: Sequence[Term], notes: list[str]
) -> Multivariate:
    rows = usable_rows(table, terms)
    names = [metric for metric in metrics if rows[metric].isna().mean() <= MOST_MISSING]
    rows = rows.dropna(subset=names)
    layout = complete = Layout.of(rows, names, terms) if names else None
    if layout is None:
        notes.append("The sample is too small for the multivariate model.")
        return Multivariate(pd.DataFrame(), pd.DataFrame(), None)
    if left_out := [metric for metric in metrics if metric not in layout.metrics]:
        notes.append(
            f"The multivariate model leaves out {', '.join(left_out)}: "
            "too often missing, or determined by the other metrics."
        )
    if not layout.design.is_complete:
        rows = rows[rows.groupby(FILE)[MODEL].transform("size") == layout.design.methods]
        complete = Layout.of(rows, layout.metrics, terms)
        notes.append(
            f"Multivariate tests and Bayesian results need every score of a picture; "
            f"{rows[FILE].nunique():,} of {len(layout.design.sizes):,} pictures have them."
        )
    covariances = covariance_table(reml(Likelihood(layout.strata)), layout)
    return Multivariate(covariances, _pillai(complete) if complete else pd.DataFrame(), complete)


def reml(likelihood: Likelihood) -> Matrix:
    """Σe, and Σb if there are several methods. Σb is kept positive semidefinite."""
    if len(likelihood.strata) <= 2:
        roots = np.sqrt(likelihood.moment_variances())
        return likelihood.covariances(roots[..., None] * np.eye(roots.shape[1]))
    start, steps = likelihood.start(), likelihood.uncertainties()

    def loss(whitened: Matrix) -> tuple[float, Matrix]:
        factors = likelihood.factors((start + steps * whitened)[None])
        value, gradient = likelihood.evaluate(factors)
        return -value[0], -steps * likelihood.by_parameters(gradient, factors)[0]

    best = optimize.minimize(loss, 0 * start, jac=True, method="L-BFGS-B", tol=1e-11)
    return np.asarray(likelihood.covariances(likelihood.factors((start + steps * best.x)[None]))[0])


def correlations(covariances: Matrix) -> Matrix:
    spread = np.sqrt(np.diagonal(covariances, axis1=-2, axis2=-1)).clip(1e-30)
    return np.asarray(covariances / (spread[..., :, None] * spread[..., None, :]))


def covariance_table(standardized: Matrix, layout: Layout) -> pd.DataFrame:
    """One row for each level and pair of metrics, in the metrics' own units."""
    pairs = pd.MultiIndex.from_product(
        [LEVELS[: len(standardized)], layout.metrics, layout.metrics],
        names=["level", "metric", "other"],
    )
    columns = {
        "covariance": (standardized * np.outer(layout.scale, layout.scale)).ravel(),
        "correlation": correlations(standardized).ravel(),
    }
    return pd.DataFrame(columns, pairs).reset_index()


def _pillai(layout: Layout) -> pd.DataFrame:
    """Pillai's trace for each term, with its usual F approximation."""
    rows, metrics = [], len(layout.metrics)
    for term in layout.design.terms[1:]:
        stratum = layout.strata[-1 if MODEL in term else 0]
        axes = stratum.axes[layout.design.columns[term]]
        values = axes @ stratum.scores
        explained = values.T @ np.linalg.solve((axes / stratum.information) @ axes.T, values)
        trace = np.trace(np.linalg.solve(explained + stratum.products, explained))
        smaller, larger = sorted((metrics, len(values)))
        df_num, df_den = smaller * larger, smaller * (stratum.df - metrics + smaller)
        f = trace / (smaller - trace) * df_den / df_num
        rows.append((term_name(term), trace, f, df_num, df_den, stats.f.sf(f, df_num, df_den)))
    tests = pd.DataFrame(rows, columns=["term", "pillai", "F", "df_num", "df_den", "p"])
    return tests.assign(p_holm=holm(tests["p"]))
