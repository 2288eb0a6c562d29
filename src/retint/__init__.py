"""Retint colors black-and-white photos, film and drawings."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# ONNX Runtime's builds report usage to Microsoft unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"

if TYPE_CHECKING:
    from retint.errors import RetintError as RetintError
    from retint.lineart.api import Drawing as Drawing
    from retint.lineart.api import flat as flat
    from retint.photo.api import Session as Session
    from retint.photo.api import colorize as colorize
    from retint.video.api import colorize_video as colorize_video

# Imported on first use, so that the command starts without NumPy.
_HOMES = {
    "Drawing": "retint.lineart.api",
    "RetintError": "retint.errors",
    "Session": "retint.photo.api",
    "colorize": "retint.photo.api",
    "colorize_video": "retint.video.api",
    "flat": "retint.lineart.api",
}
__all__ = ["Drawing", "RetintError", "Session", "colorize", "colorize_video", "flat"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'retint' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
