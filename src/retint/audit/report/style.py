"""The look of the figures, and the pieces that several of them use."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from retint.audit.metrics.catalog import Metric

WIDTH, INK, FAINT = 10.0, "#2b2723", "#8b847c"
# Okabe and Ito's colors, which stay apart for color-blind readers.
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d4a99")
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.color": INK,
    # Labels are users' text, in which a dollar sign is a dollar sign.
    "text.parse_math": False,
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "grid.color": "#ebe7e1",
    "ytick.major.size": 0,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "retint",
    "savefig.dpi": 150,
}


class Plate(NamedTuple):
    """A figure with its file's stem and its words."""

    name: str
    title: str
    caption: str
    figure: Figure
    has_photos: bool = False


def colors(methods: Sequence[str]) -> dict[str, Any]:
    palette = (
        _COLORS
        if len(methods) <= len(_COLORS)
        else colormaps["turbo"](np.linspace(0.05, 0.95, len(methods)))
    )
    return dict(zip(methods, palette, strict=False))


def panels(count: int, height: float, across: int = 4, **options: Any) -> tuple[Figure, list[Axes]]:
    """That many axes in even rows, each `height` inches high."""
    down = -(-count // across)
    across = -(-count // down)
    width = WIDTH * (0.6 if across == 1 else 1)
    figure = Figure((width, height * down + 0.4), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, **options).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def short(label: str, most: int = 24) -> str:
    return label if len(label) <= most else label[: most - 1] + "…"


def name_rows(axes: Axes, labels: Sequence[str], most: int = 24) -> None:
    """Label the rows 0, 1, ... from the top down."""
    axes.set_yticks(range(len(labels)), [short(label, most) for label in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.grid(axis="x")
    axes.locator_params(axis="x", nbins=5)


def dodges(count: int) -> Any:
    """Offsets that put that many marks side by side in a row."""
    return (np.arange(count) - (count - 1) / 2) * 0.8 / count


def add_legend(figure: Figure, entries: dict[str, Any]) -> None:
    handles = [Line2D([], [], color=color, marker="s", linestyle="") for color in entries.values()]
    figure.legend(
        handles, list(map(short, entries)), loc="outside upper right", ncols=6, handletextpad=0
    )


def axis_label(metric: Metric) -> str:
    return (
        metric.name if metric.better == "unknown" else f"{metric.name} ({metric.better} is better)"
    )
