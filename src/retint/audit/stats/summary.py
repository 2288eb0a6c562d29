"""Descriptive statistics for every combination of factors, with "All" for one left open."""

from itertools import combinations

import numpy as np
import pandas as pd

from retint.audit.names import ALL, FILE, MODEL
from retint.audit.scores import Scores
from retint.audit.stats.intervals import margin

_LOWER_BETTER = {"lower": True, "higher": False}


def summarize(scores: Scores) -> pd.DataFrame:
    """Measured tones are crossed with the method only. "All" methods leaves the baselines out."""
    labels, metrics = scores.labels, scores.metric_names
    factors = [*labels, *scores.tones, MODEL]
    crossings = [c for order in range(len(labels) + 1) for c in combinations(labels, order)]
    crossings += [(tone,) for tone in scores.tones]
    # A picture's scores are alike across methods, so intervals count pictures and not rows.
    pictures = scores.tested.groupby(FILE).agg(
        dict.fromkeys(metrics, "mean") | dict.fromkeys(factors[:-1], "first")
    )
    blocks = []
    for crossing in crossings:
        blocks.append(_describe(scores.tested, pictures, list(crossing), metrics))
        blocks.append(_describe(scores.table, scores.table, [*crossing, MODEL], metrics))
    summary = pd.concat(blocks, ignore_index=True).drop(columns=ALL)
    summary[factors] = summary[factors].fillna(ALL)
    better = {metric.name: _LOWER_BETTER.get(metric.better) for metric in scores.metrics}
    summary["Lower Better"] = summary["Metric"].map(better)
    first = ["Metric", *factors]
    order = np.argsort(pd.Index(metrics).get_indexer(summary["Metric"]), kind="stable")
    return summary.iloc[order][first + list(summary.columns.drop(first))].reset_index(drop=True)


def _describe(
    rows: pd.DataFrame, independent: pd.DataFrame, factors: list[str], metrics: list[str]
) -> pd.DataFrame:
    groups, units = (
        table.assign(**{ALL: ALL}).groupby([ALL, *factors])[metrics]
        for table in (rows, independent)
    )
    mean, half = groups.mean(), margin(units.sem(), units.count() - 1)
    statistics = {
        "Mean": mean,
        "Median": groups.median(),
        "Standard Deviation": groups.std(),
        "IQR": groups.quantile(0.75) - groups.quantile(0.25),
        "Count": groups.count(),
        "Low": mean - half,
        "High": mean + half,
    }
    stacked = {
        name: table.rename_axis(columns="Metric").stack() for name, table in statistics.items()
    }
    return pd.DataFrame(stacked).reset_index()
