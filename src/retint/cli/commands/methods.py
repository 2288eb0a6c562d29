"""`retint methods`."""

import textwrap

from retint.cli.console import say
from retint.errors import UsageError


def methods() -> None:
    """List the methods, and the guidance that each takes."""
    from retint.methods.contract import Kind
    from retint.methods.registry import find_method, method_names

    names = method_names()
    width = max(map(len, names), default=0) + 2
    footnotes: dict[str, str] = {}
    for name in names:
        try:
            about = find_method(name).description
        except UsageError as error:
            say(f"{name:{width}}{error}")
            continue
        mark = about.caveat and footnotes.setdefault(about.caveat, f"[{len(footnotes) + 1}]")
        say(f"{name:{width}}{about.summary} {mark}".rstrip())
        for verb, kinds in (("needs", about.needs), ("takes", about.takes - about.needs)):
            if kinds:
                say(f"{'':{width}}  {verb}: {', '.join(kind for kind in Kind if kind in kinds)}")
    for caveat, mark in footnotes.items():
        for line in ("", *textwrap.wrap(f"{mark} {caveat}", 79, subsequent_indent="    ")):
            say(line)
