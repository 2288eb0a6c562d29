"""Finds methods: by name among the installed entry points, or by the path of a model."""

import os
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TypeAlias

from retint.errors import UsageError
from retint.methods.contract import Method

GROUP = "retint.methods"
DEFAULT = "builtin"

MethodLike: TypeAlias = str | os.PathLike[str] | Method


@cache
def _entries() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=GROUP)}


def method_names() -> list[str]:
    return sorted(_entries(), key=lambda name: (name != DEFAULT, name))


def find_method(method: MethodLike, weights: str | os.PathLike[str] | None = None) -> Method:
    """Resolve a name, a training run's folder or an ONNX file."""
    if weights is not None:
        return find_method(method).with_weights(Path(weights))
    if isinstance(method, Method):
        return method
    if isinstance(method, str) and method in _entries():
        return _load_entry(_entries()[method])
    path = Path(method)
    if not path.exists():
        raise UsageError(f"no method or model {str(method)!r}; `retint methods` lists the names")
    from retint.methods.stored import open_model

    return open_model(path)


def _load_entry(entry: EntryPoint) -> Method:
    try:
        method = entry.load()
    except (ImportError, AttributeError) as error:
        raise UsageError(f"the {entry.name} method cannot be loaded: {error}") from error
    if not isinstance(method, Method):
        raise UsageError(f"the {entry.name} entry point is not an instance of Method")
    return method
