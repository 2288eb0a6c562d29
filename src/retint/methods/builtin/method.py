"""The built-in model as a method. Every kind of guidance becomes marks for its scene."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.guidance.marks import NO_MARKS, Marks
from retint.methods.builtin.encoder import PATCH, TOKENS, WEIGHTS, Encoder, token_grid
from retint.methods.builtin.matching import Example, matched_marks
from retint.methods.builtin.mixture import Mixture
from retint.methods.builtin.overall import overall_marks
from retint.methods.builtin.palette import with_palette
from retint.methods.builtin.recent import Recent
from retint.methods.builtin.scene import BOLDNESS, Scene
from retint.methods.builtin.variants import variant
from retint.methods.contract import Description, Guidance, Kind, Method
from retint.methods.runtime import Network

DECODER_PIXELS_PER_PATCH = 8
KEPT_REFERENCES, KEPT_MARKS = 64, 8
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
        self._encoder = Encoder(folder)
        self._decoder = Network(folder / "decoder.onnx")
        self._examples = Recent[Example](KEPT_REFERENCES)

    def scene(self, lightness: Floats, tokens: int = TOKENS) -> Scene:
        """Run both networks, on about that many patches."""
        rows, columns = token_grid(lightness.shape, tokens)
        seen = resize(lightness, (rows * PATCH, columns * PATCH))
        encoded = self._encoder.tokens(seen)
        gray = resize(seen, [side * DECODER_PIXELS_PER_PATCH for side in (rows, columns)]) / 100
        mean, boldness, descriptors, mixture = (
            np.ascontiguousarray(np.moveaxis(output[0], 0, -1))
            for output in self._decoder(gray=gray[None, None], tokens=encoded[None])
        )
        features = encoded[1:].reshape(rows, columns, -1)
        bold = mean + BOLDNESS * boldness
        return Scene(lightness, features, mean, bold, descriptors, Mixture.of(mixture))

    def example(self, reference: Floats) -> Example:
        """A Lab picture (H, W, 3), analyzed for matching once however often it is given."""
        return self._examples.get(
            _identity(reference),
            lambda: Example.of(self.scene(reference[..., 0]), reference[..., 1:]),
        )

    def prepare(self, lightness: Floats) -> "ScenePainter":
        return ScenePainter(self, self.scene(lightness))

    def chroma(self, lightness: Floats, guidance: Guidance) -> Floats:
        return self.prepare(lightness)(guidance)

    def load(self) -> None:
        self._encoder.load()
        self._decoder.load()

    def fingerprint(self) -> str:
        # A decoder is trained for one encoder, so it identifies both.
        return self._decoder.digest


@dataclass(frozen=True)
class ScenePainter:
    model: Builtin
    scene: Scene
    _inferred: Recent[Marks] = field(default_factory=lambda: Recent(KEPT_MARKS), init=False)

    def __call__(self, guidance: Guidance) -> Floats:
        automatic = self.scene.bold
        rng = np.random.default_rng([guidance.seed, guidance.variant]) if guidance.variant else None
        if guidance.palette:
            automatic = with_palette(self.scene, guidance.palette, rng)
        elif rng:
            automatic = variant(self.scene, rng)
        layers = guidance.marks, self.prompt_marks(guidance), self.reference_marks(guidance)
        return self._paint(layers, automatic)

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

    def _paint(self, layers: Sequence[Marks], automatic: Floats) -> Floats:
        """Paint the first layer over the others, which keep only what it leaves open."""
        layers = [marks for marks in layers if len(marks)]
        if not layers:
            return automatic
        strongest, *weaker = layers
        if weaker:
            free = self.scene.follow(strongest)[2][..., 0] < OVERRULED
            automatic = self._paint([m[free[m.cells(free.shape)]] for m in weaker], automatic)
        return self.scene.paint(strongest, automatic)


def _identity(reference: Floats) -> tuple[object, ...]:
    return reference.shape, hashlib.sha256(np.ascontiguousarray(reference).data).digest()


BUILTIN = Builtin()
