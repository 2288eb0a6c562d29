"""Decides which of a user's guidance applies to which shot."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from av import VideoFrame

from retint.color.lab import Floats
from retint.color.pixels import Shape, resize, white
from retint.errors import InputError
from retint.guidance.marks import Marks
from retint.media.video_time import format_time
from retint.methods.builtin.method import BUILTIN
from retint.methods.builtin.patches import unit_features
from retint.methods.contract import Guidance, Kind
from retint.video.keyframe import FILM_TOKENS, KEY_PIXELS, Anchor, KeyFrame
from retint.video.locate import laid
from retint.video.markings import all_marks
from retint.video.settings import FilmSettings, Marking, Reference
from retint.video.survey import Survey
from retint.video.view import View, lightness, luma_of
from retint.video.watch import Watch

# Likeness of a picture to a shot: enough to lend it colors, and as good as its best match.
ALIKE, NEARLY_AS_ALIKE = 0.6, 0.03
MOST_LENDERS = 3


@dataclass(frozen=True)
class ShotGuides:
    """The frames whose anchors apply, which may lie in other shots, and the rest as `guidance`."""

    anchors: tuple[int, ...]
    guidance: Guidance


def rgb_of(reference: Reference) -> Floats:
    return np.asarray(reference.pixels / np.float32(white(reference.pixels)), np.float32)


class Guides:
    """Anchors are named by frame number; those outside an excerpt, by numbers beyond its ends."""

    def __init__(
        self, view: View, survey: Survey, settings: FilmSettings, base: Guidance, shape: Shape
    ) -> None:
        self._view, self._survey, self._settings = view, survey, settings
        self._base, self._shape, self._method = base, shape, settings.photo.method
        self._outside: dict[int, float] = {}
        self._markings: dict[int, list[Marking]] = defaultdict(list)
        for marking in settings.markings:
            self._markings[0 if marking.time is None else self._number(marking.time)].append(
                marking
            )
        # Overall colors and swatches are asked of every shot alike.
        self._everywhere = base.overall or bool(base.swatches)
        self._frames: dict[Reference, int] = {}
        for reference, found in zip(settings.references, survey.located.tolist(), strict=True):
            if reference.time is not None and not self._everywhere:
                self._frames[reference] = self._number(reference.time)
            elif found >= 0 and not self._everywhere:
                self._frames[reference] = found
        self.anchor = lru_cache(8)(self._anchor)

    @property
    def pinned(self) -> list[int]:
        return sorted({*self._markings, *self._frames.values()})

    def key_frame(self, detailed: Floats) -> KeyFrame:
        return KeyFrame(self._view, self._method, detailed, self._shape)

    def key_shape(self) -> tuple[int, int]:
        return self._view.shape(min(KEY_PIXELS, self._method.description.working_pixels))

    def likeness(self, watch: Watch) -> Floats:
        """How much each shot (row) looks like each reference, judged on up to three frames."""
        survey, references = self._survey, self._settings.references
        scores = np.zeros((len(survey.shots), len(references)), np.float32)
        open_shots = [s for s in survey.shots if not any(n in s for n in self._frames.values())]
        if not references or self._everywhere:
            return scores
        if len(self._frames) < len(references):
            open_shots = survey.shots
        rows = {
            shot[len(shot) * part // (count + 1)]: survey.shots.index(shot)
            for shot in open_shots
            for count in [min(3, 1 + len(shot) // 100)]
            for part in range(1, count + 1)
        }
        known = [BUILTIN.example(reference.lab).features for reference in references if rows]
        frames = survey.frames_at(self._view.film, list(rows))
        for row, frame in zip(rows.values(), frames, strict=False):
            look = BUILTIN.observer.look(lightness(self._luma(frame)), FILM_TOKENS)
            features = unit_features(look.features)
            scores[row] = np.maximum(scores[row], [_likeness(features, other) for other in known])
            watch.show("Matching references", row + 1, len(scores))
        return scores

    def for_shot(self, shot: range, likeness: Floats) -> ShotGuides:
        references, count = self._settings.references, len(self._survey)
        needs, takes = self._method.description.needs, self._method.description.takes
        anchors = [n for n in self.pinned if n in shot]
        # Marks outside an excerpt may belong to its first or last shot; features will tell.
        anchors += [n for n in self._outside if min(max(n, 0), count - 1) in shot]
        scores = likeness[self._survey.shots.index(shot)]
        lenders = [
            references[index]
            for index in np.argsort(-scores)
            if self._lends(references[index], shot, scores[index], float(likeness[:, index].max()))
        ][:MOST_LENDERS]
        anchors += [self._frames[lender] for lender in lenders if lender in self._frames]
        pictures = [lender for lender in lenders if lender not in self._frames]
        if Kind.MARKS not in takes | needs:
            pictures += [picture for picture, n in self._frames.items() if n in anchors]
        if self._everywhere:
            pictures = list(references)
        elif Kind.REFERENCE in needs and not pictures:
            pictures = [references[int(scores.argmax())]]
        labs = tuple(picture.lab for picture in pictures[: None if self._everywhere else 4])
        return ShotGuides(tuple(sorted({*anchors})), replace(self._base, references=labs))

    def _lends(self, reference: Reference, shot: range, score: float, best: float) -> bool:
        """A picture also goes where it fits best. A frame yields to a shot's own frames."""
        if reference in self._frames:
            return score >= ALIKE and not any(number in shot for number in self._frames.values())
        return score >= min(ALIKE, best - NEARLY_AS_ALIKE)

    def _number(self, time: float) -> int:
        number, count = self._survey.number_at(self._view.film, time), len(self._survey)
        if 0 <= number < count:
            return number
        if number >= count and not self._survey.timeline.cut_end:
            raise InputError(f"{format_time(time)} is past the end of the film")
        known = {at: name for name, at in self._outside.items()}
        name = known.get(time, -1 - len(known) if number < 0 else count + len(known))
        self._outside[name] = time
        return name

    def _anchor(self, number: int) -> Anchor:
        view, film, needs = self._view, self._view.film, self._method.description.needs
        if number in self._outside:
            frame = film.frame_at(self._outside[number])
        else:
            frame = next(self._survey.frames(film, number))
        key = self.key_frame(self._luma(frame))
        copies = [picture for picture, frame in self._frames.items() if frame == number]
        under, trust = self._copied(copies[-1], key) if copies else (None, None)
        if markings := self._markings.get(number):
            marks = all_marks(film.picture(frame), film, self._settings, markings)
            marks = Marks(view.placed(marks.xy), marks.lab, marks.trust)
            inside = marks[np.abs(marks.xy - 0.5).max(axis=1) <= 0.5]
            guidance = replace(self._base, marks=inside, prompt="")
            return Anchor.marked(view, key, guidance, under, whole=Kind.MARKS in needs)
        assert under is not None
        return Anchor.colored(view, key, under, trust)

    def _copied(self, reference: Reference, key: KeyFrame) -> tuple[Floats, Floats | None]:
        rgb = resize(self._view.cropped(rgb_of(reference)), self._shape)
        return laid(self._view.tint_of(rgb), luma_of(rgb, self._view.film.signal), key.luma)

    def _luma(self, frame: VideoFrame) -> Floats:
        return self._view.luma(self._view.planes(frame)[0], self.key_shape())


def _likeness(features: Floats, other: Floats) -> float:
    """The mean cosine of the better half of the patches to their best matches."""
    best = np.sort((features @ other.T).max(axis=1))
    return float(best[len(best) // 2 :].mean())
