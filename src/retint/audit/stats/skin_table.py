"""Each method's skin by group: its errors, its mean color, and the variety that survives."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from retint.audit.metrics.catalog import SKIN
from retint.audit.names import ALL, LIGHTNESS, MODEL, RESULT_SKIN, TRUE_SKIN, in_order
from retint.audit.scores import Scores
from retint.audit.stats.design import Matrix
from retint.audit.stats.intervals import margin

CHROMA_KEPT, VARIETY, FOLLOWED = "Chroma kept", "Variety kept", "Variety followed"


def skin_table(scores: Scores) -> pd.DataFrame:
    """Every measure has a `low` and a `high` column for its 95% interval."""
    if not scores.tones or not {*TRUE_SKIN, *RESULT_SKIN, *(m.name for m in SKIN)} <= {
        *scores.table
    }:
        return pd.DataFrame(columns=[MODEL, "factor", "group", "count", "no skin"])
    factors = dict.fromkeys([ALL, LIGHTNESS, *scores.labels, *scores.tones])
    table = scores.table.assign(**{ALL: ALL})
    rows = []
    for method in [*scores.methods, *scores.baselines]:
        for factor in factors:
            groups = dict(iter(table[table[MODEL] == method].groupby(factor)))
            for level in in_order(factor, groups):
                found = groups[level].dropna(subset=list(TRUE_SKIN))
                counts = {"count": len(found), "no skin": len(groups[level]) - len(found)}
                rows.append(
                    {MODEL: method, "factor": factor, "group": level} | counts | _row(found)
                )
    return pd.DataFrame(rows)


def _row(found: pd.DataFrame) -> dict[str, float]:
    row: dict[str, float] = {}
    for name, value, influence in _measures(found):
        count = len(influence)
        half = margin(influence.std(ddof=1) / np.sqrt(count), count - 1) if count > 1 else np.nan
        row |= {name: value, f"{name} low": value - half, f"{name} high": value + half}
    return row | dict(found[[*TRUE_SKIN, *RESULT_SKIN]].mean())


def _measures(found: pd.DataFrame) -> Iterator[tuple[str, float, Matrix]]:
    """Each measure's value, and each picture's influence on it (the delta method).

    Chroma kept is a ratio of means, which pale originals do not inflate as they do a mean ratio.
    Variety kept is the spread of the results' mean a*b* over that of the originals. Random colors
    have spread too, so variety followed is the slope of the results on the originals.
    """
    for metric in SKIN:
        yield metric.name, found[metric.name].mean(), found[metric.name].dropna().to_numpy()
    had, has = (
        np.hypot(*found[list(names[1:])].to_numpy().T) for names in (TRUE_SKIN, RESULT_SKIN)
    )
    share = has.sum() / had.sum() if had.any() else np.nan
    yield CHROMA_KEPT, share, (has - share * had) * len(had) / (had.sum() or np.nan)
    true, got = (
        found[list(names[1:])].pipe(lambda ab: ab - ab.mean()).to_numpy()
        for names in (TRUE_SKIN, RESULT_SKIN)
    )
    base, spread, shared = (true**2).sum(axis=1), (got**2).sum(axis=1), (true * got).sum(axis=1)
    if len(found) < 3 or not base.any():
        yield from ((name, np.nan, np.empty(0)) for name in (VARIETY, FOLLOWED))
        return
    kept, slope = np.sqrt(spread.sum() / base.sum()), shared.sum() / base.sum()
    yield VARIETY, kept, (spread - kept**2 * base) / (2 * max(kept, 1e-9) * base.mean())
    yield FOLLOWED, slope, (shared - slope * base) / base.mean()
