"""Runs a batch: each file succeeds, is skipped or fails on its own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from retint.batch.outputs import Outputs
from retint.batch.plan import Job
from retint.errors import AlreadyColorError, InputError, describe
from retint.media.read import StillFile
from retint.media.xmp import recorded_recipe
from retint.photo.files import colorize_page, file_digest, page_targets, recipe_of
from retint.photo.settings import Settings


class Status(StrEnum):
    COLORED = "colored"
    CURRENT = "up to date"
    SKIPPED = "already in color"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    """What became of a file, or of one of its pages."""

    subject: str
    status: Status
    written: tuple[Path, ...] = ()
    cause: str = ""


@dataclass(frozen=True)
class Batch:
    """`guides` are the files that the settings were read from, which must survive too."""

    settings: Settings
    recolor: bool = False
    force: bool = False
    compare: bool = False
    uncertainty: Path | None = None
    guides: Iterable[Path] = ()

    def run(self, jobs: Sequence[Job]) -> Iterator[list[Outcome]]:
        """Yield each job's outcomes: none for an earlier result that a scan found."""
        outputs = Outputs(jobs, self.guides, force=self.force)
        for job in jobs:
            outcomes: list[Outcome] = []
            try:
                outcomes.extend(self._still(job, outputs))
            except (InputError, OSError, MemoryError) as error:
                outcomes.append(_failure(str(job.source), job, error))
            yield outcomes

    def _still(self, job: Job, outputs: Outputs) -> Iterator[Outcome]:
        file = StillFile(job.source)
        if job.scanned and recorded_recipe(file.metadata.xmp) is not None:
            return
        digest = file_digest(job.source)
        for page in range(file.pages):
            subject = f"{job.source}, page {page + 1}" if file.pages > 1 else str(job.source)
            provenance = self.settings.provenance(f"{digest} {page}")
            targets = page_targets(
                job.target,
                page,
                self.settings.variants,
                compare=self.compare,
                uncertainty=self.uncertainty,
            )
            try:
                current = [
                    outputs.is_current(job, t, provenance.recipe, recipe_of) for t in targets
                ]
                if all(current):
                    yield Outcome(subject, Status.CURRENT)
                    continue
                colorize_page(file, targets, self.settings, provenance, recolor=self.recolor)
                yield Outcome(subject, Status.COLORED, tuple(targets))
            except AlreadyColorError as error:
                yield Outcome(subject, Status.SKIPPED, cause=str(error))
            except InputError as error:
                yield _failure(subject, job, error)


def _failure(subject: str, job: Job, error: InputError | OSError | MemoryError) -> Outcome:
    cause = describe(error)
    if isinstance(error, OSError) and error.filename != str(job.source):
        cause = f"cannot write {job.target}: {cause}"
    return Outcome(subject, Status.FAILED, cause=cause)
