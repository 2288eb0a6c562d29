"""Runs the named suites, or all of them, and prints their tables in Markdown."""

import pkgutil
import sys
from importlib import import_module

from benchmarks import suites

names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
if unknown := set(sys.argv[1:]) - set(names):
    sys.exit(f"no suite {unknown.pop()!r}; choose from {', '.join(names)}")
for name in sys.argv[1:] or names:
    print(f"\n## {name}", flush=True)
    import_module(f"{suites.__name__}.{name}").run()
