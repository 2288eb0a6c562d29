"""A filled drawing, as a preview, a picture or layers."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from retint.color.pixels import Pixels, to_bytes, white
from retint.compiled import writable
from retint.errors import InputError, UsageError
from retint.guidance.colors import hex_of
from retint.lineart.grid import PAPER, Bytes, Labels
from retint.lineart.loops import bounding_boxes, lay_ink
from retint.lineart.sheet import Sheet
from retint.media import formats, layered
from retint.media.layers import ColorLayer, Layer, PixelLayer, Stack
from retint.media.read import recipe_of
from retint.media.write import write_still
from retint.media.xmp import Provenance

MOST_COLOR_LAYERS = 255


@dataclass(frozen=True, eq=False)
class Flats:
    """`colors` (K, 3) are the flats' colors; label 0 is paper and label k is `colors[k - 1]`.

    `blocks` are the labels at the preview's size. Full-size work waits until it is asked for.
    """

    sheet: Sheet
    blocks: Labels
    colors: Bytes
    method: str
    enlarge: Callable[[], Labels]
    restyle: Callable[[Pixels, Labels], Pixels] = lambda ink, _: ink
    inputs: tuple[Path, ...] = ()

    @cached_property
    def labels(self) -> Labels:
        """Each pixel's label."""
        return self.enlarge()

    def preview(self) -> Bytes:
        """8-bit RGB, or RGBA for ink on a transparent layer, of at most 2.5 megapixels."""
        return self._compose(self.restyle(self.sheet.preview_ink, self.blocks), self.blocks)

    def pixels(self) -> Pixels:
        """The same at full size, and at the drawing's depth."""
        return self._compose(self._ink, self.labels)

    def save(self, path: str | os.PathLike[str], *, recipe: str = "") -> None:
        """Write a picture, or layers if `path` ends in .ora or .psd."""
        path, provenance = Path(path), Provenance(self.method, trained=False, recipe=recipe)
        check_format(path)
        if path.exists() and any(each.exists() and path.samefile(each) for each in self.inputs):
            raise InputError(f"{path} is an input; choose another name")
        if path.suffix.lower() in layered.FORMATS:
            stack = Stack(list(self._layers()), to_bytes(self.pixels()))
            layered.write_layered(path, stack, self.sheet.metadata, provenance)
        else:
            write_still(path, self.pixels(), self.sheet.metadata, provenance)

    @cached_property
    def _ink(self) -> Pixels:
        return self.restyle(self.sheet.page.ink, self.labels)

    @property
    def _palette(self) -> Pixels:
        """RGBA in 0..1 for each label."""
        colors = np.pad(self.colors / 255, ((0, 0), (0, 1)), constant_values=1)
        return np.vstack([self.sheet.page.paper, colors])

    def _compose(self, ink: Pixels, labels: Labels) -> Pixels:
        palette = (self._palette * white(ink)).round().astype(ink.dtype)
        result = np.empty((*labels.shape, 3 if palette[PAPER, 3] else 4), ink.dtype)
        lay_ink(writable(ink), labels, palette, white(ink), result)
        return result

    def _layers(self) -> Iterator[Layer]:
        palette = (self._palette * 255).round().astype(np.uint8)
        if palette[PAPER, 3]:
            color = tuple(palette[PAPER, :3].tolist())
            yield ColorLayer("Paper", color, 0, 0, lambda: np.ones(self.labels.shape, bool))
        if len(self.colors) > MOST_COLOR_LAYERS:
            palette[PAPER, 3] = 0
            yield PixelLayer("Flats", palette.take(self.labels, axis=0))
        else:
            for label, color in enumerate(map(tuple, self.colors.tolist()), 1):
                if box := self._box(label):
                    mask = partial(np.equal, self.labels[box], label)
                    yield ColorLayer(hex_of(color), color, box[0].start, box[1].start, mask)
        yield PixelLayer("Ink", to_bytes(self._ink))

    def _box(self, label: int) -> tuple[slice, slice] | None:
        top, left, bottom, right = self._boxes[label].tolist()
        return (slice(top, bottom), slice(left, right)) if top < bottom else None

    @cached_property
    def _boxes(self) -> Labels:
        return bounding_boxes(self.labels, len(self.colors) + 1)


def check_format(path: Path) -> None:
    if path.suffix.lower() not in layered.FORMATS.keys() | formats.WRITTEN.keys():
        raise UsageError(f"cannot write {path.name}: use .ora or .psd for layers, or .png or .tif")


def recorded_in(path: Path) -> str | None:
    """The recipe in a file that Retint wrote, and None for any other."""
    is_layered = path.suffix.lower() in layered.FORMATS
    return layered.layered_recipe(path) if is_layered else recipe_of(path)
