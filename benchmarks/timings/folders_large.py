"""How soon a large archive starts and is skipped, and what a cluster costs."""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from distributed import LocalCluster

from benchmarks.measure import RETINT, gray_scan, saved
from benchmarks.timings import COMMAND, Row
from benchmarks.timings.folders import command_row, linked, write_mix
from retint.batch.ledger import SETTLED_SECONDS
from retint.batch.outcome import Outcome, Status
from retint.batch.plan import plan
from retint.batch.run import Batch
from retint.jobs.runner import Runner
from retint.parallel import cores
from retint.photo.settings import Settings

ARCHIVE, CLUSTERED, DISPATCHED = 100_000, 100, 1000


def rows(folder: Path) -> Iterator[Row]:
    os.environ["RETINT_CACHE"] = str(folder)
    (tiny := folder / "tiny").mkdir()
    # Several, because a file takes only so many links.
    files = [saved(tiny / f"{number}.jpg", gray_scan(0.01)) for number in range(10)]
    command_row("", 1, tiny, "-o", folder / "few")
    results = sorted((folder / "few").iterdir())
    yield from _archive(folder, files, results)
    yield from _cluster(folder, files, results)


def _archive(folder: Path, files: list[Path], results: list[Path]) -> Iterator[Row]:
    sources = linked(files, folder / "archive", ARCHIVE)
    # Coloring them would take most of an hour, so links stand in for the results.
    done = linked(results, folder / "done", ARCHIVE)
    one, all_of_them = (_first_result(given, folder / "first") for given in (files[0], sources))
    row = Row("Until the first result", COMMAND, f"{ARCHIVE:,} files", all_of_them)
    yield row.beside("One file", one)
    time.sleep(SETTLED_SECONDS)
    for _ in Batch(Settings.parse("builtin"), runner=_Pretender()).run(plan([sources], done)):
        pass
    yield command_row("A rerun", ARCHIVE, sources, "-o", done)


def _first_result(given: Path, output: Path) -> float:
    started, command = time.perf_counter(), [*RETINT, "colorize", given, "-o", output]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert b" -> " in process.stdout.readline()
        seconds = time.perf_counter() - started
        process.terminate()
    return seconds


class _Pretender(Runner):
    """Reports each job as colored, so that the batch records it as a real run would."""

    def map(self, work: object, items: object, **options: object) -> object:
        def colored(job: object) -> list[Outcome]:
            return [Outcome(str(job.source), Status.COLORED, (job.target,))]

        return super().map(colored, items, **options | {"at_once": 1})


def _cluster(folder: Path, files: list[Path], results: list[Path]) -> Iterator[Row]:
    photos = linked(write_mix(folder / "mix"), folder / "photos", CLUSTERED)
    pages = "127.0.0.1:0"
    with LocalCluster(
        n_workers=cores(),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=pages,
        worker_dashboard_address=pages,
    ) as cluster:
        remote = "--scheduler", cluster.scheduler_address
        command_row("", 1, folder / "mix", "-o", folder / "warm", *remote)
        work = f"Mixed photographs on {cores()} workers"
        yield command_row(work, CLUSTERED, photos, "-o", folder / "there", *remote)
        sources = linked(files, folder / "small", DISPATCHED)
        done = linked(results, folder / "small-done", DISPATCHED)
        work = "Jobs that workers find finished"
        yield command_row(work, DISPATCHED, sources, "-o", done, *remote)
