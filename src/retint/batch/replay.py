"""Replays a project from the studio as a batch."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from retint.batch.leftovers import Leftovers
from retint.batch.outcome import Outcome, Status, stopped_by
from retint.batch.outputs import Outputs
from retint.batch.plan import Job, names_a_file
from retint.errors import AlreadyColorError, InputError, UsageError
from retint.parallel import Progress, silent
from retint.project.archive import read_project, unpack
from retint.project.model import Item, files_of
from retint.project.names import result_names, usual_suffix
from retint.project.results import (
    Rendering,
    in_its_own_words,
    result_of,
)


@dataclass(frozen=True)
class Replay:
    """Has a job for each of the `items`. `codec` is for the clips among them."""

    project: Path
    items: Sequence[Item]
    force: bool = False
    codec: str | None = None

    @classmethod
    def of(cls, project: Path, *, force: bool = False, codec: str | None = None) -> Replay:
        try:
            return cls(project, read_project(project), force, codec)
        except InputError as error:
            raise InputError(f"{project}: {error}") from error

    def plan(self, output: str | None) -> list[Job]:
        """Results go beside the project, unless `output` names a folder or the one result."""
        if output and names_a_file([self.project], output):
            if len(self.items) > 1:
                raise UsageError(f"the project has several pictures; -o must be a folder: {output}")
            return [Job(self.project, Path(output), scanned=False)]
        names = result_names(self.items, [self._suffix(item) for item in self.items])
        folder = Path(output or self.project.parent)
        return [Job(self.project, folder / name, scanned=False) for name in names]

    def run(self, jobs: Sequence[Job], progress: Progress = silent) -> Generator[list[Outcome]]:
        outputs = Outputs(jobs, (), force=self.force)
        Leftovers(job.target for job in jobs).clear()
        for item, job in zip(self.items, jobs, strict=True):
            subject = f"{self.project}, {item.name}"
            try:
                yield [self._replay(item, job, outputs, subject, progress)]
            except AlreadyColorError:  # A project takes no --recolor.
                cause = "already in color; its colors can be replaced in the studio"
                yield [Outcome(subject, Status.SKIPPED, cause=cause)]
            except (InputError, OSError, MemoryError) as error:
                yield [stopped_by(error, subject, job)]

    def _replay(
        self, item: Item, job: Job, outputs: Outputs, subject: str, progress: Progress
    ) -> Outcome:
        with TemporaryDirectory() as folder, in_its_own_words(item, files := Path(folder)):
            unpack(self.project, files_of([item]), files)
            result = result_of(item, files, Rendering(progress, codec=self.codec))
            if outputs.are_current(job, [job.target], result.recipe, result.recorded):
                return Outcome(subject, Status.CURRENT)
            notes = result.write(job.target) or ()
        return Outcome(subject, Status.COLORED, (job.target,), notes=tuple(notes))

    def _suffix(self, item: Item) -> str:
        with TemporaryDirectory() as folder, suppress(InputError):
            try:
                return usual_suffix(item, Path(folder), self.codec)
            except FileNotFoundError:  # The name alone did not settle it.
                unpack(self.project, [item], Path(folder))
                return usual_suffix(item, Path(folder), self.codec)
        return ".png"  # The job itself reports the fault.
