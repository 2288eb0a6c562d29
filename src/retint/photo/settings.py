"""A user's choices, parsed and checked once for any number of pictures."""

import hashlib
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, TypedDict, Unpack

import numpy as np

from retint import __version__
from retint.color.lab import Floats, rgb_to_lab
from retint.color.monochrome import is_monochrome
from retint.color.pixels import Pixels, as_rgb, reduce
from retint.errors import InputError, UsageError
from retint.guidance.colors import RGB, Color, Hint, HintLike, parse_hint, parse_palette
from retint.guidance.marks import Marks
from retint.guidance.strokes import find_strokes
from retint.guidance.swatches import Box, PixelBox, parse_swatch
from retint.guidance.timed import At
from retint.media.files import digest_of
from retint.media.memory import Picture, load
from retint.media.xmp import Provenance
from retint.methods.contract import Guidance, Kind, Method
from retint.methods.registry import MethodLike, find_method

REFERENCE_PIXELS = 500_000
MOST_SATURATION = 4


class UntimedSteering(TypedDict, total=False):
    """The keywords that mean the same for pictures and films."""

    overall: bool | None
    swatches: Sequence[str] | None
    palette: str | Sequence[Color] | None
    prompt: str | None
    detector: str | None
    seed: int | None
    saturation: float | None


class Steering(UntimedSteering, total=False):
    """The keywords that steer a result. Each may be left out, or be None."""

    strokes: Picture | None
    hints: str | Sequence[HintLike] | None
    reference: Picture | Sequence[Picture] | None
    variants: int | None


@dataclass(frozen=True, eq=False)
class Settings:
    method: Method
    strokes: Pixels | None = None
    hints: tuple[Hint, ...] = ()
    references: tuple[Floats, ...] = ()
    overall: bool = False
    swatches: tuple[tuple[Box, PixelBox], ...] = ()
    palette: tuple[RGB, ...] = ()
    prompt: str = ""
    detector: str | None = None
    variants: int = 1
    seed: int = 0
    saturation: float = 1.0

    @classmethod
    def parse(cls, method: MethodLike, **steering: Unpack[Steering]) -> Settings:
        if unknown := sorted(steering.keys() - Steering.__optional_keys__):
            raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
        strokes, palette = steering.get("strokes"), steering.get("palette")
        variants, saturation = steering.get("variants"), steering.get("saturation")
        swatches = [parse_swatch(swatch) for swatch in several(steering.get("swatches"))]
        pictures = (load(picture).pixels for picture in several(steering.get("reference")))
        references = [(reduce(pixels, REFERENCE_PIXELS), pixels.shape) for pixels in pictures]
        if not references and (swatches or steering.get("overall")):
            raise UsageError(f"{'swatches need' if swatches else '--overall needs'} a reference")
        return cls(
            find_method(method),
            strokes=None if strokes is None else load(strokes).pixels,
            hints=tuple(map(parse_hint, several(steering.get("hints")))),
            references=_in_color([pixels for pixels, _ in references]),
            overall=bool(steering.get("overall")),
            swatches=tuple(
                (source.shares(references[0][1], "the reference"), target)
                for source, target in swatches
            ),
            palette=() if palette is None else parse_palette(palette),
            prompt=(steering.get("prompt") or "").strip(),
            detector=_located(steering.get("detector")),
            variants=1 if variants is None else variants,
            seed=steering.get("seed") or 0,
            saturation=1.0 if saturation is None else float(saturation),
        )

    def __post_init__(self) -> None:
        if not (math.isfinite(self.saturation) and 0 <= self.saturation <= MOST_SATURATION):
            raise UsageError(f"saturation runs from 0 to {MOST_SATURATION}, not {self.saturation}")
        if self.variants < 1 or self.seed < 0:
            raise UsageError("variants must be 1 or more, and the seed 0 or more")
        if self.detector and not self.prompt:
            raise UsageError("a detector finds what a prompt names, so it needs a prompt")
        given = {
            Kind.MARKS: self.strokes is not None or self.hints,
            Kind.REFERENCE: self.references,
            Kind.REFERENCE_COLORS: self.overall,
            Kind.SWATCHES: self.swatches,
            Kind.PALETTE: self.palette,
            Kind.PROMPT: self.prompt,
            Kind.VARIANTS: self.variants > 1,
        }
        self.method.description.check({kind for kind, present in given.items() if present})
        if self.prompt:
            from retint.methods.words.marks import check_prompt

            check_prompt(self.prompt, self.detector)

    def guidance(self, picture: Pixels) -> Guidance:
        """The guidance for one picture's first variant."""
        marks = Marks.from_hints(self.hints, picture.shape).lit_by(picture, singly=True)
        if self.strokes is not None:
            marks = find_strokes(self.strokes, picture).lit_by(picture) + marks
        return Guidance(
            marks,
            self.references,
            overall=self.overall,
            swatches=tuple(
                (source, target.shares(picture.shape, "the picture"))
                for source, target in self.swatches
            ),
            palette=self.palette,
            prompt=self.prompt,
            detector=self.detector,
            seed=self.seed,
        )

    def provenance(self, source_digest: str = "") -> Provenance:
        """What to record in the result for the input with that hash."""
        recipe = digest_of(source_digest, self.digest)
        return Provenance(self.method.description.name, self.method.description.trained, recipe)

    @cached_property
    def digest(self) -> str:
        """A hash of everything here that shapes a result. The count of variants does not."""
        values = [getattr(self, f.name) for f in fields(self) if f.name != "variants"]
        return digest_of(__version__, *map(_summary, values))


def _summary(value: object) -> object:
    if isinstance(value, Method):
        return value.fingerprint()
    if isinstance(value, np.ndarray):
        return value.shape, hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
    return [_summary(item) for item in value] if isinstance(value, tuple) else value


def several(given: Any) -> Sequence[Any]:
    """A keyword's values, where one may stand for a list of one."""
    if given is None:
        return ()
    return [given] if isinstance(given, str | At) or not isinstance(given, Sequence) else given


def _located(detector: str | None) -> str | None:
    """A folder's path must hold on a cluster's workers too; a hub's name stays as it is."""
    return os.path.abspath(detector) if detector and os.path.isdir(detector) else detector


def _in_color(references: Sequence[Pixels]) -> tuple[Floats, ...]:
    for number, picture in enumerate(references, 1):
        if is_monochrome(picture):
            which = f"reference {number}" if len(references) > 1 else "the reference"
            raise InputError(f"{which} is monochrome; it must be a color picture")
    return tuple(rgb_to_lab(as_rgb(picture)) for picture in references)
