"""Retint colors black-and-white photos, film and drawings."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# ONNX Runtime's builds report usage to Microsoft unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"

if TYPE_CHECKING:
    from retint.errors import RetintError as RetintError
    from retint.photo.api import Session as Session
    from retint.photo.api import colorize as colorize

# Imported on first use, so that the command starts without NumPy.
_HOMES = {
    "RetintError": "retint.errors",
    "Session": "retint.photo.api",
    "colorize": "retint.photo.api",
}
__all__ = ["RetintError", "Session", "colorize"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'retint' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
