"""Runs a batch, and says what became of each file."""

import time
from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing

import typer

from retint.batch.outcome import Outcome, Status
from retint.cli.console import complain, progress, say
from retint.errors import describe
from retint.media.files import Missed
from retint.parallel import Progress

TYPES_SHOWN = 8


def tell_missed(missed: Missed) -> None:
    for error in missed.folders:
        complain(f"error: {error.filename}: {describe(error)}")
    if total := missed.types.total():
        kinds = [suffix or "no suffix" for suffix, _ in missed.types.most_common()]
        shown = ", ".join(kinds[:TYPES_SHOWN]) + ", ..." * (len(kinds) > TYPES_SHOWN)
        say(f"note: left out {total} file{'s' * (total != 1)} of other types: {shown}")


def run_batch(
    run: Callable[[Progress], Generator[list[Outcome]]], jobs: int, missed: Missed | None = None
) -> None:
    started = time.monotonic()
    counts: Counter[Status] = Counter()
    with progress() as show, closing(run(show)) as results:
        for done, outcomes in enumerate(results, 1):
            for outcome in outcomes:
                counts[outcome.status] += 1
                _tell(outcome)
            show("Coloring", done, jobs)
    if missed:
        tell_missed(missed)
        counts[Status.FAILED] += len(missed.folders)
    shown = [status for status in Status if counts[status] or status is Status.COLORED]
    summary = ", ".join(f"{counts[status]} {status}" for status in shown)
    say(f"{summary} ({time.monotonic() - started:.1f} s)")
    if counts[Status.FAILED]:
        raise typer.Exit(1)


def _tell(outcome: Outcome) -> None:
    subject = outcome.subject + (f", page {outcome.page}" if outcome.page else "")
    if outcome.status is Status.FAILED:
        complain(f"error: {subject}: {outcome.cause}")
    elif outcome.status is Status.SKIPPED:
        say(f"skipped {subject}: {outcome.cause}")
    elif outcome.status is Status.COLORED:
        say(f"{subject} -> {', '.join(map(str, outcome.outputs))}")
    for note in outcome.notes:
        say(f"note: {subject}: {note}")
