"""`retint methods`."""

from retint.cli.console import say
from retint.errors import UsageError


def methods() -> None:
    """List the methods, and the guidance that each takes."""
    from retint.methods.contract import Kind
    from retint.methods.registry import find_method, method_names

    names = method_names()
    width = max(map(len, names), default=0) + 2
    for name in names:
        try:
            about = find_method(name).description
        except UsageError as error:
            say(f"{name:{width}}{error}")
            continue
        say(f"{name:{width}}{about.summary}")
        for verb, kinds in (("needs", about.needs), ("takes", about.takes - about.needs)):
            if kinds:
                say(f"{'':{width}}  {verb}: {', '.join(kind for kind in Kind if kind in kinds)}")
