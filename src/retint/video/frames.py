"""Makes the frames of a result: the source's luma, with new color."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

import numpy as np
from av import VideoFrame

from retint.color.pixels import resize, white
from retint.media.video_encode import Encoding
from retint.media.video_signal import Converter, planes
from retint.methods.contract import Guidance
from retint.photo.canvas import Canvas
from retint.video.colorist import Tinted
from retint.video.markings import all_marks
from retint.video.settings import FilmSettings
from retint.video.view import View


def as_photographs(
    view: View, frames: Iterator[tuple[VideoFrame, bool]], settings: FilmSettings, base: Guidance
) -> Generator[Tinted]:
    """The tint of each frame that is to be colored, as if it were a photograph."""
    film, guidance = view.film, None
    for frame, wanted in frames:
        if not wanted:
            yield Tinted(None)
            continue
        picture = film.picture(frame)
        guidance = guidance or replace(
            base,
            marks=all_marks(picture, film, settings, settings.markings),
            references=tuple(reference.lab for reference in settings.references),
        )
        canvas = Canvas(picture, settings.photo.method, recolor=True)
        result = canvas.compose(settings.photo.saturation * canvas.chroma(guidance))
        tint = view.tint_of(result.astype(np.float32) / white(result))
        yield Tinted(resize(tint, film.upright(view.planes(frame)[1]).shape))


def drawer(
    view: View, encoding: Encoding, *, compare: bool
) -> Callable[[VideoFrame, Tinted], list[VideoFrame]]:
    """A function from a source frame to the result's frame, and to the comparison's if asked."""
    film, doubled = view.film, encoding.doubled()
    converter, widener = Converter(film.signal), Converter(film.signal)

    def draw(source: VideoFrame, tinted: Tinted) -> list[VideoFrame]:
        both = [doubled.blank(source, widener)] if compare else []
        frame = encoding.blank(source, converter)
        before = [film.upright(plane.copy()) for plane in planes(frame)] if compare else []
        if tinted.tint is not None:
            view.draw(frame, encoding.signal, tinted.tint)
        for wide in both:
            for plane, left, right in zip(planes(wide), before, planes(frame), strict=True):
                plane[:] = film.as_stored(np.hstack([left, film.upright(right)]))
        return [frame, *both]

    return draw
