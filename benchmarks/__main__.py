"""Runs the named timings or quality suites, and prints their tables in Markdown."""

import argparse
import pkgutil
import sys
from importlib import import_module

from benchmarks import suites
from benchmarks.timings import OCCASIONAL, USUAL
from benchmarks.timings.page import PAGE, time_topics

SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        epilog=f"Timed topics: {', '.join(USUAL)}; and only if named, {', '.join(OCCASIONAL)}. "
        f"Quality suites: {', '.join(SUITES)}.",
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="`speed` (the default) and any topics, or suites"
    )
    parser.add_argument("--write", action="store_true", help=f"put the timings in {PAGE.name}")
    arguments = parser.parse_args()
    names = arguments.names or ["speed"]
    timed = names[0] == "speed"
    known = ["speed", *USUAL, *OCCASIONAL] if timed else SUITES
    if unknown := set(names) - set(known):
        parser.error(f"no {unknown.pop()!r}; choose from {', '.join(known)}")
    if timed:
        failed = time_topics(names[1:] or USUAL, write=arguments.write)
        sys.exit(f"not measured: {', '.join(failed)}" if failed else 0)
    for name in names:
        print(f"\n## {name}", flush=True)
        import_module(f"{suites.__name__}.{name}").run()


if __name__ == "__main__":
    main()
