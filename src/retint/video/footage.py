"""Tells black-and-white film, tinted or not, from color footage."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from av import VideoFrame

from retint.color.monochrome import is_monochrome
from retint.errors import InputError
from retint.media.video_read import Film
from retint.video.bars import Bars
from retint.video.view import View

# A frame whose luma varies less than this is a leader or a fade, and proves nothing.
BLANK_DEVIATION = 6.0
# Color footage has drab moments, so this share of color frames makes a shot a color one.
COLOR_SHARE = 1 / 3
GLANCES, GLANCE_AFTER_SECONDS = 8, 60


class Footage(IntEnum):
    BLANK = 0
    MONOCHROME = 1
    COLOR = 2


def footage_of(frame: VideoFrame, view: View) -> Footage:
    signal = view.film.signal
    luma, *colors = (plane[::4, ::4] for plane in view.planes(frame))
    is_neutral = all(np.ptp(plane) <= 2 * signal.tint_step for plane in colors)
    if not is_neutral and not is_monochrome(view.film.picture(frame)):
        return Footage.COLOR
    blank = luma.std() < BLANK_DEVIATION * signal.luma_step
    return Footage.BLANK if blank else Footage.MONOCHROME


def is_color(samples: Sequence[Footage]) -> bool:
    color = samples.count(Footage.COLOR)
    return color > COLOR_SHARE * (color + samples.count(Footage.MONOCHROME))


def is_plainly_color(film: Film, start: float, end: float) -> bool:
    """A glance at a few frames, which spares a long color film the survey."""
    end, view = min(end, film.duration or 0), View(film, Bars())
    if end - start < GLANCE_AFTER_SECONDS:
        return False
    times = np.linspace(start, end, GLANCES + 2)[1:-1].tolist()
    try:
        return all(footage_of(film.frame_at(time), view) is Footage.COLOR for time in times)
    except InputError:
        return False  # The survey finds where the fault is.
