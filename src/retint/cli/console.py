"""Lines, progress and interruptions on the terminal."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from retint.parallel import Progress

LOG_SECONDS = 30


def say(line: str) -> None:
    # A log file on Windows is seldom UTF-8. Standard error escapes what it lacks by itself.
    encoding = sys.stdout.encoding or "utf-8"
    print(_printable(line).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def complain(line: str) -> None:
    print(_printable(line), file=sys.stderr, flush=True)


def _printable(line: str) -> str:
    """A file's name may hold line breaks, terminal codes or undecodable bytes."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


@contextmanager
def resumable() -> Iterator[None]:
    """Make a polite kill clean up as Ctrl-C does, and end both with the shell's usual status."""
    cause = signal.SIGINT

    def stop(*_: object) -> None:
        nonlocal cause
        cause = signal.SIGTERM
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    except KeyboardInterrupt:
        complain("stopped; the same command goes on from here")
        sys.exit(128 + cause)
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def progress() -> Iterator[Progress]:
    """Yield a function of (stage, done, total): a bar on a terminal, and rare lines in a log."""
    if not sys.stderr.isatty():
        yield _Log().show
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    console = Console(stderr=True, soft_wrap=True)
    with Bar(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=escape(_printable(stage)), completed=done, total=total
        )


class _Log:
    def __init__(self) -> None:
        self._last = time.monotonic()

    def show(self, stage: str, done: float, total: float) -> None:
        if time.monotonic() - self._last > LOG_SECONDS:
            self._last = time.monotonic()
            complain(f"{stage}: {done:.0f} of {total:.0f}")
