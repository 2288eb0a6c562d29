"""Color clips in a data set. Each counts as one picture, and its opening seconds are audited."""

from collections.abc import Iterator
from pathlib import Path

import av

from retint.audit.data.dataset import InventedColorError, as_audited
from retint.color.film import Film as Emulsion
from retint.color.film import gray_picture
from retint.color.pixels import Pixels
from retint.media.formats import READ_SUFFIXES
from retint.media.read import read_pixels, recipe_of
from retint.media.video_formats import VIDEO_SUFFIXES, is_video
from retint.media.video_mux import recorded_recipe
from retint.media.video_read import Film

AUDITED_SUFFIXES = READ_SUFFIXES | VIDEO_SUFFIXES
SECONDS, SCORED_PER_SECOND = 20, 4
_FULL_RANGE = 2


def first_look(path: Path) -> Pixels:
    """A picture, or a frame from a clip that lies past any fade from black."""
    if (recorded_recipe if is_video(path) else recipe_of)(path):
        raise InventedColorError("its color is invented")
    if not is_video(path):
        return read_pixels(path)
    film = Film(path)
    return film.picture(film.frame_at(min(film.duration or 0, SECONDS) / 2))


def scored_frames(path: Path, like: Path | None = None) -> Iterator[tuple[int, float, Pixels]]:
    """The number, time and picture of a few frames each second, by the rate of the clip `like`."""
    film = Film(path)
    every = max(1, round((Film(like) if like else film).rate / SCORED_PER_SECOND))
    for number, frame in enumerate(film.frames(0, SECONDS)):
        if number % every == 0:
            yield number, film.seconds(frame.pts), film.picture(frame)


def write_gray_clip(source: Path, target: Path, emulsion: Emulsion) -> None:
    """Losslessly, frame for frame, as Matroska."""
    film = Film(source)
    with av.open(f"file:{target}", "w", "matroska") as container:
        stream = container.add_stream("ffv1", film.rate)
        context = stream.codec_context
        context.height, context.width = as_audited(film.picture(film.first)).shape[:2]
        context.pix_fmt, context.color_range = "gray", _FULL_RANGE
        for _, picture in film.pictures(0, SECONDS):
            frame = av.VideoFrame.from_ndarray(gray_picture(as_audited(picture), emulsion), "gray")
            frame.color_range = _FULL_RANGE
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
