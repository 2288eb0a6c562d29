"""Measures how fairly colorizers treat skin. Needs the `audit` extra."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from retint.errors import needs_extra

if TYPE_CHECKING:
    from retint.audit.analysis import Audit as Audit
    from retint.audit.analyze_api import analyze as analyze
    from retint.audit.audit_api import audit as audit
    from retint.audit.audit_api import export_gray as export_gray

# Imported on first use, so that the statistics start without the networks' libraries.
_HOMES = {
    "Audit": "analysis",
    "analyze": "analyze_api",
    "audit": "audit_api",
    "export_gray": "audit_api",
}
__all__ = ["Audit", "analyze", "audit", "export_gray"]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        with needs_extra("audit"):
            return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
