"""Colors one film: checks it, surveys it, encodes the parts that are missing, and joins them."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from av import VideoFrame

from retint.errors import AlreadyColorError, InputError
from retint.media.files import atomic
from retint.media.state import file_state
from retint.media.video_encode import Encoding, write_part
from retint.media.video_formats import choose_codec
from retint.media.video_mux import Muxer
from retint.media.video_read import Film
from retint.media.xmp import Provenance
from retint.methods.contract import Guidance, Kind
from retint.methods.words.prompt import phrases
from retint.parallel import ahead, release_memory
from retint.video.bars import Bars
from retint.video.colorist import HAND_COLORED_PIXELS, TINT_PIXELS, Colorist, Tinted
from retint.video.footage import is_plainly_color
from retint.video.frames import as_photographs, drawer
from retint.video.guides import Guides, base_guidance, rgb_of
from retint.video.memory import Memory
from retint.video.plan import LONGEST_STRETCH, Stretch, color_shots, plan
from retint.video.settings import FilmSettings
from retint.video.survey import Survey, survey
from retint.video.view import View, luma_of
from retint.video.watch import Progress, Watch
from retint.video.workspace import Workspace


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
        progress: Progress | None = None,
        cancel: Callable[[], bool] | None = None,
    ) -> None:
        if settings.photo.variants > 1:
            raise InputError("variants are for pictures; steer a film with a colored frame of it")
        self._film, self._targets, self._settings, self._recolor = film, targets, settings, recolor
        self._watch, self._state = Watch(progress, cancel), file_state(film.path.stat())
        suffix = targets[0].suffix
        encoding = Encoding.choose(film, choose_codec(settings.codec, film.signal.bits, suffix))
        self._encodings = [encoding, encoding.doubled()][: len(targets)]
        self._muxers = [Muxer(each, suffix, provenance) for each in self._encodings]
        self._notes = [*dict.fromkeys(note for muxer in self._muxers for note in muxer.rehearse())]
        self._base = base_guidance(film, settings)
        if not recolor and is_plainly_color(film, settings.start, settings.end):
            raise AlreadyColorError
        settings.photo.method.load()
        self._work = Workspace(targets[0], f"{len(targets)}{provenance.recipe}")

    def __call__(self) -> Report:
        work = self._work
        try:
            found = Survey(**work.once("survey", lambda: vars(self._survey())))
            parts, resumed = self._encode(found)
        except BaseException as error:
            if not work.has("state") and (isinstance(error, InputError) or not work.has("survey")):
                work.remove()
            raise
        if file_state(self._film.path.stat()) != self._state:
            work.remove()
            raise InputError("it changed while it was being colored")
        for output, (muxer, target) in enumerate(zip(self._muxers, self._targets, strict=True)):
            # Joined in the workspace, so that a killed run leaves nothing elsewhere.
            joined = work.folder / f"result{target.suffix}"
            with atomic(joined) as partial:
                paths = (work.part(index, output) for index in range(parts))
                muxer.write(
                    partial, paths, found.timeline, self._watch.steps("Writing", len(found))
                )
            joined.replace(target)
        work.remove()
        return Report(tuple(self._targets), len(found), len(found.shots), resumed, (*self._notes,))

    def _survey(self) -> Survey:
        film, settings = self._film, self._settings
        sought = [luma_of(rgb_of(reference), film.signal) for reference in settings.references]
        return survey(film, settings.start, settings.end, sought, self._watch)

    def _encode(self, found: Survey) -> tuple[int, int]:
        """Returns the count of parts, and of frames that were done already."""
        settings, base = self._settings, self._base
        kept = set() if self._recolor else color_shots(found)
        # A photograph has no bars, and swatches are measured on the whole frame.
        view = View(self._film, Bars() if settings.per_frame or base.swatches else found.bars)
        shape = view.shape(HAND_COLORED_PIXELS if settings.references else TINT_PIXELS)
        guides = Guides(view, found, settings, base, shape)
        parts = plan(found, kept, guides.pinned)
        if kept:
            self._notes.append(f"{len(kept)} of its shots had color; --recolor would replace it")
        if Kind.MARKS in settings.photo.method.description.needs and len(found.shots) > 1:
            self._notes.append("this method leaves gray the shots that have no strokes or hints")
        state = self._work.load("state") or {}
        done = int(state["parts"]) if state else 0
        stretches = [stretch for part in parts[done:] for stretch in part]
        if not stretches:
            return len(parts), len(found)
        if settings.per_frame:
            self._write(
                view, found, parts, done, _photographs(view, found, stretches, settings, base)
            )
        else:
            scores = self._work.once("likeness", lambda: {"all": guides.likeness(self._watch)})
            colorist = Colorist(
                view, found, settings, guides, scores["all"], shape, self._watch.check
            )
            memory = Memory.of(state) if "look" in state else None
            self._write(view, found, parts, done, colorist.tints(stretches, memory))
            unmet = [] if done else [p for p in phrases(base.prompt) if p not in colorist.granted]
            self._notes += [f"the detector never found {phrase!r}" for phrase in unmet]
        return len(parts), stretches[0].frames.start

    def _write(
        self,
        view: View,
        found: Survey,
        parts: list[list[Stretch]],
        done: int,
        tints: Generator[Tinted],
    ) -> None:
        """Encode all but the first `done` parts. After each, the run is safe up to there."""
        first, encodings = parts[done][0].frames.start, self._encodings
        draw = drawer(View(self._film, view.bars), encodings[0], compare=len(encodings) > 1)
        step = self._watch.steps("Coloring", len(found), first)
        with (
            closing(tints),
            closing(found.frames(self._film, first)) as frames,
            closing(ahead(tints, 2 if self._settings.per_frame else LONGEST_STRETCH)) as ready,
            self._watch.stopping_on_error(),
        ):
            for index, part in enumerate(parts[done:], done):
                pairs = zip(frames, ready, strict=False)
                memory = self._write_part(index, part, pairs, draw, step)
                carried = memory.arrays() if memory else {}
                self._work.save("state", {"parts": np.array(index + 1), **carried})
                release_memory()

    def _write_part(
        self,
        index: int,
        part: list[Stretch],
        pairs: Iterator[tuple[VideoFrame, Tinted]],
        draw: Callable[[VideoFrame, Tinted], list[VideoFrame]],
        step: Callable[[], None],
    ) -> Memory | None:
        with ExitStack() as files:
            appends = [
                files.enter_context(write_part(self._work.part(index, output), encoding))
                for output, encoding in enumerate(self._encodings)
            ]
            for _ in range(part[0].frames.start, part[-1].frames.stop):
                if not (pair := next(pairs, None)):
                    raise InputError("its frames differ from one reading to the next")
                for append, frame in zip(appends, draw(*pair), strict=True):
                    append(frame)
                step()
        return pair[1].memory if pair else None


def _photographs(
    view: View, found: Survey, stretches: Sequence[Stretch], settings: FilmSettings, base: Guidance
) -> Generator[Tinted]:
    wanted = (bool(stretch.keys) for stretch in stretches for _ in stretch.frames)
    with closing(found.frames(view.film, stretches[0].frames.start)) as frames:
        yield from as_photographs(view, zip(frames, wanted, strict=False), settings, base)
