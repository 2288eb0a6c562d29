"""Runs a batch: each file succeeds, is skipped or fails on its own."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING

from retint.batch.ledger import Ledger, ledger_path
from retint.batch.leftovers import Leftovers
from retint.batch.outcome import Outcome, Status
from retint.batch.outputs import Outputs
from retint.batch.plan import Job, Plan
from retint.batch.room import Room
from retint.batch.stills import Stills
from retint.errors import RetintError
from retint.jobs.runner import CRASHED, MOST_THREADS, Runner
from retint.methods.builtin.method import Builtin
from retint.parallel import Progress, cores, silent
from retint.photo.settings import Settings

if TYPE_CHECKING:
    from retint.video.settings import FilmSettings

# About half a gigabyte of 8-bit pictures.
PIXELS_AT_ONCE = 100_000_000
# On a cluster, so that workers have shots to color while other films are surveyed and joined.
FILMS_AT_ONCE = 8
Finished = tuple[Job, list[Outcome]]


@dataclass(frozen=True)
class Batch:
    """`settings` are for pictures and `film` for films; each is needed if there are such jobs.

    `guides` are the files that the settings were read from, which must survive too.
    """

    settings: Settings | None
    recolor: bool = False
    force: bool = False
    compare: bool = False
    uncertainty: Path | None = None
    guides: Iterable[Path] = ()
    film: FilmSettings | None = None
    runner: Runner = field(default_factory=Runner)

    def run(self, jobs: Plan, progress: Progress = silent) -> Generator[list[Outcome]]:
        """Yield each job's outcomes, pictures first: none for an earlier result that a scan found.

        `progress` hears how far each film is.
        """
        leftovers, several = Leftovers(), len(jobs) > 1
        with closing(self._finished(jobs, progress)) as finished:
            for job, outcomes in finished:
                leftovers.add({job.target, *(path for each in outcomes for path in each.outputs)})
                yield outcomes
                if several and any(outcome.disk_is_full for outcome in outcomes):
                    raise RetintError("the disk is full; make room, and the same command goes on")
        leftovers.clear()

    def _finished(self, jobs: Plan, progress: Progress) -> Generator[Finished]:
        outputs = Outputs(jobs, [*self.guides, *jobs.named], force=self.force)
        if stills := jobs.stills:
            assert self.settings
            # Other methods may need a gigabyte a picture.
            at_once = MOST_THREADS if isinstance(self.settings.method, Builtin) else 2
            room = Room(PIXELS_AT_ONCE if len(stills) > 1 else 1, cores())
            work = Stills(
                self.settings, outputs, room, self.recolor, self.compare, self.uncertainty
            )
            recipe = f"{self.settings.digest} {self.settings.variants}"
            yield from self._run(self.runner, work, stills, at_once, recipe)
        if films := jobs.films:
            from retint.batch.films import Films

            assert self.film
            color = Films(self.film, outputs, self.runner, self.recolor, self.compare, progress)
            # On one machine, a film uses every core.
            at_once = FILMS_AT_ONCE if self.runner.remote else 1
            recipe = self.film.provenance("", recolor=self.recolor).recipe
            yield from self._run(Runner(), color, films, at_once, recipe)

    def _run(
        self,
        runner: Runner,
        work: Callable[[Job], list[Outcome]],
        jobs: Plan,
        at_once: int,
        recipe: str,
    ) -> Generator[Finished]:
        path = ledger_path() if len(jobs) > 1 else None
        ledger = Ledger(path, f"{recipe} {self.recolor} {self.compare}", redo=self.force)
        started, finished = tee(jobs)
        results = runner.map(
            work, started, at_once=min(at_once, len(jobs)), known=ledger.recall, crashed=_crashed
        )
        with closing(ledger), closing(results):
            for outcomes, job in zip(results, finished, strict=True):
                ledger.remember(job, outcomes)
                yield job, outcomes


def _crashed(job: Job) -> list[Outcome]:
    return [Outcome(str(job.source), Status.FAILED, cause=CRASHED)]
