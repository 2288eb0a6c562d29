"""Reads a prompt as wishes: a thing and its color."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from retint.errors import UsageError
from retint.guidance.colors import RGB, parse_color

# In words, as in "pale light sky blue".
LONGEST_COLOR = 4
LONGEST_PROMPT = 1000
_BETWEEN_WISHES = re.compile(r"[,;\n](?![^(]*\))|\.(?!\d)|\b(?:and|with)\b")
_SIDE = re.compile(r"\b(?:(?:on|at|to) the )?(left|right)(?:most)?\b")
_WORD = re.compile(r"\w+\([^)]*\)|[#\w']+")
_EVERY = {"all", "every", "each", "both"}
_LINKS = {"is", "are", "in"}
_FILLERS = {"a", "an", "the", "his", "her", "their", "its", "make", "colored"} | _LINKS
# The picture fixes the lightness, so these only say how strong the color is.
_STRENGTHS = {"pale": 0.5, "light": 0.7, "dark": 0.7, "deep": 1.0, "bright": 1.25, "vivid": 1.25}
# Everyday names that CSS lacks, with their strengths. Its own "brown" is a brick red.
_EVERYDAY = {
    "blond": ("burlywood", 1.0),
    "blonde": ("burlywood", 1.0),
    "brown": ("sienna", 0.55),
    "burgundy": ("#800020", 0.8),
    "cream": ("cornsilk", 1.0),
    "golden": ("goldenrod", 1.0),
}


@dataclass(frozen=True)
class Wish:
    """`thing` is as typed, perhaps plural. `side` is "left", "right" or empty."""

    thing: str
    color: RGB
    strength: float = 1.0
    every: bool = False
    side: str = ""


def parse_prompt(prompt: str) -> tuple[Wish, ...]:
    """Read phrases such as "a red car" or "the tie is navy". This needs no model."""
    if len(prompt) > LONGEST_PROMPT:
        raise UsageError(f"a prompt has at most {LONGEST_PROMPT} characters")
    if not (parts := phrases(prompt)):
        raise UsageError('the prompt names nothing; write it like "a red car, blue tie"')
    return tuple(map(_parse_phrase, parts))


def phrases(prompt: str) -> list[str]:
    """The prompt's parts, each of which is a prompt for one thing."""
    return [part.strip() for part in _BETWEEN_WISHES.split(prompt.lower()) if _WORD.search(part)]


def _parse_phrase(phrase: str) -> Wish:
    side = _SIDE.search(phrase)
    typed = _WORD.findall(_SIDE.sub("", phrase))
    words = [word for word in typed if word not in _FILLERS | _EVERY]
    if _shade(words):
        raise UsageError(f'{phrase!r} names no thing; give each one color, like "a red car"')
    for color, thing in _splits(typed, words):
        if thing and (shade := _shade(color)):
            return Wish(" ".join(thing), *shade, bool(_EVERY & {*typed}), side[1] if side else "")
    raise UsageError(
        f"{phrase!r} names no known color; use a CSS name such as red, navy or olive, "
        'or hex, like "a #a33 car"'
    )


def _splits(typed: list[str], words: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Ways to cut `words` into a color and a thing, the likeliest first."""
    for position, word in enumerate(typed):
        if word in _LINKS:
            count = sum(each in words for each in typed[:position])
            yield words[count:], words[:count]
    # The longest color wins, so that a "sky blue car" is a car.
    for length in range(LONGEST_COLOR, 0, -1):
        yield words[:length], words[length:]
        yield words[-length:], words[:-length]


def _shade(words: list[str]) -> tuple[RGB, float] | None:
    """The color and its strength, if the words are just that."""
    if len(words) > LONGEST_COLOR:
        return None
    name = "".join(words)
    # Without their #, words such as "bed" or "b 52" would be read as hex.
    if not re.fullmatch("[a-f]*" if len(words) == 1 else "[0-9a-f]*", name):
        with suppress(UsageError):
            color, strength = _EVERYDAY.get(name, (name, 1.0))
            return parse_color(color), strength
    if words and words[0] in _STRENGTHS and (shade := _shade(words[1:])):
        return shade[0], shade[1] * _STRENGTHS[words[0]]
    return None
