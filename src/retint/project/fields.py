"""Reads typed values out of JSON, and names the place of any that is wrong."""

import math
from collections.abc import Callable, Collection
from typing import Any

from retint.errors import InputError, UsageError
from retint.guidance.colors import RGB, parse_color

type Reader[Value] = Callable[[Any, str], Value]


def record[Value](
    make: Callable[..., Value], *required: str, **readers: Reader[Any]
) -> Reader[Value]:
    """An unknown field is an error, since it may be guidance that would otherwise be ignored."""

    def read(given: Any, place: str) -> Value:
        _expect(isinstance(given, dict), place, "an object")
        if unknown := sorted(given.keys() - readers.keys()):
            raise InputError(f"{place} has an unknown field, {unknown[0]!r}")
        present = {name: value for name, value in given.items() if value is not None}
        if missing := [name for name in required if name not in present]:
            raise InputError(f"{place} lacks {missing[0]!r}")
        return make(**{name: readers[name](v, f"{place}.{name}") for name, v in present.items()})

    return read


def listed[Value](reader: Reader[Value], most: int) -> Reader[tuple[Value, ...]]:
    def read(given: Any, place: str) -> tuple[Value, ...]:
        _expect(isinstance(given, list) and len(given) <= most, place, f"a list of up to {most}")
        return tuple(reader(value, f"{place}[{index}]") for index, value in enumerate(given))

    return read


def number(low: float, high: float) -> Reader[float]:
    def read(given: Any, place: str) -> float:
        if type(given) not in (int, float) or not low <= given <= high:
            raise InputError(f"{place} must be a number from {low:g} to {high:g}")
        return float(given)

    return read


def whole(high: int) -> Reader[int]:
    def read(given: Any, place: str) -> int:
        value = number(0, high)(given, place)
        _expect(value == math.floor(value), place, "a whole number")
        return int(value)

    return read


def one_of(choices: Collection[str]) -> Reader[str]:
    def read(given: Any, place: str) -> str:
        _expect(text(given, place) in choices, place, f"one of {', '.join(choices)}")
        return str(given)

    return read


def text(given: Any, place: str) -> str:
    _expect(isinstance(given, str) and len(given) <= 1000, place, "text of up to 1000 characters")
    return str(given).encode(errors="replace").decode()


def flag(given: Any, place: str) -> bool:
    _expect(isinstance(given, bool), place, "true or false")
    return bool(given)


def color(given: Any, place: str) -> RGB:
    try:
        return parse_color(text(given, place))
    except UsageError as error:
        raise InputError(f"{place}: {error}") from error


def _expect(holds: bool, place: str, what: str) -> None:
    if not holds:
        raise InputError(f"{place} must be {what}")
