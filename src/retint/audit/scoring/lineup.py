"""Finds the methods of an audit, and gives each a name of its own."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from retint.audit.names import ALL, GRAY_BASELINE, TAN_BASELINE
from retint.audit.scores import GRAY_INPUT, ORIGINAL, SKIN_FOUND
from retint.errors import UsageError
from retint.methods.contract import Kind, Method
from retint.methods.registry import MethodLike, find_method

_TAKEN = ("", ALL, GRAY_BASELINE, TAN_BASELINE, ORIGINAL, GRAY_INPUT, SKIN_FOUND)


def find_methods(
    given: Sequence[MethodLike], weights: Mapping[str, str | os.PathLike[str]], results: list[str]
) -> dict[str, Method]:
    names = list(map(_name_of, given))
    for name in names + results:
        if name in _TAKEN or (names + results).count(name) > 1:
            raise UsageError(f"the name {name!r} is taken; each method needs its own")
    if unused := weights.keys() - set(names):
        raise UsageError(f"there are weights for {unused.pop()}, which is not among the methods")
    methods = {n: find_method(m, weights.get(n)) for n, m in zip(names, given, strict=True)}
    for name, method in methods.items():
        if needs := method.description.needs - {Kind.REFERENCE}:
            raise UsageError(
                f"{name} needs {min(needs)}; color with it yourself, and use --results"
            )
    return methods


def _name_of(method: MethodLike) -> str:
    """A stored model goes by its file's name, because all of them describe themselves alike."""
    if isinstance(method, str | os.PathLike):
        return Path(method).name or str(method)
    return find_method(method).description.name
