"""Flat-coloring drawings from Python."""

import os
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

import numpy as np

from retint.color.pixels import Pixels, white
from retint.errors import InputError
from retint.lineart.automatic import automatic
from retint.lineart.claims import find_claims
from retint.lineart.closures import straighten
from retint.lineart.flats import Flats
from retint.lineart.grid import page_size
from retint.lineart.lazybrush import lazybrush
from retint.lineart.options import Choices, Options
from retint.lineart.regions import find_regions
from retint.lineart.sheet import Sheet
from retint.lineart.stamp import kept_blocks, stamp
from retint.lineart.strokes import Strokes, read_strokes
from retint.media.memory import Picture, load, to_pillow
from retint.media.xmp import Provenance

if TYPE_CHECKING:
    from PIL import Image

# The widest gap that counts as closed and the narrowest waist that does not, as shares of the
# page's size. A cut joins regions again by itself, so for it too many are better than too few.
_NARROWS = 0.03, 0.0
_NARROWS_FOR_CUTS = 0.05, 0.03


class Drawing:
    """One drawing, analyzed once, to be filled many times.

    `size` and `preview_size` are (width, height). Strokes may have either.
    """

    def __init__(self, image: Picture) -> None:
        self._inputs = _paths(image)
        self._sheet = Sheet(load(image))
        self._regions = lru_cache(4)(partial(find_regions, self._sheet.cells))
        self.size = self._sheet.page.gray.shape[::-1]
        self.preview_size = self._sheet.gray.shape[::-1]

    def fill(self, strokes: Picture | None = None, **choices: Unpack[Choices]) -> Flats:
        """Fill the drawing as `retint.flat` does. The result previews, enlarges and saves."""
        options, sheet = Options(**choices), self._sheet
        options.check(has_strokes=strokes is not None)
        by_cuts = strokes is not None and options.method == "lazybrush"
        page = page_size(sheet.gray.shape)
        gap, waist = (share * page for share in (_NARROWS_FOR_CUTS if by_cuts else _NARROWS))
        regions = self._regions(gap if options.gap is None else options.gap / sheet.side, waist)
        inputs = self._inputs + _paths(strokes)
        if strokes is None:
            blocks, colors = automatic(sheet.cells, regions, sheet.gray)
            enlarge = partial(sheet.refine, straighten(blocks, sheet.lines.walls))
            return Flats(sheet, blocks, colors, "closed regions", enlarge, inputs=inputs)

        paint = self._read(load(strokes).pixels)
        claims = find_claims(sheet.cells, regions, paint, hard=options.hard)
        if by_cuts:
            blocks = lazybrush(sheet.cells, regions, paint, claims, hard=options.hard)
            straighten(blocks, sheet.lines.walls)
        else:
            from retint.lineart.manga.segment import segment

            blocks, scales = segment(sheet.cells, regions, sheet.patterns, paint, claims)
        kept = kept_blocks(blocks, paint, hard=options.hard)
        flats = Flats(
            sheet,
            stamp(blocks.copy(), 1, paint, kept),
            paint.colors,
            options.method,
            lambda: stamp(sheet.refine(blocks), sheet.side, paint, kept),
            inputs=inputs,
        )
        if options.fill == "preserve":
            return flats
        from retint.lineart.manga.fills import descreen

        shading = options.fill == "shading"
        restyle = partial(descreen, patterns=sheet.patterns, scales=scales, shading=shading)
        return replace(flats, restyle=restyle)

    def _read(self, layer: Pixels) -> Strokes:
        if layer.shape[1::-1] == self.size:
            return read_strokes(layer, self._sheet.side, self._sheet.page.pixels)
        if layer.shape[1::-1] == self.preview_size:
            return read_strokes(layer, 1, self._sheet.page.pixels)
        raise InputError(
            f"the strokes ({layer.shape[1]} × {layer.shape[0]}) are not the size of the drawing "
            f"({self.size[0]} × {self.size[1]})"
        )


@overload
def flat(drawing: Pixels, strokes: Picture | None = ..., **choices: Unpack[Choices]) -> Pixels: ...


@overload
def flat(
    drawing: str | os.PathLike[str] | Image.Image,
    strokes: Picture | None = ...,
    **choices: Unpack[Choices],
) -> Image.Image: ...


def flat(drawing: Picture, strokes: Picture | None = None, **choices: Unpack[Choices]) -> Any:
    """Fill a line drawing with flat colors. For layered files, use `Drawing`.

    Args:
        drawing: A path, a Pillow image or an array: lines on paper, or on a transparent layer.
        strokes: Colored strokes on a layer of the same size, in any of those forms. Without
            them, each closed region gets a color of its own.
        method: `"lazybrush"`, or `"manga"` for screentone and hatching.
        hard: Every painted pixel keeps its color, even where a stroke spills over a line.
        fill: For manga: `"preserve"` the pattern, `"replace"` it, or turn it to `"shading"`.
        gap: The widest gap in a line, in pixels, that still counts as closed.

    Returns:
        For an array, an RGB array of the same type; otherwise a Pillow image. With ink on a
        transparent layer it is RGBA, and what is not filled stays transparent.

    Raises:
        RetintError: A picture cannot be read, the sizes differ, or the page or the layer is empty.
    """
    flats = Drawing(drawing).fill(strokes, **choices)
    pixels = flats.pixels()
    if not isinstance(drawing, np.ndarray):
        return to_pillow(pixels, flats.sheet.metadata, Provenance(flats.method, trained=False))
    if drawing.dtype.kind == "f":
        pixels = pixels / np.float32(white(pixels))
    return pixels.astype(drawing.dtype, copy=False)


def _paths(picture: Picture | None) -> tuple[Path, ...]:
    return (Path(picture).absolute(),) if isinstance(picture, str | os.PathLike) else ()
