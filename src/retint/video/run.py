"""Colors one film: checks it, has the missing parts encoded, and joins them."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from retint.blas import one_blas_thread
from retint.errors import AlreadyColorError, InputError
from retint.jobs.runner import Runner, abandoned
from retint.media.files import atomic, file_digest, file_state
from retint.media.video_encode import Encoding
from retint.media.video_formats import choose_codec
from retint.media.video_mux import Muxer
from retint.media.video_read import Film
from retint.media.xmp import Provenance
from retint.methods.contract import Kind
from retint.methods.words.prompt import phrases
from retint.video.footage import is_plainly_color
from retint.video.markings import base_guidance
from retint.video.parts import Parts, Scenario, survey_arrays
from retint.video.plan import color_shots, plan
from retint.video.settings import FilmSettings
from retint.video.survey import Survey
from retint.video.watch import Watch
from retint.video.workspace import Arrays, Workspace


@dataclass(frozen=True)
class Report:
    """`written` are the result and any comparison. `resumed` frames came from an earlier run."""

    written: tuple[Path, ...]
    frames: int = 0
    shots: int = 0
    resumed: int = 0
    notes: tuple[str, ...] = ()


def targets_of(result: Path, *, compare: bool) -> tuple[Path, ...]:
    return (result, result.with_stem(f"{result.stem}-compare")) if compare else (result,)


def provenance_of(source: Path, settings: FilmSettings, *, recolor: bool) -> Provenance:
    """A quick trial cannot wait for a whole film to be hashed, so it goes by the file's dates."""
    digest = file_state(source.stat()) if settings.is_excerpt else file_digest(source)
    return settings.provenance(digest, recolor=recolor)


class Run:
    """Making one checks all that can be checked at once; calling it does the work."""

    def __init__(
        self,
        film: Film,
        targets: Sequence[Path],
        settings: FilmSettings,
        provenance: Provenance,
        *,
        recolor: bool,
    ) -> None:
        if settings.photo.variants > 1:
            raise InputError("variants are for pictures; steer a film with a colored frame of it")
        self._film, self._targets, self._settings, self._recolor = film, targets, settings, recolor
        self._state = file_state(film.path.stat())
        suffix = targets[0].suffix
        encoding = Encoding.choose(film, choose_codec(settings.codec, film.signal.bits, suffix))
        self._encodings = [encoding, encoding.doubled()][: len(targets)]
        self._muxers = [Muxer(each, suffix, provenance) for each in self._encodings]
        self._notes = [*dict.fromkeys(note for muxer in self._muxers for note in muxer.rehearse())]
        self._base = base_guidance(film, settings)
        if not recolor and is_plainly_color(film, settings.start, settings.end):
            raise AlreadyColorError
        self._work = Workspace(targets, provenance.recipe)

    def __call__(self, runner: Runner, watch: Watch) -> Report:
        work = self._work
        if not runner.remote:
            self._settings.photo.method.load()
        work.open()
        try:
            with one_blas_thread():
                parts = self._plan(runner, watch)
                resumed = self._encode(parts, runner, watch)
        except BaseException as error:
            if not work.has("survey") or (
                isinstance(error, InputError) and not work.finished_parts()
            ):
                work.remove()
            raise
        if file_state(self._film.path.stat()) != self._state:
            work.remove()
            raise InputError("it changed while it was being colored")
        found = parts.scenario.found
        self._join(len(parts.parts), found, watch)
        work.remove()
        return Report(tuple(self._targets), len(found), len(found.shots), resumed, (*self._notes,))

    def _plan(self, runner: Runner, watch: Watch) -> Parts:
        def once(name: str, job: Callable[[Watch], Arrays]) -> Arrays:
            def made() -> Arrays:
                [arrays] = runner.map(job, [_for_job(watch, runner)], at_once=1)
                return arrays

            return self._work.once(name, made)

        film, settings = self._film, self._settings
        found = Survey(**once("survey", partial(survey_arrays, film, settings)))
        kept = set() if self._recolor else color_shots(found)
        if kept:
            self._notes.append(f"{len(kept)} of its shots had color; --recolor would replace it")
        if Kind.MARKS in settings.photo.method.description.needs and len(found.shots) > 1:
            self._notes.append("this method leaves gray the shots that have no strokes or hints")
        scenario = Scenario(film, found, settings, self._base)
        parts = plan(found, kept, scenario.staged()[2].pinned)
        likeness = None if settings.per_frame else once("likeness", scenario.likeness)["all"]
        return Parts(scenario, parts, likeness, self._encodings, self._work)

    def _encode(self, parts: Parts, runner: Runner, watch: Watch) -> int:
        """Returns the count of frames that were done already."""
        # On one machine a single job overlaps each shot's coloring with the last one's encoding.
        runs, total = parts.missing(by_shot=runner.remote), len(parts.scenario.found)
        sizes = [sum(len(parts.frames(index)) for index in run) for run in runs]
        done = resumed = total - sum(sizes)
        unmet = [] if resumed else phrases(self._base.prompt)
        job = partial(parts.encode, _for_job(watch, runner))
        with closing(runner.map(job, runs, at_once=1)) as results:
            for granted, size in zip(results, sizes, strict=True):
                unmet = [] if granted is None else [p for p in unmet if p not in granted]
                done += size
                if runner.remote:
                    watch.show("Coloring", done, total)
        self._notes += [f"the detector never found {phrase!r}" for phrase in unmet]
        return resumed

    def _join(self, parts: int, found: Survey, watch: Watch) -> None:
        for output, (muxer, target) in enumerate(zip(self._muxers, self._targets, strict=True)):
            # Joined in the workspace, so that a killed run leaves nothing elsewhere.
            joined = self._work.folder / f"result{target.suffix}"
            with atomic(joined) as unfinished:
                paths = (self._work.part(index, output) for index in range(parts))
                muxer.write(unfinished, paths, found.timeline, watch.steps("Writing", len(found)))
            joined.replace(target)


def _for_job(watch: Watch, runner: Runner) -> Watch:
    """A worker cannot reach the caller's functions."""
    return Watch(cancel=abandoned) if runner.remote else watch
