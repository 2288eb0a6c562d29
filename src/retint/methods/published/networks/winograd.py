"""3 × 3 convolutions with a quarter of the multiplications (Lavin and Gray, 2016).

Neither PyTorch nor ONNX Runtime does this on a processor, and such layers are most of the work.
Each 4 × 4 tile of the output comes from a 6 × 6 tile of the input by three matrix products.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn

# Narrower layers spend more on the transforms than they save, and smaller maps on reading weights.
FEWEST_CHANNELS, FEWEST_PIXELS = 128, 64 * 64
# Tiles are taken a strip at a time, so that they stay in the processor's cache.
TILES_PER_STRIP = 400

_INPUT = [
    [4, 0, -5, 0, 1, 0],
    [0, -4, -4, 1, 1, 0],
    [0, 4, -4, -1, 1, 0],
    [0, -2, -1, 2, 1, 0],
    [0, 2, -1, -2, 1, 0],
    [0, 4, 0, -5, 0, 1],
]
_KERNEL = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
_OUTPUT = [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]]
INPUT, KERNEL, OUTPUT = (
    torch.tensor(np.kron(matrix, matrix), dtype=torch.float32)
    for matrix in (_INPUT, _KERNEL, _OUTPUT)
)


class _Tiled(torch.autograd.Function):
    """Maps pixels (1, H, W, C) and a transformed kernel (36, C, K) to (1, H, W, K), in ONNX."""

    @staticmethod
    def forward(_: Any, pixels: Tensor, kernel: Tensor, size: tuple[int, int, int, int]) -> Tensor:
        # Tracing needs only the shape. Doing the sums would take it gigabytes.
        height, width, _inputs, outputs = size
        return pixels.new_zeros(1, height, width, outputs)

    @staticmethod
    def symbolic(graph: Any, pixels: Any, kernel: Any, size: tuple[int, int, int, int]) -> Any:
        height, width, inputs, outputs = size

        def constant(value: ArrayLike) -> Any:
            return graph.op("Constant", value_t=torch.tensor(value))

        def shaped(value: Any, *shape: int) -> Any:
            return graph.op("Reshape", value, constant(shape))

        below, beside = 1 + -height % 4, 1 + -width % 4
        padded = graph.op("Pad", pixels, constant([0, 1, 1, 0, 0, below, beside, 0]))
        padded = shaped(padded, -1, inputs)
        spread, collect = (graph.op("Constant", value_t=matrix) for matrix in (INPUT, OUTPUT))
        strips = []
        for taken, placed in _strips(height, width):
            tiles = shaped(graph.op("Gather", padded, constant(taken)), 36, -1)
            tiles = shaped(graph.op("MatMul", spread, tiles), 36, -1, inputs)
            tiles = shaped(graph.op("MatMul", tiles, kernel), 36, -1)
            tiles = shaped(graph.op("MatMul", collect, tiles), -1, outputs)
            strips.append(graph.op("Gather", tiles, constant(placed)))
        return shaped(graph.op("Concat", *strips, axis_i=0), 1, height, width, outputs)


def _strips(height: int, width: int) -> Iterator[tuple[NDArray[np.int32], NDArray[np.int32]]]:
    """For each strip, which padded pixels its tiles take, and which results its pixels are."""
    rows, columns = -(-height // 4), -(-width // 4)
    numbers = np.arange((4 * rows + 2) * (4 * columns + 2), dtype=np.int32)
    tiles = sliding_window_view(numbers.reshape(4 * rows + 2, -1), (6, 6))[::4, ::4]
    for strip in np.array_split(tiles, min(rows, max(1, rows * columns // TILES_PER_STRIP))):
        results = np.arange(16 * len(strip) * columns, dtype=np.int32).reshape(4, 4, -1, columns)
        placed = results.transpose(2, 0, 3, 1).reshape(-1, 4 * columns)[:height, :width]
        yield strip.reshape(-1, 36).T.flatten(), placed.flatten()
        height -= len(placed)


class Winograd(nn.Module):
    """Stands in for `convolution` in one export, of one picture of a fixed size."""

    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        self.convolution = convolution
        self._kernel: Tensor | None = None

    def forward(self, features: Tensor) -> Tensor:
        layer, (height, width) = self.convolution, map(int, features.shape[2:])
        if height * width < FEWEST_PIXELS or not torch.onnx.is_in_onnx_export():
            return torch.as_tensor(layer(features))
        if self._kernel is None:
            # The file holds the small kernel, and the runtime transforms it on loading.
            taps = layer.weight.permute(2, 3, 1, 0).reshape(9, -1)
            self._kernel = (KERNEL @ taps).view(36, layer.in_channels, -1)
        size = height, width, layer.in_channels, layer.out_channels
        result: Tensor = _Tiled.apply(features.permute(0, 2, 3, 1), self._kernel, size)
        return (result if layer.bias is None else result + layer.bias).permute(0, 3, 1, 2)


def use_winograd(network: nn.Module) -> None:
    for name, layer in list(network.named_modules()):
        if (
            isinstance(layer, nn.Conv2d)
            and (layer.kernel_size, layer.stride, layer.padding) == ((3, 3), (1, 1), (1, 1))
            and min(layer.in_channels, layer.out_channels) >= FEWEST_CHANNELS
        ):
            network.set_submodule(name, Winograd(layer))
