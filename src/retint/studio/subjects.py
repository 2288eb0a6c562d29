"""Open pictures, each prepared once and then shown in any part, at any size, for any edit."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from retint.color.compose import compose
from retint.color.lab import Floats, rgb_to_lab
from retint.color.monochrome import is_monochrome
from retint.color.pixels import Pixels, Shape, as_rgb, reduce, resize, to_bytes
from retint.errors import AlreadyColorError
from retint.photo.api import Choice, Session
from retint.project import steering
from retint.project.model import Edit, Item, Point
from retint.project.results import read_page
from retint.shelf import Shelf

if TYPE_CHECKING:
    from retint.lineart.api import Drawing
    from retint.lineart.flats import Flats

# Left, top, right and bottom, in the picture's pixels.
Box = tuple[int, int, int, int]
LAYERS = ("color", "before", "doubt")
KEPT_SUBJECTS, KEPT_BYTES = 4, 500_000_000
SAMPLED_PIXELS = 300_000
# How far, in cells, the enlargement of chroma looks around each one.
MARGIN = 3
# A sample's radius, as a share of the picture's size.
SAMPLE_REACH = 0.004


@dataclass(frozen=True)
class View:
    """8-bit gray or RGB `pixels` that show `box`, which holds at least what was asked for."""

    pixels: Pixels
    box: Box


class Subject(ABC):
    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels
        self.whole: Box = (0, 0, pixels.shape[1], pixels.shape[0])
        self._reduced = Shelf[Pixels](6)

    def before(self, box: Box, scale: float) -> View:
        shown = self._reduced.get((box, scale), lambda: _shown(self.pixels, box, scale))
        return View(shown, box)

    @abstractmethod
    def view(self, edit: Edit, box: Box, scale: float, *, doubt: bool = False) -> View:
        """The result, with at most `scale` pixels for each of the picture's."""

    @abstractmethod
    def colors_at(self, edit: Edit, places: tuple[Point, ...]) -> list[Floats]:
        """The result's Lab at each place."""


class Photo(Subject):
    """A photograph, or one frame of a clip."""

    def __init__(self, pixels: Pixels, files: Path) -> None:
        super().__init__(pixels)
        self._files = files
        self._sessions, self._chromas = Shelf[Session](3), Shelf[Floats](8)

    def view(self, edit: Edit, box: Box, scale: float, *, doubt: bool = False) -> View:
        if not (edit.recolor or self._is_monochrome):
            raise AlreadyColorError
        plain = replace(edit, saturation=1.0, samples=())
        chroma = self._chromas.get((plain, doubt), lambda: self._chroma(plain, doubt))
        guide = resize(self._session(edit).canvas.lightness, chroma.shape)
        cells, box = _on_grid(box, self.pixels.shape, chroma.shape)
        part = chroma[cells] * (1 if doubt else edit.saturation)
        return View(compose(self.before(box, scale).pixels, part, guide[cells]), box)

    def colors_at(self, edit: Edit, places: tuple[Point, ...]) -> list[Floats]:
        height, width = self.pixels.shape[:2]
        shown = self.view(edit, self.whole, (SAMPLED_PIXELS / height / width) ** 0.5).pixels
        return [_sample(shown, place.x / width, place.y / height) for place in places]

    def choices(self, place: Point) -> list[Choice]:
        """They come from the built-in model, whichever method paints."""
        return self._session(Edit()).likeliest_colors(place.x, place.y, 6)

    @cached_property
    def _is_monochrome(self) -> bool:
        return is_monochrome(self.pixels)

    def _session(self, edit: Edit) -> Session:
        method = steering.method_of(edit)
        return self._sessions.get(
            edit.method, lambda: Session(self.pixels, method=method, recolor=True)
        )

    def _chroma(self, edit: Edit, doubt: bool) -> Floats:
        settings = steering.photo_settings(edit, self.pixels.shape, self._files)
        canvas = self._session(edit).canvas
        if doubt:
            return canvas.uncertainty_tint(settings.guidance(self.pixels))
        return steering.chosen_chroma(canvas, settings)


class LineArt(Subject):
    def __init__(self, pixels: Pixels) -> None:
        super().__init__(pixels)
        self._drawing: Shelf[Drawing] = Shelf(1)
        self._flats, self._pictures = Shelf["Flats"](1), Shelf[Pixels](2)

    def view(self, edit: Edit, box: Box, scale: float, *, doubt: bool = False) -> View:
        flats = self._fill(edit)
        # Full-size work is slow, and worth it only where the preview would look soft.
        is_close = scale * self.pixels.shape[1] > 1.2 * flats.blocks.shape[1]
        picture = self._pictures.get((edit, is_close), flats.pixels if is_close else flats.preview)
        (rows, columns), box = _on_grid(box, self.pixels.shape, picture.shape)
        part = columns.start, rows.start, columns.stop, rows.stop
        return View(_shown(picture, part, scale * self.pixels.shape[1] / picture.shape[1]), box)

    def colors_at(self, edit: Edit, places: tuple[Point, ...]) -> list[Floats]:
        """The flat itself, without the ink over it, so that painting with it makes no new layer."""
        flats, (height, width) = self._fill(edit), self.pixels.shape[:2]
        palette = np.vstack([[255] * 3, flats.colors]).astype(np.uint8)
        rows, columns = flats.blocks.shape
        labels = (
            flats.blocks[int(place.y / height * rows), int(place.x / width * columns)]
            for place in places
        )
        return [rgb_to_lab(palette[label]) for label in labels]

    def _fill(self, edit: Edit) -> Flats:
        from retint.lineart.api import Drawing

        drawing = self._drawing.get(None, lambda: Drawing(self.pixels))
        return self._flats.get(edit, lambda: steering.fill(edit, drawing))


class Subjects:
    """The few that were used last, so that memory does not grow with an album."""

    def __init__(self, files: Path) -> None:
        self._files = files
        self._shelf = Shelf[Subject](KEPT_SUBJECTS, _weight, KEPT_BYTES)

    def get(self, item: Item, time: float | None = None, *, keep: bool = True) -> Subject:
        key = item.file, item.page, item.mode, time
        return self._shelf.get(key, lambda: self._open(item, time), keep=keep)

    def _open(self, item: Item, time: float | None) -> Subject:
        if item.mode == "clip":
            from retint.video.api import read_frame

            return Photo(read_frame(self._files / item.file, time or 0), self._files)
        pixels = read_page(item, self._files).pixels
        return LineArt(pixels) if item.mode == "drawing" else Photo(pixels, self._files)


def _weight(subject: Subject) -> int:
    """A drawing also holds its ink, its labels and a finished picture."""
    return subject.pixels.nbytes * (8 if isinstance(subject, LineArt) else 1)


def _sample(pixels: Pixels, x: float, y: float) -> Floats:
    """The median Lab around a place that is given in shares of the size."""
    height, width = pixels.shape[:2]
    reach = round(SAMPLE_REACH * np.sqrt(height * width))
    row, column = (int(np.clip(at * side, 0, side - 1)) for at, side in ((y, height), (x, width)))
    patch = pixels[
        max(0, row - reach) : row + reach + 1, max(0, column - reach) : column + reach + 1
    ]
    return np.asarray(np.median(rgb_to_lab(as_rgb(patch)), axis=(0, 1)), np.float32)


def _shown(pixels: Pixels, box: Box, scale: float) -> Pixels:
    left, top, right, bottom = box
    part = pixels[top:bottom, left:right]
    return to_bytes(reduce(part, scale**2 * part.shape[0] * part.shape[1]))


def _on_grid(box: Box, picture: Shape, grid: Shape) -> tuple[tuple[slice, slice], Box]:
    """The cells of `grid` in and around `box`, and the box that they cover."""
    cells = np.array(grid[1::-1])
    size = np.divide(picture[1::-1], cells)
    first = (np.floor(box[:2] / size) - MARGIN).clip(0).astype(int)
    last = np.minimum(np.ceil(box[2:] / size) + MARGIN, cells).astype(int)
    left, top, right, bottom = np.round([*first * size, *last * size]).astype(int).tolist()
    return np.s_[first[1] : last[1], first[0] : last[0]], (left, top, right, bottom)
