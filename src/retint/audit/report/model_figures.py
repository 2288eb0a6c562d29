"""Figures of the fitted models."""

from collections.abc import Iterator

import numpy as np

from retint.audit.analysis import Audit
from retint.audit.metrics.catalog import Metric
from retint.audit.report import style
from retint.audit.report.style import Plate

MOST_EFFECTS = 14


def caterpillars(audit: Audit, metric: Metric) -> Iterator[Plate]:
    effects, kind = audit.effects, "95% confidence"
    if audit.posterior and metric.name in audit.posterior.metrics:
        names = {"mean": "estimate", "hdi_low": "low", "hdi_high": "high"}
        drawn = audit.posterior.effects.rename(columns=names)
        effects, kind = drawn[drawn["term"].isin(effects["term"])], "95% highest-density"
    effects = effects[(effects["metric"] == metric.name) & (effects["term"] != "(Intercept)")]
    if effects.empty:
        return
    terms = dict(iter(effects.groupby("term", sort=False)))
    most = min(MOST_EFFECTS, max(map(len, terms.values())))
    figure, all_axes = style.panels(len(terms), 0.8 + 0.17 * most, 3)
    for axes, (term, rows) in zip(all_axes, terms.items(), strict=True):
        largest = rows.loc[rows["estimate"].abs().nlargest(MOST_EFFECTS).index].sort_values(
            "estimate"
        )
        tints = np.where(largest["low"] * largest["high"] > 0, "#b5451b", style.FAINT).tolist()
        axes.axvline(0, color=style.INK, linewidth=0.7)
        axes.hlines(
            range(len(largest)), largest["low"], largest["high"], colors=tints, linewidth=1.2
        )
        axes.scatter(largest["estimate"], range(len(largest)), 12, tints, zorder=3)
        style.name_rows(axes, largest["level"].tolist(), most=32)
        axes.set(title=term, ylim=(most - 0.4, -0.6))
        axes.tick_params(labelsize=7.5)
        axes.locator_params(axis="x", nbins=4)
    caption = (
        f"Departures from the mean of all levels, with {kind} intervals; each term's "
        f"{MOST_EFFECTS} largest. Red intervals exclude zero, before any correction."
    )
    yield Plate(
        f"caterpillar-{metric.name}", f"{metric.name}: the model's effects", caption, figure
    )


def correlation_maps(audit: Audit) -> Iterator[Plate]:
    if len(audit.covariances):
        source = "From the multivariate model, after the groups' and methods' means are taken out."
        levels = {
            level: rows.pivot_table("correlation", "metric", "other", sort=False)
            for level, rows in audit.covariances.groupby("level", sort=False)
        }
    else:
        source = "Plain correlations; the sample is too small for the multivariate model."
        levels = {"all scores": audit.source.tested[audit.source.metric_names].corr(min_periods=3)}
    if any(len(values) < 2 or values.isna().all(axis=None) for values in levels.values()):
        return
    figure, all_axes = style.panels(len(levels), 4.6, sharey=True)
    for axes, (level, values) in zip(all_axes, levels.items(), strict=True):
        names = list(map(style.short, values.index))
        shown = axes.imshow(values, "RdBu_r", vmin=-1, vmax=1, interpolation="none")
        size = 6.5 if len(names) > 16 else 8
        axes.set_xticks(range(len(names)), names, rotation=90, fontsize=size)
        axes.set_yticks(range(len(names)), names, fontsize=size)
        axes.set_title(level.capitalize())
    figure.colorbar(shown, ax=all_axes, shrink=0.6)
    caption = f"{source} Metrics that agree are not independent evidence."
    yield Plate("correlations", "How the metrics go together", caption, figure)
