"""Flats for generated drawings, beside G'MIC if it is installed."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import gmic
from benchmarks.drawings import PAGES, Sample, line_drawing, screentones
from benchmarks.measure import RETINT, cold, seconds
from benchmarks.suites.lineart import SEEDS
from benchmarks.timings import API, COMMAND, Row
from retint.lineart.api import Drawing


def rows(folder: Path) -> Iterator[Row]:
    for size in ((1155, 866), (3652, 2739)):
        yield from _previews(line_drawing(SEEDS[0], *size), "lazybrush")
        yield from _previews(screentones(SEEDS[0], *size), "manga")

    def flat(work: str, sample: Sample, output: str, *options: object) -> Row:
        command = [*RETINT, "flat", folder / "drawing.png", "-o", folder / output, "--force"]
        return Row(work, COMMAND, _size(sample), *cold([*command, *options]))

    for size in PAGES:
        drawing, strokes = (sample := line_drawing(SEEDS[0], *size)).save(folder)
        row = flat("20 colors, to PNG", sample, "flats.png", "--strokes", strokes)
        peer = gmic.command(drawing, strokes, folder / "gmic.png")
        yield row.beside("G'MIC", *cold(peer)) if gmic.PROGRAM else row
    yield flat("To OpenRaster", sample, "flats.ora", "--strokes", strokes)
    yield flat("To PSD", sample, "flats.psd", "--strokes", strokes)
    yield flat("No strokes, to PNG", sample, "flats.png")
    (sample := screentones(SEEDS[0], *PAGES[-1], pitch=1.5)).save(folder)
    options = "--strokes", strokes, "--method", "manga"
    yield flat("Screentone all over, `manga`", sample, "flats.png", *options)


def _previews(sample: Sample, method: str) -> Iterator[Row]:
    def preview(drawing: Drawing | None = None) -> None:
        (drawing or Drawing(sample.drawing)).fill(sample.strokes, method=method).preview()

    further = partial(preview, Drawing(sample.drawing))
    yield Row(f"`{method}`, first preview", API, _size(sample), seconds(preview, 3))
    yield Row(f"`{method}`, each further one", API, _size(sample), seconds(further, 3))


def _size(sample: Sample) -> str:
    return f"{sample.drawing.size / 1e6:.2g} MP"
