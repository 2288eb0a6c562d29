"""The job for one picture file."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from retint.batch.outcome import Outcome, Status, stopped_by
from retint.batch.outputs import Outputs
from retint.batch.plan import Job
from retint.batch.room import Room
from retint.errors import InputError
from retint.media.files import file_digest
from retint.media.read import StillFile, recipe_of
from retint.media.xmp import recorded_recipe
from retint.photo.files import colorize_page, page_targets
from retint.photo.settings import Settings


@dataclass(frozen=True)
class Stills:
    settings: Settings
    outputs: Outputs
    room: Room
    recolor: bool
    compare: bool
    uncertainty: Path | None

    def __call__(self, job: Job) -> list[Outcome]:
        outcomes: list[Outcome] = []
        try:
            outcomes.extend(self._pages(job))
        except (InputError, OSError, MemoryError) as error:
            outcomes.append(stopped_by(error, str(job.source), job))
        return outcomes

    def _pages(self, job: Job) -> Iterator[Outcome]:
        file = self.room.run(partial(StillFile, job.source))
        if job.scanned and recorded_recipe(file.metadata.xmp) is not None:
            return
        digest, subject, settings = file_digest(job.source), str(job.source), self.settings
        for page in range(file.pages):
            number = page + 1 if file.pages > 1 else None
            provenance = settings.provenance(f"{digest} {page}")
            targets = page_targets(
                job.target,
                page,
                settings.variants,
                compare=self.compare,
                uncertainty=self.uncertainty,
            )
            work = partial(colorize_page, file, targets, settings, provenance, recolor=self.recolor)
            try:
                status = Status.CURRENT
                if not self.outputs.are_current(job, targets, provenance.recipe, recipe_of):
                    self.room.run(work, _pixels(file))
                    status = Status.COLORED
                yield Outcome(subject, status, tuple(targets), page=number)
            except InputError as error:
                yield stopped_by(error, subject, job, number)


def _pixels(file: StillFile) -> int:
    """The room that a page takes, in 8-bit pixels."""
    return file.width * file.height * (1 + (file.metadata.bits > 8))
