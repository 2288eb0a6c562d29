"""The work on a film that a job can do, here or on a cluster: its survey, and its parts."""

import copyreg
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace

from av import VideoFrame

from retint.color.lab import Floats
from retint.color.pixels import Shape
from retint.errors import InputError
from retint.media.video_encode import Encoding, write_part
from retint.media.video_formats import Codec, find_codec
from retint.media.video_read import Film
from retint.methods.contract import Guidance
from retint.parallel import ahead, release_memory
from retint.video.bars import Bars
from retint.video.colorist import HAND_COLORED_PIXELS, TINT_PIXELS, Colorist, Tinted
from retint.video.frames import as_photographs, drawer
from retint.video.guides import Guides, rgb_of
from retint.video.memory import Memory
from retint.video.plan import LONGEST_STRETCH, Stretch
from retint.video.settings import FilmSettings
from retint.video.survey import Survey, survey
from retint.video.view import View, luma_of
from retint.video.watch import Watch
from retint.video.workspace import Arrays, Workspace

# A worker opens the film itself, and codecs are told apart by identity.
copyreg.pickle(Film, lambda film: (Film, (film.path,)))
copyreg.pickle(Codec, lambda codec: (find_codec, (codec.name,)))


def survey_arrays(film: Film, settings: FilmSettings, watch: Watch) -> Arrays:
    sought = [luma_of(rgb_of(reference), film.signal) for reference in settings.references]
    return vars(survey(film, settings.start, settings.end, sought, watch))


@dataclass(frozen=True)
class Scenario:
    """A surveyed film and its guidance. `base` is the guidance that has no time."""

    film: Film
    found: Survey
    settings: FilmSettings
    base: Guidance

    def staged(self) -> tuple[View, Shape, Guides]:
        """The view, the shape of its tints, and the guides, none of which threads can share."""
        settings, base = self.settings, self.base
        # A photograph has no bars, and swatches are measured on the whole frame.
        view = View(self.film, Bars() if settings.per_frame or base.swatches else self.found.bars)
        shape = view.shape(HAND_COLORED_PIXELS if settings.references else TINT_PIXELS)
        return view, shape, Guides(view, self.found, settings, base, shape)

    def likeness(self, watch: Watch) -> Arrays:
        return {"all": self.staged()[2].likeness(watch)}


@dataclass(frozen=True)
class Parts:
    """Encodes a film's `parts` into the workspace. After each, the run is safe up to there.

    Frames that are colored as photographs have no `likeness` to the references.
    """

    scenario: Scenario
    parts: list[list[Stretch]]
    likeness: Floats | None
    encodings: Sequence[Encoding]
    work: Workspace

    def frames(self, index: int) -> range:
        return range(self.parts[index][0].frames.start, self.parts[index][-1].frames.stop)

    def missing(self, *, by_shot: bool) -> list[range]:
        """Runs of the parts still to encode. `by_shot` ends them wherever a shot allows."""
        runs: list[range] = []
        for index in sorted(set(range(len(self.parts))) - self.work.finished_parts()):
            if runs and runs[-1].stop == index and (not by_shot or self._goes_on(index)):
                runs[-1] = range(runs[-1].start, index + 1)
            else:
                runs.append(range(index, index + 1))
        return runs

    def encode(self, watch: Watch, run: range) -> set[str] | None:
        """Returns the prompt's phrases that were found, or None if it did only some of the run."""
        scenario, (view, shape, guides) = self.scenario, self.scenario.staged()
        # A copy, so that one run's fault does not stop the others on the same worker.
        watch = replace(watch)
        first, memory = self._start(run)
        stretches = [stretch for part in self.parts[first : run.stop] for stretch in part]
        if not stretches:
            return None
        if self.likeness is None:
            self._write(view, range(first, run.stop), self._photographs(view, stretches), watch)
            return None
        colorist = Colorist(
            view, scenario.found, scenario.settings, guides, self.likeness, shape, watch.check
        )
        self._write(view, range(first, run.stop), colorist.tints(stretches, memory), watch)
        return colorist.granted if first <= run.start else None

    def _goes_on(self, index: int) -> bool:
        """Whether that part needs the memory of the one before."""
        if index == len(self.parts) or self.scenario.settings.per_frame:
            return False
        opening = self.parts[index][0]
        return bool(opening.keys) and opening.frames.start > opening.shot.start

    def _start(self, run: range) -> tuple[int, Memory | None]:
        """A worker that died may have done some of the run."""
        finished = self.work.finished_parts()
        index = next((index for index in run if index not in finished), run.stop)
        while self._goes_on(index):
            if arrays := self.work.load(f"memory-{index}"):
                return index, Memory.of(arrays)
            index -= 1
        return index, None

    def _photographs(self, view: View, stretches: Sequence[Stretch]) -> Generator[Tinted]:
        scenario = self.scenario
        wanted = (bool(stretch.keys) for stretch in stretches for _ in stretch.frames)
        with closing(scenario.found.frames(view.film, stretches[0].frames.start)) as frames:
            pairs = zip(frames, wanted, strict=False)
            yield from as_photographs(view, pairs, scenario.settings, scenario.base)

    def _write(self, view: View, run: range, tints: Generator[Tinted], watch: Watch) -> None:
        found, first = self.scenario.found, self.frames(run.start).start
        compare, per_frame = len(self.encodings) > 1, self.scenario.settings.per_frame
        draw = drawer(View(view.film, view.bars), self.encodings[0], compare=compare)
        step = watch.steps("Coloring", len(found), first)
        with (
            closing(tints),
            closing(found.frames(view.film, first)) as frames,
            closing(ahead(tints, 2 if per_frame else LONGEST_STRETCH)) as ready,
            watch.stopping_on_error(),
        ):
            for index in run:
                self._write_part(index, zip(frames, ready, strict=False), draw, step)
                self.work.drop(f"memory-{index}")
                release_memory()

    def _write_part(
        self,
        index: int,
        pairs: Iterator[tuple[VideoFrame, Tinted]],
        draw: Callable[[VideoFrame, Tinted], list[VideoFrame]],
        step: Callable[[], None],
    ) -> None:
        with ExitStack() as files:
            appends = [
                files.enter_context(write_part(self.work.part(index, output), encoding))
                for output, encoding in enumerate(self.encodings)
            ]
            for _ in self.frames(index):
                if not (pair := next(pairs, None)):
                    raise InputError("its frames differ from one reading to the next")
                for append, frame in zip(appends, draw(*pair), strict=True):
                    append(frame)
                step()
            # Before the part appears, so that a finished part always has its memory.
            if pair and pair[1].memory and self._goes_on(index + 1):
                self.work.save(f"memory-{index + 1}", pair[1].memory.arrays())
