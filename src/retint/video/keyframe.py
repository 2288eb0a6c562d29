"""A frame that the method has looked at, and a frame whose color a person chose."""

from contextlib import suppress
from dataclasses import dataclass, replace

import cv2
import numpy as np

from retint.color.enlarge import enlarge
from retint.color.lab import Floats
from retint.color.pixels import Shape, resize
from retint.errors import InputError
from retint.guidance.marks import NO_MARKS, Marks
from retint.methods.builtin.matching import Example, cell_centers
from retint.methods.builtin.method import BUILTIN, Builtin, ScenePainter
from retint.methods.builtin.patches import unit_features
from retint.methods.contract import Guidance, Kind, Method, checked_chroma
from retint.methods.words.prompt import phrases
from retint.video.motion import FLOW_PIXELS, Flow, look, steps
from retint.video.steady import CERTAIN, LOST, Belief
from retint.video.view import View, lightness

KEY_PIXELS = 260_000
# A method sees little in a frame whose luma deviates less than this, as in a fade.
FAINT = 12.0
# Marks decide a pixel as far as they change its tint, between these lengths.
UNMOVED, DECIDED = 3.0, 12.0
# What aligning two distant frames adds to the variance, at best.
ALIGNMENT = 0.01
# Aligned patches whose features have a lower cosine than this show different things.
SAME_PLACE = 0.6
# Carried color is used while its variance is under about this.
SURE = 0.1
# Tints that are this close agree.
AGREEING = 8.0
# The variance of a key frame that marks have guided.
GUIDED = 0.1
# Fewer patches than a photograph gets: the key frames of a shot make up for one another.
FILM_TOKENS = 400


class KeyFrame:
    """`detailed` is the frame's luma for the method. Color is carried at the size of `shape`."""

    def __init__(self, view: View, method: Method, detailed: Floats, shape: Shape) -> None:
        self._view, self._method = view, method
        self.luma = resize(detailed, shape)
        self.look = look(self.luma)
        self.small_look = resize(self.look, view.shape(FLOW_PIXELS))
        seen = lightness(detailed)
        # Whatever the method, it is the built-in encoder that recognizes things.
        model = method if isinstance(method, Builtin) else BUILTIN
        self.scene = model.scene(seen, FILM_TOKENS)
        self._painter = ScenePainter(model, self.scene) if model is method else method.prepare(seen)

    def tint(self, guidance: Guidance) -> Floats:
        if Kind.MARKS in self._method.description.needs and not len(guidance.marks):
            return np.zeros((*self.luma.shape, 2), np.float32)
        chroma, light = checked_chroma(self._painter(guidance), self._method), lightness(self.luma)
        smaller = np.minimum(chroma.shape[:2], light.shape).tolist()
        return self._view.tint(light, enlarge(resize(chroma, smaller), light))

    def wishes(self, guidance: Guidance) -> list[str]:
        """The phrases of the prompt whose things are in this frame."""
        found = []
        for phrase in phrases(guidance.prompt):
            with suppress(InputError):
                self._painter(replace(guidance, prompt=phrase, marks=NO_MARKS, references=()))
                found.append(phrase)
        return found

    def belief(self, guidance: Guidance) -> Belief:
        faintness = 1 + (FAINT / (float(self.luma.std()) + 1)) ** 4
        variance = faintness * (GUIDED if len(guidance.marks) else 1)
        return Belief.of(self.tint(guidance), self.look, variance)

    def marks(self, guide: Belief) -> Marks:
        """Marks wherever `guide` is sure."""
        cells = self.scene.mean[::2, ::2]
        places = Marks.at(cell_centers(cells), np.zeros((*cells.shape[:2], 3)))
        at = places.cells(self.luma.shape)
        lab = self._view.lab(self.luma[at][None], guide.tint[at][None])
        return Marks.at(places.xy, lab)[guide.variance[at] < SURE]


@dataclass(frozen=True, eq=False)
class Anchor:
    """The color that a person gave a frame. `example` is the decided part, to match by features."""

    belief: Belief
    small_look: Floats
    features: Floats
    example: Example

    @classmethod
    def colored(cls, view: View, key: KeyFrame, tint: Floats, trust: Floats | None) -> Anchor:
        """`trust` is 1 where `tint` is the person's choice and 0 elsewhere; None is all 1."""
        trust = np.ones_like(key.luma) if trust is None else trust
        whole = Example.of(key.scene, np.ascontiguousarray(view.lab(key.luma, tint)[..., 1:]))
        shares = resize(trust, key.scene.features.shape).ravel()
        decided = shares >= min(0.5, shares.max())
        return cls(
            Belief.of(tint, key.look, CERTAIN + LOST * (1 - trust) ** 2),
            key.small_look,
            whole.features,
            whole[decided],
        )

    @classmethod
    def marked(
        cls, view: View, key: KeyFrame, guidance: Guidance, under: Floats | None, *, whole: bool
    ) -> Anchor:
        """What marks change is decided, over a hand-colored frame if one lies `under` them."""
        tint, plain = key.tint(guidance), key.tint(replace(guidance, marks=NO_MARKS))
        trust = (np.linalg.norm(tint - plain, axis=-1) - UNMOVED) / (DECIDED - UNMOVED)
        touched = guidance.marks.raster(trust.shape)[1].astype(np.float32)
        trust = np.maximum(trust.clip(0, 1), cv2.dilate(touched, np.ones((7, 7), np.uint8)))
        if under is not None:
            tint = under + trust[..., None] * (tint - under)
        return cls.colored(view, key, tint, None if whole or under is not None else trust)

    def aligned(self, key: KeyFrame) -> Belief:
        """This color on a distant frame, sure only where both pixels and features agree."""
        step, _ = steps(Flow(), self.small_look, key.small_look)
        belief = self.belief.moved(step, key.look)
        rows, columns, _ = key.scene.features.shape
        x, y = np.moveaxis(step.places((rows, columns)).round().astype(int), -1, 0)
        there = self.features[(y.clip(0, rows - 1) * columns + x.clip(0, columns - 1)).ravel()]
        cosines = (unit_features(key.scene.features) * there).sum(axis=1).reshape(rows, columns)
        doubt = ALIGNMENT + LOST * ((SAME_PLACE - cosines) / 0.2).clip(0, 1) ** 2
        return Belief(belief.values, belief.variance + resize(doubt, key.look.shape))


def strict(guide: Belief) -> Belief:
    """Make sure color prevail and doubtful color count for nothing, however often it is seen."""
    return Belief(guide.values, CERTAIN + guide.variance * np.square(guide.variance / SURE))


def checked(guide: Belief, recognized: Belief) -> Belief:
    """Doubt carried color the more, the further it is from what features say of the place."""
    apart = np.square((guide.values - recognized.values)[..., :2]).sum(axis=-1)
    return Belief(guide.values, guide.variance * (1 + apart / AGREEING**2))
