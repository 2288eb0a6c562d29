"""Turns the strokes and hints on a film's frames into guidance."""

from collections.abc import Iterable
from dataclasses import replace

from retint.color.pixels import Pixels, resize
from retint.guidance.marks import NO_MARKS, Marks
from retint.media.video_read import Film
from retint.methods.contract import Guidance
from retint.video.settings import FilmSettings, Marking


def base_guidance(film: Film, settings: FilmSettings) -> Guidance:
    """The guidance that has no time. Checks every marking too, so that a wrong one fails early."""
    first = None
    for marking in settings.markings:
        frame = film.frame_at(settings.start if marking.time is None else marking.time)
        first = _guidance_on(film.picture(frame), film, settings, marking)
    guidance = first or settings.photo.guidance(film.picture(film.first))
    return replace(guidance, marks=NO_MARKS, references=())


def all_marks(
    picture: Pixels, film: Film, settings: FilmSettings, markings: Iterable[Marking]
) -> Marks:
    return sum((_guidance_on(picture, film, settings, m).marks for m in markings), NO_MARKS)


def _guidance_on(picture: Pixels, film: Film, settings: FilmSettings, marking: Marking) -> Guidance:
    """Strokes may have been drawn on the frame as a player stretches it."""
    layer, (rows, columns) = marking.strokes, picture.shape[:2]
    shown = columns / rows * film.pixel_aspect ** (-1 if film.sideways else 1)
    if layer is not None and abs(layer.shape[1] / layer.shape[0] / shown - 1) < 0.01:
        picture = resize(picture, layer.shape)
    hints = (marking.hint,) if marking.hint else ()
    return replace(settings.photo, hints=hints, strokes=layer).guidance(picture)
