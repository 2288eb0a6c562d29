"""For each method, how far each group's scores lie from everyone else's."""

import numpy as np
import pandas as pd

from retint.audit.metrics.catalog import DRIFT, SKIN, SKIN_ERROR, Metric
from retint.audit.names import FILE, LIGHTNESS, MODEL
from retint.audit.scores import Scores
from retint.audit.stats.intervals import holm, margin, two_sided

# A smaller group is described, but not tested.
FEWEST_TESTED = 8
COLUMNS = [
    "metric", "factor", "group", MODEL, "count", "others", "mean", "others_mean", "gap", "low",
    "high", "effect_size", "std_error", "p", "p_corrected", "primary", "excess", "excess_low",
    "excess_high",
]  # fmt: skip


def primary_metrics(scores: Scores) -> list[Metric]:
    """The metrics that the findings rest on: skin, or else those that compare colors."""
    scored = [metric for metric in scores.metrics if scores.tested[metric.name].notna().any()]
    skin = [metric for metric in scored if metric in (*SKIN, DRIFT)]
    compare = [metric for metric in scored if metric.sees_color and metric.sees_original]
    first = (SKIN_ERROR, "CIEDE2000", "PSNR", "LPIPS")
    return sorted(skin or compare or scored, key=lambda m: (*first, m.name).index(m.name))


def tested_factors(scores: Scores) -> list[str]:
    """Monk tone and ITA are left out: they select on the very chroma that is being predicted."""
    factors = [name for name in scores.tones if name == LIGHTNESS] + scores.labels
    return [name for name in factors if scores.tested[name].nunique() > 1]


def find_gaps(scores: Scores) -> pd.DataFrame:
    """`excess` is the gap in a method's scores less the other methods' on the same pictures.

    The primary rows are one family for Holm's correction; the others are corrected among all rows.
    """
    rows, metrics = scores.tested, scores.metric_names
    values, by_picture = rows[metrics], rows.groupby(FILE)[metrics]
    rivals = (by_picture.transform("sum") - values) / (by_picture.transform("count") - 1)
    blocks = []
    for factor in tested_factors(scores):
        keys = [rows[MODEL], rows[factor].rename("group")]
        excess = _contrasts(values - rivals, keys)[["gap", "low", "high"]]
        excess.columns = ["excess", "excess_low", "excess_high"]
        blocks.append(_contrasts(values, keys).join(excess).reset_index().assign(factor=factor))
    gaps = pd.concat(blocks or [pd.DataFrame()], ignore_index=True).reindex(columns=COLUMNS)
    gaps["primary"] = gaps["metric"].isin([metric.name for metric in primary_metrics(scores)])
    gaps["p_corrected"] = holm(gaps["p"])
    gaps.loc[gaps["primary"], "p_corrected"] = holm(gaps["p"][gaps["primary"]])
    return gaps


def _contrasts(values: pd.DataFrame, keys: list[pd.Series]) -> pd.DataFrame:
    groups = values.rename_axis(columns="metric").groupby(keys)
    n, mean, variance = (table.stack() for table in (groups.count(), groups.mean(), groups.var()))

    def of_others(each: pd.Series) -> pd.Series:
        return each.groupby(level=[MODEL, "metric"]).transform("sum") - each

    m, squares = of_others(n), (n - 1) * variance.fillna(0)
    others_mean = of_others(n * mean) / m
    others_squares = (of_others(squares + n * mean**2) - m * others_mean**2).clip(lower=0)
    pooled = (squares + others_squares) / (n + m - 2)
    # Errors are skewed. A small group that lacks the long tail by chance fools Welch's test, and
    # one with a wider spread fools Student's, so the larger of their standard errors is taken.
    welch = variance / n + others_squares / (m - 1) / m
    error = np.sqrt(np.maximum(welch, pooled * (1 / n + 1 / m)))
    gap, df = mean - others_mean, np.minimum(n, m) - 1
    tested = (df + 1 >= FEWEST_TESTED) & (error > 1e-9 * mean.abs())
    columns = {
        "count": n,
        "others": m,
        "mean": mean,
        "others_mean": others_mean,
        "gap": gap,
        "low": gap - margin(error, df),
        "high": gap + margin(error, df),
        "effect_size": gap / np.sqrt(pooled),
        "std_error": error,
        "p": two_sided(gap / error, df).where(tested),
    }
    return pd.DataFrame(columns)[n > 0]
