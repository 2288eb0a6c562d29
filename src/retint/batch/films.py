"""Colors the films of a batch. One at a time, since each uses every core."""

from dataclasses import dataclass
from typing import Any

from retint.batch.ledger import Ledger
from retint.batch.outcome import Outcome, Status, stopped_by
from retint.batch.outputs import Outputs
from retint.batch.plan import Job
from retint.errors import AlreadyColorError, InputError
from retint.media.video_mux import recorded_recipe
from retint.media.video_read import Film
from retint.video.api import source_digest
from retint.video.run import Run, targets_of
from retint.video.settings import FilmSettings
from retint.video.watch import Progress


@dataclass(frozen=True)
class Films:
    settings: FilmSettings
    outputs: Outputs
    ledger: Ledger
    recolor: bool
    compare: bool
    progress: Progress

    def outcomes(self, job: Job) -> list[Outcome]:
        # What is known of a whole film says nothing of an excerpt.
        ledger = Ledger(None) if self.settings.is_excerpt else self.ledger
        try:
            with ledger.facts(job.source) as facts:
                try:
                    return self._color(job, facts)
                except AlreadyColorError as error:
                    facts["color"] = True
                    return [stopped_by(error, str(job.source), job)]
        except (InputError, OSError, MemoryError) as error:
            return [stopped_by(error, str(job.source), job)]

    def _color(self, job: Job, facts: dict[str, Any]) -> list[Outcome]:
        if job.scanned and recorded_recipe(job.source) is not None:
            return []
        digest = facts["digest"] = facts.get("digest") or source_digest(job.source, self.settings)
        provenance = self.settings.provenance(digest, recolor=self.recolor)
        targets = targets_of(job.target, compare=self.compare)
        if self.outputs.are_current(job, targets, provenance.recipe, recorded_recipe):
            return [Outcome(str(job.source), Status.CURRENT)]
        if facts.get("color") and not self.recolor:
            raise AlreadyColorError

        def show(stage: str, done: float, total: float) -> None:
            self.progress(f"{job.source.name}: {stage.lower()}", done, total)

        film = Film(job.source)
        report = Run(
            film, targets, self.settings, provenance, recolor=self.recolor, progress=show
        )()
        resumed = [f"{report.resumed} of its {report.frames} frames were done by an earlier run"]
        notes = (*report.notes, *(resumed if report.resumed else ()))
        return [Outcome(str(job.source), Status.COLORED, report.written, notes=notes)]
