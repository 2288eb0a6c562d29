"""The encoder, which sees only the gray picture and runs once."""

from pathlib import Path

from retint.color.lab import Floats
from retint.color.pixels import Shape, fitted
from retint.methods.runtime import Network

WEIGHTS = Path(__file__).parent / "weights"
PATCH = 14
FEATURES = 512
TOKENS = 576
FEWEST_ACROSS = 6


def token_grid(shape: Shape, tokens: int = TOKENS) -> tuple[int, int]:
    """Rows and columns of patches, in the picture's aspect unless that is extreme."""
    rows, columns = (
        min(max(n, FEWEST_ACROSS), tokens // FEWEST_ACROSS) for n in fitted(shape, tokens)
    )
    return rows, columns


class Encoder(Network):
    def __init__(self, folder: Path = WEIGHTS, threads: int | None = None) -> None:
        super().__init__(folder / "encoder.onnx", threads)

    def tokens(self, lightness: Floats) -> Floats:
        """Map lightness (14h, 14w) to (1 + h·w, FEATURES); the first token is the whole picture."""
        return self(gray=lightness[None, None] / 100)[0].reshape(-1, FEATURES)
