"""The few tables that people read, as text cells for the page and the terminal."""

from collections.abc import Sequence

import pandas as pd

from retint.audit.analysis import Audit
from retint.audit.metrics.catalog import GRAY_SKIN, SKIN_ERROR, SKIN_HUE
from retint.audit.names import ALL, LIGHTNESS, MODEL, TAN_BASELINE
from retint.audit.report.findings import number
from retint.audit.stats.intervals import ALPHA
from retint.audit.stats.skin_table import CHROMA_KEPT, FOLLOWED, VARIETY


def _cell(value: float, form: str, after: str = "") -> str:
    return "n/a" if pd.isna(value) else f"{value:{form}}{after}".replace("-", "−")


def _with_interval(rows: pd.DataFrame, name: str, form: str) -> list[str]:
    cells = []
    for value, low, high in rows[[name, f"{name} low", f"{name} high"]].to_numpy():
        interval = "" if pd.isna(low) else f" ({low:{form}} to {high:{form}})"
        cells.append(_cell(value, form, interval))
    return cells


def skin_by_group(audit: Audit, method: str, factors: Sequence[str]) -> pd.DataFrame:
    """A method's skin measures with 95% intervals, and the constant tan's error for scale."""
    skin = audit.skin[audit.skin["factor"].isin(factors)].set_index(["factor", "group"])
    rows = skin[skin[MODEL] == method]
    if rows.empty:
        return pd.DataFrame()
    tan = skin[skin[MODEL] == TAN_BASELINE][SKIN_ERROR].reindex(rows.index)
    columns = {
        "Group": [ALL if f == ALL else f"{f}: {group}" for f, group in rows.index],
        "Pictures": [f"{count:,}" for count in rows["count"]],
        "Skin ΔE": _with_interval(rows, SKIN_ERROR, "z.2f"),
        "Tan's ΔE": list(map(number, tan)),
        CHROMA_KEPT: _with_interval(rows, CHROMA_KEPT, "z.2f"),
        "Hue shift, °": _with_interval(rows, SKIN_HUE, "+z.1f"),
        "Gray skin": [_cell(value, ".1%") for value in rows[GRAY_SKIN]],
        VARIETY: [_cell(value, ".2f") for value in rows[VARIETY]],
        FOLLOWED: _with_interval(rows, FOLLOWED, "z.2f"),
    }
    return pd.DataFrame(columns)


def main_factors(audit: Audit) -> list[str]:
    return [ALL, LIGHTNESS, *audit.source.labels]


def metric_means(audit: Audit) -> pd.DataFrame:
    """Each metric's facts, and each method's mean."""
    scores = audit.source
    means = scores.table.groupby(MODEL)[scores.metric_names].mean()
    answers = {True: "yes", False: "no", None: "unknown"}
    return pd.DataFrame(
        {
            "Metric": metric.name,
            "Better": metric.better,
            "Sees color": answers[metric.sees_color],
            "Sees the original": answers[metric.sees_original],
        }
        | {
            f"{name} ": number(means.loc[name, metric.name])
            for name in scores.methods + scores.baselines
        }
        for metric in scores.metrics
    )


def term_counts(audit: Audit) -> pd.DataFrame:
    """For each term, the metrics in which it is significant after all corrections."""
    return pd.DataFrame(
        {
            "Term": term,
            "Significant": f"{(rows['p_corrected'] < ALPHA).sum()} of {len(rows)}",
            "Median share of variance": f"{rows['variance_share'].median():.2%}",
            "Metrics": ", ".join(rows["metric"][rows["p_corrected"] < ALPHA]),
        }
        for term, rows in audit.tests.groupby("term", sort=False)
    )


def as_markdown(table: pd.DataFrame) -> list[str]:
    cells = [[cell.replace("|", "\\|") for cell in row] for row in [list(table), *table.to_numpy()]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return ["| " + " | ".join(map(str.ljust, row, widths, strict=True)) + " |" for row in cells]
