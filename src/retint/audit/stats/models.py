"""Fits every metric's mixed model, and tabulates the results."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from retint.audit.names import MODEL
from retint.audit.stats.design import Design, Matrix, against_first
from retint.audit.stats.formula import Term, is_simple, term_name
from retint.audit.stats.intervals import holm, margin
from retint.audit.stats.mixed import Fit, fit

TEST_COLUMNS = [
    "metric", "term", "F", "df_num", "df_den", "p", "p_holm", "p_bh", "variance_share",
    "gg_epsilon", "p_gg", "p_corrected",
]  # fmt: skip
_VALUES = ["estimate", "std_error", "low", "high"]


@dataclass(frozen=True)
class Models:
    tests: pd.DataFrame
    coefficients: pd.DataFrame
    effects: pd.DataFrame
    estimates: pd.DataFrame


def usable_rows(table: pd.DataFrame, terms: Sequence[Term]) -> pd.DataFrame:
    return table.dropna(subset=list({name for term in terms for name in term}))


def fit_models(
    table: pd.DataFrame, metrics: Sequence[str], terms: Sequence[Term], notes: list[str]
) -> Models:
    table = usable_rows(table, terms)
    # Metrics with the same missing rows share a design, which is most of the work.
    alike: dict[bytes, list[str]] = {}
    for metric in metrics:
        if table[metric].notna().any():
            alike.setdefault(table[metric].notna().to_numpy().tobytes(), []).append(metric)
    tests: dict[str, pd.DataFrame] = {}
    coefficients, effects, estimates = tests.copy(), tests.copy(), tests.copy()
    for group in alike.values():
        rows = table[table[group[0]].notna()]
        design = Design(rows, terms)
        if design.dropped:
            dropped = ", ".join(map(term_name, design.dropped))
            notes.append(f"For {', '.join(group)}, the sample cannot separate {dropped}.")
        views = _Views(design)
        for metric in group:
            if fitted := fit(design, rows[metric].to_numpy()):
                tests[metric] = pd.DataFrame([fitted.test(term) for term in design.terms[1:]])
                coefficients[metric] = views.coefficients(fitted)
                effects[metric] = views.effects(fitted)
                estimates[metric] = views.estimates(fitted)
    if unfitted := [metric for metric in metrics if metric not in tests]:
        notes.append(f"Too few or too equal scores to fit a model: {', '.join(unfitted)}.")

    def stacked(tables: dict[str, pd.DataFrame], columns: list[str]) -> pd.DataFrame:
        parts = [tables[metric].assign(metric=metric) for metric in metrics if metric in tables]
        return pd.concat(parts or [pd.DataFrame()], ignore_index=True).reindex(columns=columns)

    return Models(
        _corrected(stacked(tests, TEST_COLUMNS)),
        stacked(coefficients, ["metric", "term", *_VALUES]),
        stacked(effects, ["metric", "term", "level", *_VALUES]),
        stacked(estimates, ["metric", "factor", "group", MODEL, *_VALUES]),
    )


def _corrected(tests: pd.DataFrame) -> pd.DataFrame:
    """Each term's tests across the metrics are one family."""
    families = tests.groupby("term")
    return tests.assign(
        p_holm=families["p"].transform(holm),
        p_bh=families["p"].transform(stats.false_discovery_control),
        p_corrected=families["p_gg"].transform(holm),
    )


class _Views:
    """The weighted sums of a design's coefficients that people read."""

    def __init__(self, design: Design) -> None:
        self._design, self._names = design, design.coefficient_names()
        treatment = design.matrix(against_first)
        crossed = design.cells.T @ treatment, design.cells.T @ design.cells
        self._to_treatment = np.asarray(np.linalg.solve(*crossed))
        self._groups = [
            (factor, level, method)
            for factor in design.levels
            if factor != MODEL and (factor,) in design.terms
            for level, method in product(design.levels[factor], design.levels[MODEL])
        ]
        weights = [design.marginal({f: level, MODEL: m}) for f, level, m in self._groups]
        self._to_groups = np.reshape(weights, (-1, len(self._names)))

    def coefficients(self, fitted: Fit) -> pd.DataFrame:
        """As lme4 prints them: against each factor's first level, and then the two variances."""
        design = self._design
        df = np.where(design.is_within, design.df_within, design.df_between)
        variances = {
            "term": ["var_subject", "var_residual"],
            "estimate": [fitted.picture_variance, fitted.residual_variance],
        }
        fixed = _values(fitted, self._to_treatment, df).assign(term=self._names)
        return pd.concat([fixed, pd.DataFrame(variances)])

    def effects(self, fitted: Fit) -> pd.DataFrame:
        """Departures from the mean of all levels, for the terms that are simple to read."""
        design, tables = self._design, []
        for term in filter(is_simple, design.terms):
            levels, contrasts = design.effects(term)
            weights = np.zeros((len(levels), len(self._names)))
            weights[:, design.columns[term]] = contrasts
            values = _values(
                fitted, weights, design.df_within if MODEL in term else design.df_between
            )
            tables.append(values.assign(term=term_name(term), level=list(map(":".join, levels))))
        return pd.concat(tables)

    def estimates(self, fitted: Fit) -> pd.DataFrame:
        groups = pd.DataFrame(self._groups, columns=["factor", "group", MODEL])
        return groups.join(_values(fitted, self._to_groups, self._design.df_between))


def _values(fitted: Fit, weights: Matrix, df: object) -> pd.DataFrame:
    value, error = fitted.combine(weights)
    half = margin(error, df)
    return pd.DataFrame(
        np.column_stack([value, error, value - half, value + half]), columns=_VALUES
    )
