"""The built-in model as a method. Every kind of guidance becomes marks for its scene."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.methods.builtin.encoder import PATCH, TOKENS, WEIGHTS, Encoder, token_grid
from retint.methods.builtin.mixture import Mixture
from retint.methods.builtin.scene import BOLDNESS, Scene
from retint.methods.builtin.variants import variant
from retint.methods.contract import Description, Guidance, Kind, Method
from retint.methods.runtime import Network

DECODER_PIXELS_PER_PATCH = 8


class Builtin(Method):
    """The built-in design, with the weights in `folder`."""

    def __init__(self, folder: Path = WEIGHTS, name: str = "builtin") -> None:
        self.description = Description(
            name,
            "Retint's own model: automatic, and steerable",
            takes={Kind.MARKS, Kind.VARIANTS},
            trained=True,
            year=2027,
        )
        self._encoder = Encoder(folder)
        self._decoder = Network(folder / "decoder.onnx")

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

    def __call__(self, guidance: Guidance) -> Floats:
        automatic = self.scene.bold
        if guidance.variant:
            rng = np.random.default_rng([guidance.seed, guidance.variant])
            automatic = variant(self.scene, rng)
        return self.scene.paint(guidance.marks, automatic)


BUILTIN = Builtin()
