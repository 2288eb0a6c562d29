"""Colors the pictures of a batch, several at a time."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from retint.batch.ledger import Ledger
from retint.batch.outcome import Outcome, Status, stopped_by
from retint.batch.outputs import Outputs
from retint.batch.plan import Job
from retint.batch.room import Room
from retint.errors import AlreadyColorError, InputError
from retint.media.files import file_digest
from retint.media.read import StillFile, recipe_of
from retint.media.xmp import recorded_recipe
from retint.methods.builtin.method import Builtin
from retint.parallel import ordered_map, workers
from retint.photo.files import colorize_page, page_targets
from retint.photo.settings import Settings

# About half a gigabyte of 8-bit pictures.
PIXELS_AT_ONCE = 100_000_000
MOST_WORKERS, JOBS_AHEAD = 8, 64


@dataclass(frozen=True)
class Stills:
    settings: Settings
    outputs: Outputs
    ledger: Ledger
    recolor: bool
    compare: bool
    uncertainty: Path | None

    def run(self, jobs: Sequence[Job]) -> Generator[list[Outcome]]:
        """Yield each job's outcomes in order. Closing it finishes only the pages under way."""
        if len(jobs) == 1:
            yield self._outcomes(Room(1), jobs[0])
            return
        room = Room(PIXELS_AT_ONCE)
        # Other methods may need a gigabyte a picture.
        threads = workers(MOST_WORKERS if isinstance(self.settings.method, Builtin) else 2)
        results = ordered_map(partial(self._outcomes, room), jobs, threads, JOBS_AHEAD, room.close)
        with closing(results):
            yield from results

    def _outcomes(self, room: Room, job: Job) -> list[Outcome]:
        outcomes: list[Outcome] = []
        try:
            with self.ledger.facts(job.source) as facts:
                outcomes.extend(self._pages(room, job, facts))
        except (InputError, OSError, MemoryError) as error:
            outcomes.append(stopped_by(error, str(job.source), job))
        return outcomes

    def _pages(self, room: Room, job: Job, facts: dict[str, Any]) -> Iterator[Outcome]:
        file = cache(lambda: room.run(partial(StillFile, job.source)))
        if "pages" not in facts:
            facts.update(pages=file().pages, recipe=recorded_recipe(file().metadata.xmp))
        if job.scanned and facts["recipe"] is not None:
            return
        digest = facts["digest"] = facts.get("digest") or file_digest(job.source)
        for page in range(facts["pages"]):
            subject = f"{job.source}, page {page + 1}" if facts["pages"] > 1 else str(job.source)
            provenance = self.settings.provenance(f"{digest} {page}")
            targets = page_targets(
                job.target,
                page,
                self.settings.variants,
                compare=self.compare,
                uncertainty=self.uncertainty,
            )
            try:
                recorded = partial(self._recipe_of, room)
                if self.outputs.are_current(job, targets, provenance.recipe, recorded):
                    yield Outcome(subject, Status.CURRENT)
                    continue
                if facts.get(f"color {page}") and not self.recolor:
                    raise AlreadyColorError
                work = partial(
                    colorize_page, file(), targets, self.settings, provenance, recolor=self.recolor
                )
                room.run(work, _pixels(file()))
                yield Outcome(subject, Status.COLORED, tuple(targets))
            except InputError as error:
                if isinstance(error, AlreadyColorError):
                    facts[f"color {page}"] = True
                yield stopped_by(error, subject, job)

    def _recipe_of(self, room: Room, path: Path) -> str | None:
        with self.ledger.facts(path) as facts:
            if "recipe" not in facts:
                facts["recipe"] = room.run(partial(recipe_of, path))
            recipe: str | None = facts["recipe"]
        return recipe


def _pixels(file: StillFile) -> int:
    """The room that a page takes, in 8-bit pixels."""
    return file.width * file.height * (1 + (file.metadata.bits > 8))
