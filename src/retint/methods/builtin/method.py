"""The built-in model as a method. Every kind of guidance becomes marks for its scene."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from retint.blas import one_blas_thread
from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.guidance.marks import NO_MARKS, Marks
from retint.methods.builtin.calibration import calibrated
from retint.methods.builtin.crowds import is_crowd
from retint.methods.builtin.encoder import FEATURES, TOKENS, WEIGHTS
from retint.methods.builtin.looks import Look, Observer
from retint.methods.builtin.matching import Example, matched_area, matched_marks
from retint.methods.builtin.mixture import Mixture
from retint.methods.builtin.overall import overall_marks
from retint.methods.builtin.palette import with_palette
from retint.methods.builtin.scene import Scene
from retint.methods.builtin.variants import variant
from retint.methods.contract import Description, Guidance, Kind, Method
from retint.methods.runtime import Network
from retint.shelf import Shelf

DECODER_PIXELS_PER_PATCH = 8
KEPT_REFERENCES, KEPT_RESULTS = 64, 8
# Weaker guidance is dropped where stronger guidance decides more than this share of the color.
OVERRULED = 0.3


class Builtin(Method):
    """The built-in design, with the weights in `folder`."""

    def __init__(self, folder: Path = WEIGHTS, name: str = "builtin") -> None:
        self.description = Description(
            name,
            "Retint's own model: automatic, and steerable",
            takes=set(Kind) - {Kind.SWATCHES},
            trained=True,
            year=2027,
        )
        self.observer = Observer(folder)
        self._decoder = Network(folder / "decoder.onnx")
        self._examples = Shelf[Example](KEPT_REFERENCES)

    def scene(self, lightness: Floats, tokens: int = TOKENS) -> Scene:
        """Run both networks, on about that many patches."""
        return self._decode(lightness, self.observer.look(lightness, tokens))

    def _decode(self, lightness: Floats, look: Look) -> Scene:
        seen, whole, features, skin, people = look
        gray = resize(seen, [side * DECODER_PIXELS_PER_PATCH for side in features.shape[:2]]) / 100
        tokens = np.vstack([whole, features.reshape(-1, FEATURES)])
        mean, boldness, descriptors, mixture = (
            np.ascontiguousarray(np.moveaxis(output[0], 0, -1))
            for output in self._decoder(gray=gray[None, None], tokens=tokens[None])
        )
        bold = calibrated(mean + boldness, skin, seen)
        return Scene(
            lightness, features, skin, people, mean, bold, descriptors, Mixture.of(mixture)
        )

    def example(self, reference: Floats) -> Example:
        """A Lab picture (H, W, 3), analyzed for matching once however often it is given."""
        return self._examples.get(
            _identity(reference),
            lambda: Example.of(self.scene(reference[..., 0]), reference[..., 1:]),
        )

    def prepare(self, lightness: Floats) -> ScenePainter:
        look = self.observer.look(lightness)
        if is_crowd(lightness.size, look.skin, look.people):
            look = self.observer.look_closer(lightness, look)
        return ScenePainter(self, self._decode(lightness, look))

    def chroma(self, lightness: Floats, guidance: Guidance) -> Floats:
        return self.prepare(lightness)(guidance)

    def load(self) -> None:
        self.observer.encoder.load()
        self._decoder.load()
        self.observer.heads.load()

    def fingerprint(self) -> str:
        # A decoder is trained for one encoder, so it identifies both.
        return self._decoder.digest + self.observer.heads.digest


@dataclass(frozen=True)
class ScenePainter:
    model: Builtin
    scene: Scene
    _inferred: Shelf[Marks] = field(default_factory=lambda: Shelf(KEPT_RESULTS), init=False)
    _maps: Shelf[Floats] = field(default_factory=lambda: Shelf(KEPT_RESULTS), init=False)

    @one_blas_thread()
    def __call__(self, guidance: Guidance) -> Floats:
        """Paint the references' marks, then the prompt's, then the person's own over both."""
        chroma, matched = self._automatic(guidance), self.reference_marks(guidance)
        named = self._yielding(self.prompt_marks(guidance), guidance.marks)
        if len(matched):
            painted = self.scene.paint(self._yielding(matched, guidance.marks + named), chroma)
            if not guidance.overall:
                area = self._maps.get(matched, lambda: matched_area(self.scene, matched))
                painted = chroma + area * (painted - chroma)
            chroma = painted
        return self.scene.paint(guidance.marks, self.scene.paint(named, chroma))

    def reference_marks(self, guidance: Guidance) -> Marks:
        """The marks that the references stand for."""
        references = guidance.references
        if not references:
            return NO_MARKS

        def infer() -> Marks:
            if guidance.overall:
                return overall_marks(self.scene, references)
            return matched_marks(self.scene, [self.model.example(lab) for lab in references])

        return self._inferred.get((guidance.overall, *map(_identity, references)), infer)

    def prompt_marks(self, guidance: Guidance) -> Marks:
        """The marks that the prompt stands for."""
        if not guidance.prompt:
            return NO_MARKS
        from retint.methods.words.marks import prompt_marks

        words = guidance.prompt, guidance.detector
        return self._inferred.get(words, lambda: prompt_marks(self.scene, *words))

    def _automatic(self, guidance: Guidance) -> Floats:
        rng = np.random.default_rng([guidance.seed, guidance.variant]) if guidance.variant else None
        if guidance.palette:
            key = guidance.palette, guidance.seed, guidance.variant
            return self._maps.get(key, lambda: with_palette(self.scene, guidance.palette, rng))
        return variant(self.scene, rng) if rng else self.scene.bold

    def _yielding(self, marks: Marks, stronger: Marks) -> Marks:
        """Those of `marks` that lie where `stronger` ones leave the color open."""
        if not (len(marks) and len(stronger)):
            return marks
        undecided = self.scene.follow(stronger)[2][..., 0] < OVERRULED
        return marks[undecided[marks.cells(undecided.shape)]]


def _identity(reference: Floats) -> tuple[object, ...]:
    return reference.shape, hashlib.sha256(np.ascontiguousarray(reference).data).digest()


BUILTIN = Builtin()
