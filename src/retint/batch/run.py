"""Runs a batch: each file succeeds, is skipped or fails on its own."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from retint.batch.ledger import Ledger, ledger_path
from retint.batch.outcome import Outcome
from retint.batch.outputs import Outputs
from retint.batch.plan import Job
from retint.batch.stills import Stills
from retint.photo.settings import Settings

if TYPE_CHECKING:
    from retint.video.settings import FilmSettings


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
    film: "FilmSettings | None" = None

    def run(
        self, jobs: Sequence[Job], progress: Callable[[str, float, float], None] = lambda *_: None
    ) -> Generator[list[Outcome]]:
        """Yield each job's outcomes in order: none for an earlier result that a scan found.

        `progress` hears how far each film is.
        """
        outputs = Outputs(jobs, self.guides, force=self.force)
        with closing(Ledger(ledger_path() if len(jobs) > 1 else None)) as ledger:
            shared = outputs, ledger, self.recolor, self.compare
            for are_films, group in groupby(jobs, lambda job: job.is_film):
                if are_films:
                    from retint.batch.films import Films

                    assert self.film
                    yield from map(Films(self.film, *shared, progress).outcomes, group)
                else:
                    assert self.settings
                    yield from Stills(self.settings, *shared, self.uncertainty).run(list(group))
