"""A user's choices for film, parsed and checked once for any number of films."""

import hashlib
import math
import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from retint.color.lab import Floats, rgb_to_lab
from retint.color.monochrome import is_monochrome
from retint.color.pixels import Pixels, as_rgb, reduce
from retint.errors import InputError, UsageError
from retint.guidance.colors import Hint, parse_hint
from retint.guidance.timed import split_time
from retint.media.memory import load
from retint.media.video_formats import Codec, find_codec
from retint.media.video_time import parse_time
from retint.media.xmp import Provenance
from retint.methods.registry import MethodLike
from retint.photo.settings import Settings, UntimedSteering, several

REFERENCE_PIXELS = 260_000


class FilmSteering(UntimedSteering, total=False):
    """The keywords of `colorize_video` that shape a result. Each may be left out, or be None."""

    strokes: Any
    hints: Any
    reference: Any
    start: float | str | None
    end: float | str | None
    per_frame: bool | None
    codec: str | None


@dataclass(frozen=True, eq=False)
class Marking:
    """One hint or one layer of strokes. Without a time, it is on the first frame."""

    time: float | None
    hint: Hint | None = None
    strokes: Pixels | None = None


@dataclass(frozen=True, eq=False)
class Reference:
    """With a time, it is that frame colored by hand. Without, it may yet turn out to be one."""

    time: float | None
    pixels: Pixels

    @property
    def lab(self) -> Floats:
        return rgb_to_lab(self.pixels)


@dataclass(frozen=True, eq=False)
class FilmSettings:
    """`photo` holds the method, and the guidance that has no time."""

    photo: Settings
    markings: tuple[Marking, ...] = ()
    references: tuple[Reference, ...] = ()
    start: float = 0.0
    end: float = math.inf
    per_frame: bool = False
    codec: Codec | None = None

    @classmethod
    def parse(cls, method: MethodLike, **steering: Unpack[FilmSteering]) -> FilmSettings:
        rest: dict[str, Any] = dict(steering)
        start, end, per_frame, codec = (
            rest.pop(name, None) for name in ("start", "end", "per_frame", "codec")
        )
        hints = [Marking(t, hint=parse_hint(hint)) for t, hint in _timed(rest.pop("hints", None))]
        layers = [Marking(t, strokes=load(s).pixels) for t, s in _timed(rest.pop("strokes", None))]
        given = _timed(rest.pop("reference", None))
        references = tuple(_reference(time, picture) for time, picture in given)
        # A frame of a drab scene can be true color, and yet no fit reference for a photograph.
        vivid = (
            p for (_, p), r in zip(given, references, strict=True) if not is_monochrome(r.pixels)
        )
        photo = Settings.parse(
            method,
            hints=[marking.hint for marking in hints if marking.hint],
            strokes=layers[0].strokes if layers else None,
            reference=next(vivid, None),
            **rest,
        )
        return cls(
            replace(photo, references=tuple(reference.lab for reference in references[:1])),
            (*layers, *hints),
            references,
            0.0 if start is None else parse_time(start),
            math.inf if end is None else parse_time(end),
            bool(per_frame),
            None if codec is None else find_codec(codec),
        )

    def __post_init__(self) -> None:
        if self.end <= self.start:
            raise UsageError("the end must come after the start")
        if self.per_frame and any(time is not None for time in self._times):
            raise UsageError("--per-frame guides every frame alike, so guidance takes no time")

    @property
    def is_excerpt(self) -> bool:
        return self.start > 0 or self.end < math.inf

    def provenance(self, source_digest: str, *, recolor: bool) -> Provenance:
        """Recoloring is part of a film's recipe, because without it color shots are kept."""
        return self.photo.provenance(f"{source_digest} {recolor} {self._digest}")

    @property
    def _times(self) -> list[float | None]:
        return [*(m.time for m in self.markings), *(r.time for r in self.references)]

    @cached_property
    def _digest(self) -> str:
        arrays = [m.strokes for m in self.markings if m.strokes is not None]
        arrays += [reference.pixels for reference in self.references]
        facts = self._times, self.start, self.end, self.per_frame, self.codec
        digest = hashlib.sha256(repr((facts, [array.shape for array in arrays])).encode())
        for array in arrays:
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


def _timed(given: Any) -> list[tuple[float | None, Any]]:
    """Each guide and its time, from one or a list of guides, `At`s and `"GUIDE@TIME"` texts."""
    guides = map(split_time, several(given))
    return [(None if time is None else parse_time(time), guide) for time, guide in guides]


def _reference(time: float | None, picture: Any) -> Reference:
    pixels = np.ascontiguousarray(as_rgb(reduce(load(picture).pixels, REFERENCE_PIXELS)))
    if np.quantile(np.abs(rgb_to_lab(pixels[::2, ::2])[..., 1:]), 0.999) < 2:
        which = os.fspath(picture) if isinstance(picture, str | os.PathLike) else "a reference"
        raise InputError(f"{which} is monochrome; it must be a color picture")
    return Reference(time, pixels)
