"""Draws the figures, and fills the one self-contained page."""

import base64
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import matplotlib.style
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from retint import __version__
from retint.audit.analysis import Audit
from retint.audit.data.tables import folded
from retint.audit.metrics.catalog import Metric
from retint.audit.names import FILE, ITA, MONK
from retint.audit.report import tables
from retint.audit.report.group_figures import group_figures, shape_figures
from retint.audit.report.model_figures import caterpillars, correlation_maps
from retint.audit.report.picture_figures import picture_figures
from retint.audit.report.style import STYLE, Plate
from retint.audit.scores import Scores
from retint.audit.stats.gaps import primary_metrics
from retint.errors import UsageError

FIGURE_FORMATS = ("svg", "png", "pdf")
_SHOWN = {False: ("svg", "image/svg+xml"), True: ("jpg", "image/jpeg")}


class Drawn(NamedTuple):
    title: str
    caption: str
    address: str


def plotted_metrics(scores: Scores, asked: Sequence[str]) -> list[Metric]:
    known = {folded(metric.name): metric for metric in scores.metrics}
    if unknown := [name for name in asked if folded(name) not in known]:
        raise UsageError(
            f"no metric {unknown[0]!r} to plot; there are {', '.join(scores.metric_names)}"
        )
    return [known[name] for name in dict.fromkeys(map(folded, asked))] or primary_metrics(scores)[
        :2
    ]


def render(
    audit: Audit, plot: Sequence[str], figure_format: str | None
) -> tuple[str, dict[str, bytes]]:
    """The page, and each figure's file by name if there is a `figure_format`."""
    sections: dict[str, list[Drawn]] = {"pictures": [], "groups": [], "models": []}
    files: dict[str, bytes] = {}
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # The browser sets the text, in whichever font has the letters.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for section, plate in _plates(audit, plot):
            suffix, media_type = _SHOWN[plate.has_photos]
            encoded = base64.b64encode(_saved(plate, suffix)).decode()
            sections[section].append(
                Drawn(plate.title, plate.caption, f"data:{media_type};base64,{encoded}")
            )
            if figure_format:
                stem = re.sub(r"\W+", "-", plate.name.lower()).strip("-")[:60]
                files[f"{len(files) + 1:02}-{stem}.{figure_format}"] = _saved(plate, figure_format)
    return _page(audit, sections), files


def _plates(audit: Audit, plot: Sequence[str]) -> Iterator[tuple[str, Plate]]:
    metrics = plotted_metrics(audit.source, plot)
    yield from (("pictures", plate) for plate in picture_figures(audit))
    for metric in metrics:
        yield from (("groups", plate) for plate in group_figures(audit, metric))
        if plot or metric == metrics[0]:
            yield from (("groups", plate) for plate in shape_figures(audit, metric))
            yield from (("models", plate) for plate in caterpillars(audit, metric))
    yield from (("models", plate) for plate in correlation_maps(audit))


def _saved(plate: Plate, suffix: str) -> bytes:
    buffer = io.BytesIO()
    options = {"jpg": {"pil_kwargs": {"quality": 88}}, "svg": {"metadata": {"Date": None}}}
    plate.figure.savefig(buffer, format=suffix, **options.get(suffix, {}))  # type: ignore[arg-type]
    return buffer.getvalue()


def _page(audit: Audit, figures: dict[str, list[Drawn]]) -> str:
    scores = audit.source
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    skin = {
        method: [
            tables.skin_by_group(audit, method, f)
            for f in (tables.main_factors(audit), (MONK, ITA))
        ]
        for method in scores.methods
    }
    return environment.get_template("report.html").render(
        audit=audit,
        about=scores.about,
        version=__version__,
        pictures=scores.table[FILE].nunique(),
        methods=list(dict.fromkeys(finding.method for finding in audit.findings)),
        figures=figures,
        skin={method: parts for method, parts in skin.items() if len(parts[0])},
        means=tables.metric_means(audit),
        terms=tables.term_counts(audit),
        primary=[metric.name for metric in primary_metrics(scores)],
    )
