"""A method made of one ONNX file that maps `lightness` to chroma."""

from pathlib import Path

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.methods.contract import Description, Guidance, Method
from retint.methods.runtime import Network


class OnnxModel(Method):
    """Takes L* (1, 1, H, W) at a fixed size, and gives a* and b* (1, 2, h, w)."""

    def __init__(self, path: Path, name: str) -> None:
        self.description = Description(name, "An ONNX model", trained=True)
        self._network = Network(path)

    def chroma(self, lightness: Floats, guidance: Guidance) -> Floats:
        [expected] = self._network.load().get_inputs()
        chroma = self._network(**{expected.name: resize(lightness, expected.shape[2:])[None, None]})
        return chroma[0].squeeze(0).transpose(1, 2, 0)

    def load(self) -> None:
        self._network.load()

    def fingerprint(self) -> str:
        return self._network.digest
