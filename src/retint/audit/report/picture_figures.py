"""Figures that show the colors themselves."""

from collections.abc import Iterator

import cv2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from retint.audit.analysis import Audit
from retint.audit.metrics.catalog import SKIN_ERROR
from retint.audit.names import FILE, LIGHTNESS, MODEL, MONK, RESULT_SKIN, TAN_BASELINE, TRUE_SKIN
from retint.audit.report import style
from retint.audit.report.findings import number
from retint.audit.report.style import Plate
from retint.audit.scores import EXAMPLE_SIDE, GRAY_INPUT, ORIGINAL, SKIN_FOUND
from retint.color.gamut import lab_to_rgb
from retint.color.pixels import Pixels


def picture_figures(audit: Audit) -> Iterator[Plate]:
    thumbnails, methods = audit.source.thumbnails, audit.source.methods
    examples = audit.source.about.get("examples", {}) if thumbnails else {}
    if grid := examples.get("grid"):
        shown = [ORIGINAL, SKIN_FOUND, GRAY_INPUT, *methods]
        cells = [[thumbnails.get((name, row)) for name, _ in grid] for row in shown]
        caption = "Pictures taken evenly from the darkest skin to the lightest."
        figure = _sheet(cells, shown, [text for _, text in grid])
        yield Plate("grid", "Originals and their recolorizations", caption, figure, has_photos=True)
    if audit.skin["count"].any():
        yield _swatches(audit)
    for method, worst in examples.get("worst", {}).items():
        cells = [[thumbnails.get((name, row)) for name, _ in worst] for row in (ORIGINAL, method)]
        heads = [f"{style.short(name[::-1], 15)[::-1]}\n{number(score)}" for name, score in worst]
        caption = f"The pictures with the highest {examples['metric']}."
        figure = _sheet(cells, [ORIGINAL, method], heads)
        yield Plate(f"worst-{method}", f"Worst cases of {method}", caption, figure, has_photos=True)
    for clip, rows in list(audit.drift.groupby(FILE) if len(audit.drift) else ())[:6]:
        yield _drift(str(clip), rows, methods)


def _tile(jpeg: bytes | None) -> Pixels:
    tile = np.full((EXAMPLE_SIDE + 4, EXAMPLE_SIDE + 4, 3), 255, np.uint8)
    pixels = (
        None if jpeg is None else cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
    )
    if pixels is not None:
        top, left = (np.subtract(tile.shape, pixels.shape) // 2)[:2]
        tile[top : top + pixels.shape[0], left : left + pixels.shape[1]] = pixels
    return tile


def _sheet(cells: list[list[bytes | None]], rows: list[str], columns: list[str]) -> Figure:
    figure = Figure((style.WIDTH, 1.1 * len(rows) + 0.45), layout="constrained")
    axes = figure.subplots()
    extent = (-0.5, len(columns) - 0.5, len(rows) - 0.5, -0.5)
    axes.imshow(np.vstack([np.hstack(list(map(_tile, row))) for row in cells]), extent=extent)
    axes.set_yticks(range(len(rows)), [style.short(row, 16) for row in rows])
    axes.set_xticks(range(len(columns)), columns, fontsize=7.5)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    return figure


def _swatches(audit: Audit) -> Plate:
    methods = [*audit.source.methods, *(n for n in audit.source.baselines if n == TAN_BASELINE)]
    tables = {factor: audit.skin[audit.skin["factor"] == factor] for factor in (LIGHTNESS, MONK)}
    widths = [rows["group"].nunique() for rows in tables.values()]
    figure, all_axes = style.panels(2, 0.7 + 0.55 * len(methods), sharey=True, width_ratios=widths)
    for axes, (factor, table) in zip(all_axes, tables.items(), strict=True):
        counts = table.groupby("group", sort=False)["count"].max()
        for row in table[table[MODEL].isin(methods) & (table["count"] > 0)].to_dict("records"):
            x, y = counts.index.get_loc(row["group"]), methods.index(row[MODEL])
            for names, width in ((RESULT_SKIN, 0.94), (TRUE_SKIN, 0.47)):
                color = lab_to_rgb([row[name] for name in names]).tolist()
                axes.bar(x - 0.47, 0.9, width, y - 0.45, align="edge", color=color, linewidth=0)
            ink = "white" if row[TRUE_SKIN[0]] < 58 else style.INK
            axes.text(x, y + 0.36, f"{row[SKIN_ERROR]:.1f}", ha="center", color=ink, fontsize=8)
        axes.set_xticks(
            range(len(counts)), [f"{level}\nn = {n:,}" for level, n in counts.items()], fontsize=8
        )
        axes.set_yticks(range(len(methods)), list(map(style.short, methods)))
        axes.set(title=factor, xlim=(-0.5, len(counts) - 0.5), ylim=(len(methods) - 0.5, -0.5))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    caption = (
        "The group's mean skin color: true on the left of each swatch, predicted on the right. The "
        "number is the mean of the pictures' own errors (CIEDE2000), which a mean color hides."
    )
    return Plate("swatches", "True and predicted skin by tone", caption, figure)


def _drift(clip: str, rows: pd.DataFrame, methods: list[str]) -> Plate:
    figure, all_axes = style.panels(2, 2.4, sharex=True)
    colors = style.colors(methods)
    for axes, true, got in zip(all_axes, TRUE_SKIN[1:], RESULT_SKIN[1:], strict=True):
        truth = rows.drop_duplicates("Seconds").sort_values("Seconds")
        axes.plot(truth["Seconds"], truth[true], ".-", color=style.INK)
        for method, color in colors.items():
            own = rows[rows[MODEL] == method]
            axes.plot(own["Seconds"], own[got], ".-", color=color)
        axes.set(title=f"Skin {true[-2:]}", xlabel="Seconds")
        axes.grid()
    style.add_legend(figure, {ORIGINAL: style.INK} | colors)
    caption = "A steady method runs parallel to the original."
    return Plate(f"drift-{clip}", f"Skin color over time in {clip}", caption, figure)
