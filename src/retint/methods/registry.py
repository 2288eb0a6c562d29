"""Finds methods: by name among the installed entry points, or by the path of a model."""

import os
from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, NamedTuple

from retint.color.lab import Floats
from retint.errors import UsageError
from retint.methods.contract import Method
from retint.methods.function import Function

GROUP = "retint.methods"
DEFAULT = "builtin"

type MethodLike = str | os.PathLike[str] | Method | Callable[[Floats], Any]


class Origin(NamedTuple):
    """The arguments with which `find_method` finds a method again, in another process."""

    method: str | Path
    weights: Path | None = None


@cache
def _entries() -> dict[str, EntryPoint]:
    # Retint's own come last, so that no plugin silently takes one of their names.
    entries = sorted(entry_points(group=GROUP), key=lambda e: e.module.startswith("retint."))
    return {entry.name: entry for entry in entries}


def method_names() -> list[str]:
    return sorted(_entries(), key=lambda name: (name != DEFAULT, name))


def find_method(method: MethodLike, weights: str | os.PathLike[str] | None = None) -> Method:
    """Resolve a name, a training run's folder, an ONNX file or a callable."""
    if weights is not None:
        plain = find_method(method)
        loaded, origin = plain.with_weights(Path(weights)), origin_of(plain)
        return _from(Origin(origin.method, Path(weights).absolute()), loaded) if origin else loaded
    if isinstance(method, Method) or callable(method):
        return _as_method(method)
    if isinstance(method, str) and method in _entries():
        return _from(Origin(method), _load_entry(_entries()[method]))
    path = Path(method)
    if not (method and os.path.exists(path)):
        raise UsageError(f"no method or model {str(method)!r}; `retint methods` lists the names")
    from retint.methods.stored import open_model

    return _from(Origin(path.absolute()), open_model(path))


def origin_of(method: Method) -> Origin | None:
    """None for a method that was made in Python, and has no name to be found by."""
    find_method(DEFAULT)  # Retint's own may have been imported instead.
    return vars(method).get("_origin")


def _from(origin: Origin, method: Method) -> Method:
    vars(method)["_origin"] = origin
    return method


def _load_entry(entry: EntryPoint) -> Method:
    try:
        method = entry.load()
    except Exception as error:  # A plugin's import may fail in any way, and must not stop others.
        raise UsageError(f"the {entry.name} method cannot be loaded: {error}") from error
    return _as_method(method, entry.name)


def _as_method(given: object, name: str | None = None) -> Method:
    if isinstance(given, Method):
        return given
    if isinstance(given, type) or not callable(given):
        raise UsageError(f"{name or given} is neither an instance of Method nor a function")
    return Function(given, name)
