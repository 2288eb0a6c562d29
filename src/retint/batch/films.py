"""The job for one film, which hands its shots to the runner."""

from dataclasses import dataclass

from retint.batch.outcome import Outcome, Status, stopped_by
from retint.batch.outputs import Outputs
from retint.batch.plan import Job
from retint.errors import InputError
from retint.jobs.runner import Runner, abandoned
from retint.media.video_mux import recorded_recipe
from retint.media.video_read import Film
from retint.parallel import Progress
from retint.video.run import Run, provenance_of, targets_of
from retint.video.settings import FilmSettings
from retint.video.watch import Watch
from retint.video.workspace import Workspace


@dataclass(frozen=True)
class Films:
    settings: FilmSettings
    outputs: Outputs
    runner: Runner
    recolor: bool
    compare: bool
    progress: Progress

    def __call__(self, job: Job) -> list[Outcome]:
        try:
            return self._color(job)
        except (InputError, OSError, MemoryError) as error:
            return [stopped_by(error, str(job.source), job)]

    def _color(self, job: Job) -> list[Outcome]:
        if job.scanned and recorded_recipe(job.source) is not None:
            return []
        provenance = provenance_of(job.source, self.settings, recolor=self.recolor)
        targets = targets_of(job.target, compare=self.compare)
        if self.outputs.are_current(job, targets, provenance.recipe, recorded_recipe):
            Workspace(targets, provenance.recipe).remove()
            return [Outcome(str(job.source), Status.CURRENT, targets)]

        def show(stage: str, done: float, total: float) -> None:
            self.progress(f"{job.source.name}: {stage.lower()}", done, total)

        run = Run(Film(job.source), targets, self.settings, provenance, recolor=self.recolor)
        report = run(self.runner, Watch(show, abandoned))
        resumed = [f"{report.resumed} of its {report.frames} frames were done by an earlier run"]
        notes = (*report.notes, *(resumed if report.resumed else ()))
        return [Outcome(str(job.source), Status.COLORED, report.written, notes=notes)]
