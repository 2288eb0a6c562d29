"""Runs a batch, and says what became of each file."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

import typer

from retint.batch.outcome import Outcome, Status
from retint.batch.plan import Job
from retint.batch.run import Batch
from retint.cli.console import complain, progress, say

if TYPE_CHECKING:
    from retint.cli.projects import Replay

INTERRUPTED = 130


def run_batch(batch: "Batch | Replay", jobs: Sequence[Job]) -> None:
    started = time.monotonic()
    counts: Counter[Status] = Counter()
    try:
        with progress() as show, closing(batch.run(jobs, show)) as results:
            for done, outcomes in enumerate(results, 1):
                for outcome in outcomes:
                    counts[outcome.status] += 1
                    _tell(outcome)
                show("Coloring", done, len(jobs))
    except KeyboardInterrupt:
        complain("stopped; the same command goes on from here")
        raise typer.Exit(INTERRUPTED) from None
    shown = [status for status in Status if counts[status] or status is Status.COLORED]
    summary = ", ".join(f"{counts[status]} {status}" for status in shown)
    say(f"{summary} ({time.monotonic() - started:.1f} s)")
    if counts[Status.FAILED]:
        raise typer.Exit(1)


def _tell(outcome: Outcome) -> None:
    if outcome.status is Status.FAILED:
        complain(f"error: {outcome.subject}: {outcome.cause}")
    elif outcome.status is Status.SKIPPED:
        say(f"skipped {outcome.subject}: {outcome.cause}")
    elif outcome.written:
        say(f"{outcome.subject} -> {', '.join(map(str, outcome.written))}")
    for note in outcome.notes:
        say(f"note: {outcome.subject}: {note}")
