"""The U-Net parts that DeOldify takes from fastai, and DDColor from DeOldify.

Spectral and weight normalization are constant once trained, so loading folds them into the weights.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional


def unit(inputs: int, outputs: int) -> nn.Sequential:
    """Batch normalization really does come after the ReLU."""
    convolution = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
    return nn.Sequential(convolution, nn.ReLU(inplace=True), nn.BatchNorm2d(outputs))


def blur(features: Tensor) -> Tensor:
    """Averages each pixel with those above and to its left, against checkerboard patterns."""
    return functional.avg_pool2d(functional.pad(features, (1, 0, 1, 0), "replicate"), 2, 1)


class Shuffle(nn.Module):
    """Enlarges by predicting `scale`² pixels for each one."""

    def __init__(self, inputs: int, outputs: int, scale: int = 2, *, normed: bool = False) -> None:
        super().__init__()
        self.scale = scale
        width = outputs * scale**2
        self.conv = nn.Sequential(nn.Conv2d(inputs, width, 1, bias=not normed))
        if normed:
            self.conv.append(nn.BatchNorm2d(width))

    def forward(self, features: Tensor) -> Tensor:
        return blur(functional.pixel_shuffle(self.conv(features).relu_(), self.scale))


class Up(nn.Module):
    """Doubles the size and joins the encoder's features. Its units are named as in `units`."""

    def __init__(self, inputs: int, enlarged: int, skip: int, **units: nn.Module) -> None:
        super().__init__()
        self.shuf = Shuffle(inputs, enlarged, normed=True)
        self.bn = nn.BatchNorm2d(skip)
        self._units = tuple(units)
        for name, module in units.items():
            self.add_module(name, module)

    def forward(self, features: Tensor, skip: Tensor) -> Tensor:
        features = self.shuf(features)
        if features.shape[2:] != skip.shape[2:]:
            features = functional.interpolate(features, skip.shape[2:])
        features = torch.cat([features, self.bn(skip)], 1).relu()
        for name in self._units:
            features = self.get_submodule(name)(features)
        return features


def wide_up(inputs: int, skip: int, outputs: int) -> Up:
    return Up(inputs, outputs, skip, conv=unit(outputs + skip, outputs))
