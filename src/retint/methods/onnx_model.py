"""A method made of one ONNX file. docs/own-models.md states the contract."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from retint.color.lab import Floats, gray_of
from retint.color.pixels import Shape, fitted, resize
from retint.errors import UsageError
from retint.guidance.marks import NO_MARKS, Marks
from retint.methods.contract import Description, Guidance, Kind, Method
from retint.methods.exchange import chroma_of
from retint.methods.runtime import Network

HINT_INPUTS = {"hints", "hinted"}
# Models are trained on patches of color, and pay little heed to a single pixel.
HINT_PATCH = 5, 5
# A model that takes any size gets about this many pixels, in sides that any U-Net can halve.
FREE_PIXELS, FREE_STEP = 512 * 512, 32
_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(double)": np.float64}


class OnnxModel(Method):
    """Takes L* (1, 1, H, W) or gray RGB (1, 3, H, W); gives chroma (1, 2, h, w) or RGB."""

    def __init__(self, path: Path, name: str) -> None:
        self._network = Network(path)
        self._network.plans_memory = False
        inputs = {each.name: each for each in self._network.load().get_inputs()}
        self._takes_hints = inputs.keys() >= HINT_INPUTS
        pictures = [inputs[key] for key in inputs if not (self._takes_hints and key in HINT_INPUTS)]
        if len(pictures) != 1 or not _is_picture(pictures[0]):
            found = ", ".join(f"{each.name} {each.type} {each.shape}" for each in inputs.values())
            raise UsageError(
                f"{path} must take floats, as L* (1, 1, H, W) or RGB (1, 3, H, W), and optionally "
                f"`hints` and `hinted`; it takes {found or 'nothing'}"
            )
        [self._input] = pictures
        takes = {Kind.MARKS} if self._takes_hints else set()
        self.description = Description(name, "An ONNX model", takes, trained=True)

    def chroma(self, lightness: Floats, guidance: Guidance) -> Floats:
        seen = resize(lightness, self.input_shape(lightness.shape))
        picture = seen if self._input.shape[1] == 1 else gray_of(seen)
        return chroma_of(self.run(picture, guidance.marks), str(self._network.path))

    def input_shape(self, shape: Shape) -> list[int]:
        """The rows and columns at which the model sees a picture of that shape."""
        most = FREE_PIXELS // FREE_STEP**2
        steps = (min(count, most // 2) for count in fitted(shape, most))
        return [
            fixed if isinstance(fixed, int) else FREE_STEP * max(count, 2)
            for fixed, count in zip(self._input.shape[2:], steps, strict=True)
        ]

    def run(self, picture: Floats, marks: Marks = NO_MARKS) -> Floats:
        """The model's first output (h, w, C) for one plane (H, W) in the model's own units."""
        inputs = {self._input.name: np.stack([picture] * self._input.shape[1])}
        if self._takes_hints:
            inputs |= _hint_planes(marks, picture.shape)
        batch = {key: value[None].astype(_TYPES[self._input.type]) for key, value in inputs.items()}
        try:
            output = np.asarray(self._network(**batch)[0])
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            raise UsageError(f"{self._network.path} failed to run: {error}") from error
        if output.ndim != 4 or output.shape[:2] not in ((1, 2), (1, 3)):
            raise UsageError(
                f"{self._network.path} must give chroma (1, 2, h, w) or RGB (1, 3, h, w), "
                f"not {output.shape}"
            )
        return np.ascontiguousarray(output[0].transpose(1, 2, 0))

    def fingerprint(self) -> str:
        return self._network.digest


def _is_picture(tensor: Any) -> bool:
    return tensor.type in _TYPES and len(tensor.shape) == 4 and tensor.shape[1] in (1, 3)


def _hint_planes(marks: Marks, shape: Shape) -> dict[str, Floats]:
    chroma, marked = marks.raster(shape)
    sums = cv2.boxFilter(np.dstack([chroma, marked]), -1, HINT_PATCH, normalize=False)
    planes = np.moveaxis(sums / np.maximum(sums[..., 2:], 1), -1, 0)
    return {"hints": planes[:2], "hinted": planes[2:]}
