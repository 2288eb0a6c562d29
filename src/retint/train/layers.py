"""Layers for maps (N, channels, rows, columns)."""

from torch import Tensor, nn
from torch.nn import functional


def softplus(values: Tensor) -> Tensor:
    """In 64 bits, because ONNX Runtime's own rounds differently with each count of threads."""
    exact = values.double()
    return (exact.clamp(min=0) + ((-exact.abs()).exp() + 1).log()).float()


class Convolution(nn.Linear):
    """A convolution whose weights are stored as a matrix, so that Muon trains them."""

    def __init__(self, width: int, side: int) -> None:
        super().__init__(side * side * width, width)
        self.side = side

    def forward(self, input: Tensor) -> Tensor:
        kernel = self.weight.view(self.out_features, self.side, self.side, -1).permute(0, 3, 1, 2)
        return functional.conv2d(input, kernel, self.bias, padding=self.side // 2)


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.spatial, self.mix = Convolution(width, 3), Convolution(width, 1)

    def forward(self, cells: Tensor) -> Tensor:
        update: Tensor = self.mix(self.spatial(cells).relu())
        return cells + update


class Enlarge(nn.Linear):
    """Doubles a map's size. It starts as plain repetition, which leaves no checkerboard."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, 4 * outputs, bias=False)
        self.outputs = outputs
        self.weight.data = self.weight.data[:outputs].repeat(4, 1)

    def forward(self, input: Tensor) -> Tensor:
        count, _, rows, columns = input.shape
        cells = super().forward(input.permute(0, 2, 3, 1))
        cells = cells.reshape(count, rows, columns, 2, 2 * self.outputs).transpose(2, 3)
        return cells.reshape(count, 2 * rows, 2 * columns, self.outputs).permute(0, 3, 1, 2)
