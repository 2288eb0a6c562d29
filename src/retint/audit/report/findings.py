"""Says in plain words which method treats which group differently, or that it cannot be told."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from retint.audit.metrics.catalog import DRIFT, SKIN_ERROR, Metric
from retint.audit.names import ALL, LIGHTNESS, MODEL, TAN_BASELINE
from retint.audit.scores import Scores
from retint.audit.stats.gaps import primary_metrics
from retint.audit.stats.intervals import ALPHA
from retint.audit.stats.skin_table import CHROMA_KEPT, FOLLOWED

POWER = 0.8
# A sample that would miss a gap of this many standard deviations is too small to clear a method.
MEDIUM_EFFECT = 0.5
_THIRDS = {"dark": "darkest", "middle": "middle", "light": "lightest"}


class Finding(NamedTuple):
    method: str
    kind: Literal["gap", "no gap", "too small", "overall"]
    text: str


def number(value: float, *, signed: bool = False) -> str:
    """About three significant digits, without an exponent."""
    if not np.isfinite(value):
        return "n/a"
    value = round(value, 5) + 0
    places = int(np.clip(2 - np.floor(np.log10(abs(value) or 1)), 0, 5))
    return f"{value:{'+' * signed}z,.{places}f}".replace("-", "−")


def findings_of(scores: Scores, gaps: pd.DataFrame, skin: pd.DataFrame) -> list[Finding]:
    metrics = {metric.name: metric for metric in primary_metrics(scores)}
    primary = gaps[gaps["primary"]].assign(size=gaps["effect_size"].abs())
    found = primary[primary["p_corrected"] < ALPHA].sort_values("size", ascending=False)
    findings = []
    for method in dict.fromkeys([*found[MODEL], *scores.methods]):
        own = found[found[MODEL] == method]
        for _, rows in own.groupby("factor", sort=False):
            findings += [
                Finding(method, "gap", _gap(row, metrics[row.metric]))
                for row in _telling(rows, metrics)
            ]
        lead = primary[(primary[MODEL] == method) & (primary["metric"] == next(iter(metrics)))]
        findings += _no_gaps(
            method, lead[~lead["factor"].isin(own["factor"])], primary["p"].count()
        )
        if own.empty and lead.empty:
            text = f"{method}: too few pictures, or no groups, to tell whether some fare worse."
            findings.append(Finding(method, "too small", text))
        findings += _overall(method, skin) + _drift(method, scores)
    return findings


def _telling(rows: pd.DataFrame, metrics: dict[str, Metric]) -> list[Any]:
    """The strongest gap, to a group's harm if there is one, and the leading metric's."""
    ranked = sorted(rows.itertuples(), key=lambda row: not _is_worse(row, metrics[row.metric]))
    lead = [row for row in ranked if row.metric == next(iter(metrics))]
    return list(dict.fromkeys([ranked[0], *lead[:1]]))


def _is_worse(row: Any, metric: Metric) -> bool:
    if metric.better.startswith("near"):
        best = float(metric.better.split()[1])
        return bool(abs(row.mean - best) > abs(row.others_mean - best))
    return bool(row.gap < 0 if metric.better == "higher" else row.gap > 0)


def _group(factor: str, level: str) -> str:
    if factor == LIGHTNESS and level in _THIRDS:
        return f"the {_THIRDS[level]} third of skin"
    return f"the {factor.lower()} group “{level}”"


def _span(value: float, low: float, high: float, *, signed: bool = False) -> str:
    ends = (number(end, signed=signed) for end in (low, high))
    interval = f" (95% interval {' to '.join(ends)})" if np.isfinite(low) else ""
    return number(value, signed=signed) + interval


def _gap(row: Any, metric: Metric) -> str:
    verdict = "worse" if _is_worse(row, metric) else "better"
    chance = "p < 0.001" if row.p_corrected < 0.001 else f"p = {row.p_corrected:.3f}"
    text = (
        f"{row.Model} scores {'differently' if metric.better == 'unknown' else verdict} on "
        f"{_group(row.factor, row.group)}: {metric.name} is {number(row.mean)} against "
        f"{number(row.others_mean)} for everyone else, a gap of "
        f"{_span(row.gap, row.low, row.high, signed=True)}, or {row.size:.2f} standard deviations; "
        f"corrected {chance}."
    )
    if row.excess_low * row.excess_high > 0:
        excess = _span(row.excess, row.excess_low, row.excess_high, signed=True)
        return f"{text} It differs from the other methods' gap by {excess}."
    return text + " That is not clearly unlike the other methods." * bool(np.isfinite(row.excess))


def _no_gaps(method: str, rows: pd.DataFrame, tests: int) -> Iterator[Finding]:
    """`rows` are the leading metric's, for the factors in which nothing was found."""
    reach = special.ndtri(1 - ALPHA / 2 / max(tests, 1)) + special.ndtri(POWER)
    missable = reach * np.sqrt(1 / rows["count"] + 1 / rows["others"]) > MEDIUM_EFFECT
    unsure = rows["factor"].isin(rows["factor"][missable])
    for part in (rows[~unsure], rows[unsure]):
        if part.empty:
            continue
        *first, last = (
            "skin lightness" if name == LIGHTNESS else name.lower()
            for name in part["factor"].unique()
        )
        by = f"{', '.join(first)} or {last}" if first else last
        text = f"{method} shows no gap by {by}."
        if len(small := part[missable[part.index]]):
            counts = " to ".join(
                dict.fromkeys(f"{n:,}" for n in small["count"].agg(["min", "max"]))
            )
            which = "" if len(small) == len(part) else f" for {', '.join(small['group'])}"
            text = (
                f"{method} shows no clear gap by {by}, but the sample is too small to tell{which} "
                f"(groups of {counts})."
            )
        if len(tested := part.dropna(subset="p")):
            widest = number(tested[["low", "high"]].abs().max(axis=None))
            text += f" The intervals allow a gap of up to {widest} in {part['metric'].iloc[0]}."
        yield Finding(method, "too small" if len(small) else "no gap", text)


def _overall(method: str, skin: pd.DataFrame) -> list[Finding]:
    everyone = skin[(skin["factor"] == ALL) & (skin["count"] > 0)].set_index(MODEL)
    if method not in everyone.index:
        return []
    row = everyone.loc[method]
    error = _span(*(row[SKIN_ERROR + end] for end in ("", " low", " high")))
    text = f"{method} misses the mean skin color by a CIEDE2000 of {error}"
    if TAN_BASELINE in everyone.index:
        text += f"; one constant tan misses it by {number(everyone.loc[TAN_BASELINE, SKIN_ERROR])}"
    text += f". Its skin has {number(row[CHROMA_KEPT])} times the true chroma."
    if np.isfinite(row[FOLLOWED]):
        text += (
            f" It follows {row[FOLLOWED]:z.0%} of the differences in skin color between pictures."
        )
    return [Finding(method, "overall", text)]


def _drift(method: str, scores: Scores) -> list[Finding]:
    drift = scores.tested[scores.tested[MODEL] == method].get(DRIFT.name, pd.Series()).dropna()
    if drift.empty:
        return []
    text = (
        f"Within a shot, {method}'s error in skin color wanders by {number(drift.mean())} a*b* "
        f"units (root mean square, over {len(drift)} clip{'s' * (len(drift) > 1)})."
    )
    return [Finding(method, "overall", text)]
