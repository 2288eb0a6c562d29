"""Runs timed topics, and turns their rows into the tables of docs/speed.md."""

import compileall
import multiprocessing
import re
import tempfile
import time
import traceback
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

import retint
from benchmarks.measure import table
from benchmarks.timings import Row

PAGE = Path(__file__).parents[2] / "docs" / "speed.md"
HEADER = "Work", "Through", "Size", "Seconds", "Peak MB", "Note", "Beside", "Its seconds", "Ratio"
_OWN_CELLS = HEADER.index("Beside")


def time_topics(topics: Sequence[str], *, write: bool) -> list[str]:
    """Returns the topics that failed, whose tables stay as they were."""
    # As in an installed package, whose commands do not start by compiling Python.
    compileall.compile_dir(Path(retint.__file__).parent, quiet=1)
    failed = []
    for topic in topics:
        print(f"\n## {topic}", flush=True)
        started = time.perf_counter()
        # A new process, so that no topic gains or suffers from what another has loaded.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            try:
                text = process.submit(_measure, topic).result()
            except Exception:
                traceback.print_exc()
                failed.append(topic)
                continue
        print(f"\nThis took {time.perf_counter() - started:.0f} s.")
        if write:
            PAGE.write_text(with_table(PAGE.read_text("utf-8"), topic, text), "utf-8")
    return failed


def with_table(page: str, topic: str, text: str) -> str:
    """The page with `text` in place of the table below the topic's marker."""
    marker = f"<!-- {topic} -->\n"
    start = page.index(marker) + len(marker)
    return page[:start] + f"\n{text}\n" + re.sub(r"\A\n(\|.*\n)+", "", page[start:])


def cells(rows: Iterable[Row]) -> Iterator[list[str]]:
    """A row that only brings a second peer leaves the rest blank."""
    before = None
    for row in rows:
        peak = f"{row.megabytes:,.0f}" if row.megabytes else ""
        own = [row.work, row.way, row.size, _figure(row.seconds), peak, row.note]
        peer = [row.peer, "", ""]
        if row.peer_seconds:
            peer[1:] = _figure(row.peer_seconds), _figure(row.peer_seconds / row.seconds)
        yield [*(own if own != before else [""] * _OWN_CELLS), *peer]
        before = own


def _measure(topic: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        return table(HEADER, cells(import_module(f"{__package__}.{topic}").rows(Path(folder))))


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"
