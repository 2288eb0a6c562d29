"""Turns an edit into the settings that the commands would make from the same guidance."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from retint.color.lab import Floats
from retint.color.pixels import Pixels, Shape, fitted
from retint.errors import InputError
from retint.guidance.colors import Hint
from retint.guidance.timed import At
from retint.methods.contract import Method
from retint.methods.registry import DEFAULT, find_method, method_names
from retint.photo.canvas import Canvas
from retint.photo.settings import Settings
from retint.project.layer import draw_layer
from retint.project.model import Edit, Stroke

if TYPE_CHECKING:
    from retint.lineart.api import Drawing
    from retint.lineart.flats import Flats
    from retint.video.settings import FilmSteering

LAYER_PIXELS = 500_000
# A layer that is opaque nearly all over would be read as a painted copy of the picture.
LAYER_OPACITY = 128
# The width of a hint on a drawing, in pixels of its preview: too large to be a slip of the pen.
DAB = 7


def method_of(edit: Edit) -> Method:
    """By name only: a project comes from other people, and must not point at a file."""
    if edit.method not in method_names():
        raise InputError(f"the method {edit.method!r} is not installed")
    return find_method(edit.method)


def photo_layer(edit: Edit, shape: Shape) -> Pixels | None:
    small = shape[0] * shape[1] <= LAYER_PIXELS
    layer = shape if small else fitted(shape, LAYER_PIXELS)
    return draw_layer(edit.strokes, shape, layer, LAYER_OPACITY)


def photo_settings(edit: Edit, shape: Shape, files: Path) -> Settings:
    return Settings(
        method_of(edit),
        strokes=photo_layer(edit, shape),
        hints=tuple(Hint(hint.x, hint.y, hint.color) for hint in edit.hints if hint.color),
        references=tuple(reference_lab(files / each.file) for each in edit.references),
        overall=edit.overall and bool(edit.references),
        palette=edit.palette,
        prompt=edit.prompt.strip(),
        variants=edit.variant + 1,
        seed=edit.seed,
        saturation=edit.saturation,
    )


def chosen_chroma(canvas: Canvas, settings: Settings) -> Floats:
    """The last of the variants that `settings` ask for, which is the one that was picked."""
    guidance = replace(settings.guidance(canvas.pixels), variant=settings.variants - 1)
    return settings.saturation * canvas.chroma(guidance)


@lru_cache(8)
def reference_lab(path: Path) -> Floats:
    """Kept, because the studio needs it at every click. A file's name is its hash."""
    return Settings.parse(DEFAULT, reference=path).references[0]


def drawing_layer(edit: Edit, drawing: Drawing) -> Pixels | None:
    width = DAB * drawing.size[0] / drawing.preview_size[0]
    dabs = (Stroke((hint.x, hint.y), width, hint.color) for hint in edit.hints)
    return draw_layer([*edit.strokes, *dabs], drawing.size[::-1], drawing.preview_size[::-1])


def fill(edit: Edit, drawing: Drawing) -> Flats:
    return drawing.fill(drawing_layer(edit, drawing), **vars(edit.flat))


def clip_steering(edit: Edit, shape: Shape, files: Path) -> FilmSteering:
    times = dict.fromkeys(stroke.time for stroke in edit.strokes)
    layers = (At(time, photo_layer(edit.at(time), shape)) for time in times)
    return {
        "hints": [At(hint.time, (hint.x, hint.y, hint.color)) for hint in edit.hints],
        "strokes": [layer for layer in layers if layer.guide is not None],
        "reference": [files / each.file for each in edit.references],
        "overall": edit.overall and bool(edit.references),
        "palette": edit.palette or None,
        "prompt": edit.prompt,
        "seed": edit.seed,
        "saturation": edit.saturation,
    }
