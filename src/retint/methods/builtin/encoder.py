"""The encoder, which sees only the gray picture and runs once."""

from pathlib import Path

from retint.color.lab import Floats
from retint.color.pixels import fitted, resize
from retint.methods.runtime import Network

WEIGHTS = Path(__file__).parent / "weights"
PATCH = 14
FEATURES = 512
TOKENS = 576
FEWEST_ACROSS = 6


def on_grid(lightness: Floats, tokens: int) -> Floats:
    """The picture in about that many whole patches, in its own aspect unless that is extreme."""
    counts = fitted(lightness.shape, tokens)
    grid = [min(max(n, FEWEST_ACROSS), tokens // FEWEST_ACROSS) for n in counts]
    return resize(lightness, [n * PATCH for n in grid])


class Encoder(Network):
    def __init__(self, folder: Path = WEIGHTS, threads: int | None = None) -> None:
        super().__init__(folder / "encoder.onnx", threads)

    def tokens(self, lightness: Floats) -> Floats:
        """Map lightness (14h, 14w) to (1 + h·w, FEATURES); the first token is the whole picture."""
        return self(gray=lightness[None, None] / 100)[0].reshape(-1, FEATURES)

    def encode(self, lightness: Floats) -> tuple[Floats, Floats]:
        """The same tokens, as that of the whole picture and the features (h, w, FEATURES)."""
        tokens = self.tokens(lightness)
        return tokens[0], tokens[1:].reshape(len(lightness) // PATCH, -1, FEATURES)
