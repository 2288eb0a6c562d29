"""One number for how unequally a method treats the groups of a factor."""

import numpy as np
import pandas as pd

from retint.audit.names import MODEL
from retint.audit.scores import Scores
from retint.audit.stats.gaps import tested_factors
from retint.audit.stats.intervals import margin

COLUMNS = ["metric", "factor", MODEL, "year", "disparity", "low", "high"]


def disparities(scores: Scores) -> pd.DataFrame:
    """The standard deviation of the groups' means, less what sampling noise alone would give.

    The interval is a normal approximation for the variance, cut off at zero.
    """
    blocks = []
    for factor in tested_factors(scores):
        groups = scores.tested.groupby([MODEL, factor])[scores.metric_names]
        noise = groups.sem() ** 2
        means = groups.mean().where(noise.notna())
        apart = means - means.groupby(MODEL).transform("mean")
        df = means.groupby(MODEL).count() - 1
        variance = (apart**2).groupby(MODEL).sum() / df - noise.groupby(MODEL).mean()
        wobble = (4 * (apart**2 - noise).clip(lower=0) + 2 * noise) * noise
        half = margin(np.sqrt(wobble.groupby(MODEL).sum()) / df, np.inf)
        ends = {"disparity": variance, "low": variance - half, "high": variance + half}
        stacked = {k: v.rename_axis(columns="metric").stack() for k, v in ends.items()}
        blocks.append(
            (pd.DataFrame(stacked).clip(lower=0) ** 0.5).reset_index().assign(factor=factor)
        )
    table = pd.concat(blocks or [pd.DataFrame()], ignore_index=True).reindex(columns=COLUMNS)
    return table.assign(year=table[MODEL].map(scores.year).astype("Int64"))
