"""Coloring pictures from Python."""

import os
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack, overload

import numpy as np

from retint.color.gamut import lab_to_rgb
from retint.color.lab import Floats
from retint.color.pixels import Pixels
from retint.guidance.colors import RGB, Hint, parse_color
from retint.guidance.marks import Marks
from retint.media.memory import Picture, load, to_pillow
from retint.methods.device import device_name, on_device
from retint.methods.registry import DEFAULT, MethodLike, find_method
from retint.photo.canvas import Canvas
from retint.photo.settings import Settings, Steering

if TYPE_CHECKING:
    from PIL import Image


Weights = str | os.PathLike[str] | None


class Choice(NamedTuple):
    color: RGB
    probability: float


class Session:
    """One picture, analyzed once, to be colored many times with different guidance.

    Results are arrays if `image` is an array, and Pillow images otherwise.
    """

    def __init__(
        self,
        image: Picture,
        *,
        method: MethodLike = DEFAULT,
        weights: Weights = None,
        device: str | None = None,
        recolor: bool = False,
    ) -> None:
        self._still = load(image)
        self._array_type = image.dtype if isinstance(image, np.ndarray) else None
        self._device = device_name(device)
        with on_device(self._device):
            self.canvas = Canvas(self._still.pixels, find_method(method, weights), recolor=recolor)

    def colorize(self, **steering: Unpack[Steering]) -> Any:
        """Color the picture, as `retint.colorize` does."""
        settings = Settings.parse(self.canvas.method, **steering)
        with on_device(self._device):
            results = [self._result(chroma, settings) for chroma in self.canvas.variants(settings)]
        return results[0] if steering.get("variants") is None else results

    def uncertainty(self, **steering: Unpack[Steering]) -> Floats:
        """The expected error of the color at each pixel (H, W), in ab units."""
        settings = Settings.parse(self.canvas.method, **steering)
        return self.canvas.uncertainty(settings.guidance(self._still.pixels))

    def likeliest_colors(self, x: float, y: float, count: int = 5) -> list[Choice]:
        """The model's distinct choices for a pixel, at its lightness, likeliest first."""
        point = Marks.from_hints([Hint(x, y, (0, 0, 0))], self._still.pixels.shape)
        scene = self.canvas.scene
        lightness = scene.lightness[point.cells(scene.lightness.shape)].item()
        [row], [column] = point.cells(scene.mixture.weights.shape)
        return [
            Choice(parse_color(lab_to_rgb([lightness, *chroma], np.uint8).tolist()), probability)
            for chroma, probability in scene.mixture.likeliest(row, column, count)
        ]

    def _result(self, chroma: Floats, settings: Settings) -> Pixels | Image.Image:
        pixels = self.canvas.compose(chroma)
        if self._array_type is not None:
            return pixels.astype(self._array_type, copy=False)
        return to_pillow(pixels, self._still.metadata, settings.provenance())


@overload
def colorize(
    image: Pixels,
    *,
    method: MethodLike = ...,
    weights: Weights = ...,
    device: str | None = ...,
    recolor: bool = ...,
    **steering: Unpack[Steering],
) -> Pixels: ...


@overload
def colorize(
    image: str | os.PathLike[str] | Image.Image,
    *,
    method: MethodLike = ...,
    weights: Weights = ...,
    device: str | None = ...,
    recolor: bool = ...,
    **steering: Unpack[Steering],
) -> Image.Image: ...


def colorize(
    image: Picture,
    *,
    method: MethodLike = DEFAULT,
    weights: Weights = None,
    device: str | None = None,
    recolor: bool = False,
    **steering: Unpack[Steering],
) -> Any:
    """Color a black-and-white picture.

    Args:
        image: A path, a Pillow image, or a gray or RGB array (uint8, uint16, or float in 0..1).
        method: A name from `retint methods`, a training run's folder, or an ONNX file.
        weights: A published model's checkpoint, in place of the download.
        device: `"cpu"`, the default, or `"cuda"`.
        recolor: Accept a picture that already has color, and replace that color.
        strokes: A layer of colored strokes, in any of the forms that `image` takes.
        hints: Points as `(x, y, color)` or `"X,Y,COLOR"`.
        reference: One or more color pictures to take colors from.
        overall: Take only the references' overall colors.
        swatches: For `welsh`, boxes that pair the reference with the picture.
        palette: Colors for the free choices, as a list or `"#a33,navy"`.
        prompt: Colors in words, such as `"a red car"`.
        detector: The model that finds the things a prompt names.
        variants: Return a list of that many colorings; the first is the likeliest.
        seed: Chooses the other variants.
        saturation: A factor on the chroma, from 0 to 4.

    Returns:
        For an array, an RGB array of the same type; otherwise a Pillow image. Alpha is kept.

    Raises:
        RetintError: The picture cannot be read or already has color, or the guidance is wrong.
    """
    session = Session(image, method=method, weights=weights, device=device, recolor=recolor)
    return session.colorize(**steering)
