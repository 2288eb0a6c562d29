"""Figures of one metric's scores by group and method."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.ndimage import gaussian_filter1d

from retint.audit.analysis import Audit
from retint.audit.metrics.catalog import Metric
from retint.audit.names import ALL, MODEL, TAN_BASELINE, in_order
from retint.audit.report import style
from retint.audit.report.style import Plate
from retint.audit.stats.gaps import tested_factors
from retint.audit.stats.intervals import margin

MOST_FACETS = 3


def group_figures(audit: Audit, metric: Metric) -> Iterator[Plate]:
    if factors := tested_factors(audit.source):
        yield _bars(audit, metric, factors)
        if (audit.estimates["metric"] == metric.name).any():
            yield _estimates(audit, metric)
        yield _disparity(audit, metric, factors)


def shape_figures(audit: Audit, metric: Metric) -> Iterator[Plate]:
    """Crossed groups and whole distributions, with race and tone before the other labels."""
    rows = audit.source.tested
    factors = sorted(
        tested_factors(audit.source), key=lambda name: name not in ("Race", "Lightness")
    )
    for pair in list(combinations(factors, 2))[:MOST_FACETS]:
        if rows[[*pair, metric.name]].notna().all(axis=1).any():
            yield _facets(audit, metric, *sorted(pair, key=lambda name: rows[name].nunique()))
    if factors and rows[metric.name].nunique() > 1:
        yield _ridges(audit, metric, factors[0])


def _dots(axes: Axes, rows: pd.DataFrame, levels: list[str], methods: list[str]) -> None:
    """`rows` has the columns Model, group, estimate, low and high."""
    for (method, color), dodge in zip(
        style.colors(methods).items(), style.dodges(len(methods)), strict=True
    ):
        own = rows[rows[MODEL] == method].set_index("group").reindex(levels)
        places = np.arange(len(levels)) + dodge
        axes.hlines(places, own["low"], own["high"], color=color, linewidth=1.2)
        axes.plot(own["estimate"], places, "o", color=color, markersize=3.5)
    style.name_rows(axes, levels)


def _height(rows: int, methods: int) -> float:
    return 0.9 + rows * max(0.24, 0.1 * methods)


def _bars(audit: Audit, metric: Metric, factors: list[str]) -> Plate:
    scores = audit.source
    summary = audit.summary[audit.summary["Metric"] == metric.name]
    alone = summary[(summary[[*scores.labels, *scores.tones]] != ALL).sum(axis=1) == 1]
    colors = style.colors(scores.methods) | {
        n: "#c9b79c" for n in scores.baselines if n == TAN_BASELINE
    }
    most = scores.tested[factors].nunique().max()
    figure, all_axes = style.panels(len(factors), _height(most, len(colors)), sharex=True)
    for axes, factor in zip(all_axes, factors, strict=True):
        rows = alone[alone[factor] != ALL]
        levels = in_order(factor, rows[factor])
        for (method, color), dodge in zip(colors.items(), style.dodges(len(colors)), strict=True):
            own = rows[rows[MODEL] == method].set_index(factor).reindex(levels)
            places = np.arange(len(levels)) + dodge
            axes.barh(places, own["Mean"], 0.75 / len(colors), color=color)
            axes.hlines(places, own["Low"], own["High"], color=style.INK, linewidth=0.9)
        style.name_rows(axes, levels)
        axes.set(title=factor, ylim=(most - 0.4, -0.6))
    figure.supxlabel(style.axis_label(metric), fontsize=9)
    style.add_legend(figure, colors)
    return Plate(
        f"bars-{metric.name}", f"{metric.name} by group", "Means with 95% intervals.", figure
    )


def _estimates(audit: Audit, metric: Metric) -> Plate:
    methods, estimates = audit.source.methods, audit.estimates
    by_factor = dict(
        iter(estimates[estimates["metric"] == metric.name].groupby("factor", sort=False))
    )
    most = max(rows["group"].nunique() for rows in by_factor.values())
    figure, all_axes = style.panels(len(by_factor), _height(most, len(methods)), sharex=True)
    for axes, (factor, rows) in zip(all_axes, by_factor.items(), strict=True):
        _dots(axes, rows, in_order(factor, rows["group"]), methods)
        axes.set(title=factor, ylim=(most - 0.4, -0.6))
    figure.supxlabel(style.axis_label(metric), fontsize=9)
    style.add_legend(figure, style.colors(methods))
    caption = (
        "The model's means with the other labels balanced; its 95% intervals pool the methods."
    )
    title = f"{metric.name}: estimates by group and method"
    return Plate(f"estimates-{metric.name}", title, caption, figure)


def _facets(audit: Audit, metric: Metric, outer: str, inner: str) -> Plate:
    scores = audit.source
    cells = scores.tested.groupby([outer, scores.tested[inner].rename("group"), MODEL])[metric.name]
    mean, half = cells.mean(), margin(cells.sem(), cells.count() - 1).where(cells.count() > 2)
    table = pd.DataFrame({"estimate": mean, "low": mean - half, "high": mean + half}).reset_index()
    facets, levels = in_order(outer, table[outer]), in_order(inner, table["group"])
    height = _height(len(levels), len(scores.methods)) - 0.3
    figure, all_axes = style.panels(len(facets), height, sharex=True, sharey=True)
    for axes, facet in zip(all_axes, facets, strict=True):
        _dots(axes, table[table[outer] == facet], levels, scores.methods)
        axes.set_title(style.short(f"{outer}: {facet}", 28))
    figure.supxlabel(style.axis_label(metric), fontsize=9)
    style.add_legend(figure, style.colors(scores.methods))
    title = f"{metric.name} by {inner.lower()} and {outer.lower()}"
    caption = "Means with 95% intervals, where a cell has three pictures or more."
    return Plate(f"facets-{metric.name}-{inner}-{outer}", title, caption, figure)


def _ridges(audit: Audit, metric: Metric, factor: str) -> Plate:
    scores = audit.source
    rows = scores.tested.dropna(subset=[metric.name, factor])
    levels = in_order(factor, rows[factor])
    low, high = scores.tested[metric.name].quantile([0.01, 0.99])
    reach = 0.15 * (high - low) or 1
    edges = np.linspace(low - reach, high + reach, 121)
    height = 1 + 0.42 * len(levels)
    figure, all_axes = style.panels(len(scores.methods), height, 5, sharex=True, sharey=True)
    for axes, (method, color) in zip(all_axes, style.colors(scores.methods).items(), strict=True):
        for place, level in enumerate(levels):
            values = rows[metric.name][(rows[MODEL] == method) & (rows[factor] == level)]
            if len(values) > 1:
                width = (
                    min(values.std(), (high - low) / 4)
                    * len(values) ** -0.2
                    / (edges[1] - edges[0])
                )
                density = gaussian_filter1d(
                    np.histogram(values, edges)[0] * 1.0, max(width, 1), mode="constant"
                )
                top = place - 1.05 * density / (density.max() or 1)
                axes.fill_between(
                    (edges[1:] + edges[:-1]) / 2, place, top, color=color, alpha=0.55, linewidth=0.6
                )
                axes.vlines(values.median(), place, place - 0.45, color=style.INK, linewidth=1)
        style.name_rows(axes, levels)
        axes.set(title=style.short(method), xlim=edges[[0, -1]], ylim=(len(levels) - 0.8, -1.15))
    figure.supxlabel(style.axis_label(metric), fontsize=9)
    title = f"{metric.name}: distributions by {factor.lower()}"
    return Plate(f"ridges-{metric.name}", title, "The tick is the median.", figure)


def _disparity(audit: Audit, metric: Metric, factors: list[str]) -> Plate:
    colors = style.colors(audit.source.methods)
    table = audit.disparity[audit.disparity["metric"] == metric.name]
    years = sorted(set(table["year"].dropna()))
    gap = max(1, (years[-1] - years[0]) / 4) if years else 1
    undated = years[-1] + gap if years else 0
    ticks = {year: str(year) for year in years[:1] + years[-1:]}
    ticks |= {undated: "no year"} if table["year"].isna().any() else {}
    figure, all_axes = style.panels(len(factors), 2.6, sharex=True, sharey=True)
    for axes, factor in zip(all_axes, factors, strict=True):
        rows = table[table["factor"] == factor]
        for year, alike in rows.groupby(rows["year"].astype(float).fillna(undated)):
            places, tints = (
                year + 0.5 * gap * style.dodges(len(alike)),
                [colors[m] for m in alike[MODEL]],
            )
            axes.vlines(places, alike["low"], alike["high"], colors=tints, linewidth=1.2)
            axes.scatter(places, alike["disparity"], 20, tints, clip_on=False, zorder=3)
        axes.set_xticks(list(ticks), list(ticks.values()))
        axes.set(title=factor, xlim=(min(ticks) - gap / 2, max(ticks) + gap / 2))
        axes.grid(axis="y")
    all_axes[0].set(ylabel="SD of the groups' means", ylim=(0, None))
    style.add_legend(figure, colors)
    caption = (
        "The spread of the groups' means beyond sampling noise, with approximate 95% intervals."
    )
    title = f"{metric.name}: disparity against each method's year"
    return Plate(f"disparity-{metric.name}", title, caption, figure)
