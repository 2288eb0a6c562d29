"""DeOldify (Antic, 2019): a U-Net on a ResNet, from and to ImageNet-normalized RGB."""

import torch
from torch import Tensor, nn

from retint.methods.published.networks.unet import Shuffle, Up, unit, wide_up

# The encoder's children whose outputs the decoder joins, in the order that it does.
SKIPS = 6, 5, 4, 2


class _Residual(nn.Module):
    """A block of torchvision's ResNet, whose convolutions have the given (kernel, width)."""

    def __init__(self, inputs: int, layers: list[tuple[int, int]], stride: int) -> None:
        super().__init__()
        self._depth, width = len(layers), inputs
        strided = [kernel for kernel, _ in layers].index(3)
        for n, (kernel, outputs) in enumerate(layers):
            step = stride if n == strided else 1
            convolution = nn.Conv2d(width, outputs, kernel, step, kernel // 2, bias=False)
            self.add_module(f"conv{n + 1}", convolution)
            self.add_module(f"bn{n + 1}", nn.BatchNorm2d(outputs))
            width = outputs
        self.downsample = nn.Sequential()
        if width != inputs:
            self.downsample.append(nn.Conv2d(inputs, width, 1, stride, bias=False))
            self.downsample.append(nn.BatchNorm2d(width))

    def forward(self, features: Tensor) -> Tensor:
        shortcut = self.downsample(features)
        for n in range(1, self._depth + 1):
            features = self.get_submodule(f"bn{n}")(self.get_submodule(f"conv{n}")(features))
            features = (features + shortcut if n == self._depth else features).relu_()
        return features


def _resnet(*, deep: bool) -> nn.Sequential:
    """ResNet-101 or ResNet-34, without its classifier."""
    stem = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64), nn.ReLU()
    network, inputs = nn.Sequential(*stem, nn.MaxPool2d(3, 2, 1)), 64
    for width, count in zip((64, 128, 256, 512), (3, 4, 23 if deep else 6, 3), strict=True):
        layers = [(1, width), (3, width), (1, 4 * width)] if deep else [(3, width), (3, width)]
        first = _Residual(inputs, layers, stride=1 if width == 64 else 2)
        inputs = layers[-1][1]
        network.append(
            nn.Sequential(first, *(_Residual(inputs, layers, 1) for _ in range(1, count)))
        )
    return network


class _Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (
            nn.Conv1d(width, outputs, 1, bias=False) for outputs in (width // 8, width // 8, width)
        )
        self.gamma = nn.Parameter(torch.zeros(1))

    def forward(self, features: Tensor) -> Tensor:
        flat = features.flatten(2)
        # The scores are unscaled, and sum to one over the queries rather than the keys.
        scores = (self.key(flat).transpose(1, 2) @ self.query(flat)).softmax(-1)
        attended: Tensor = self.value(flat) @ scores.transpose(1, 2)
        return features + self.gamma * attended.view_as(features)


def _deep_up(inputs: int, skip: int, outputs: int) -> Up:
    first, second = unit(inputs // 2 + skip, outputs), unit(outputs, outputs)
    return Up(inputs, inputs // 2, skip, conv1=first, conv2=second)


class _ResidualPair(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        halves = ((nn.Conv2d(width, width, 3, padding=1), nn.ReLU(inplace=True)) for _ in range(2))
        self.layers = nn.Sequential(*(nn.Sequential(*half) for half in halves))

    def forward(self, features: Tensor) -> Tensor:
        return features + torch.as_tensor(self.layers(features))


class DeOldify(nn.Module):
    """The wide design is the stable and video models'; the other is the artistic model's."""

    def __init__(self, *, wide: bool) -> None:
        super().__init__()
        make_up = wide_up if wide else _deep_up
        skips = (1024, 512, 256, 64) if wide else (256, 128, 64, 64)
        widths = (2048, 512, 512, 512, 256) if wide else (512, 768, 768, 672, 300)
        ups = [make_up(widths[n], skips[n], widths[n + 1]) for n in range(4)]
        *_, attending = ups[1].children()
        attending.add_module("3", _Attention(widths[2]))
        deepest, last = widths[0], widths[-1]
        self.layers = nn.ModuleList(
            [
                _resnet(deep=wide),
                nn.BatchNorm2d(deepest),
                nn.ReLU(),
                nn.Sequential(unit(deepest, 2 * deepest), unit(2 * deepest, deepest)),
                *ups,
                Shuffle(last, last),
                nn.Identity(),
                _ResidualPair(last + 3),
                nn.Sequential(nn.Conv2d(last + 3, 3, 1)),
            ]
        )

    def forward(self, rgb: Tensor) -> Tensor:
        return 6 * self.finish(self.half_size(rgb), rgb).sigmoid() - 3

    def half_size(self, rgb: Tensor) -> Tensor:
        features, encoded = rgb, []
        for child in self.layers[0].children():
            encoded.append(features := child(features))
        for layer in self.layers[1:4]:
            features = layer(features)
        for up, skip in zip(self.layers[4:8], SKIPS, strict=True):
            features = up(features, encoded[skip])
        return features

    def finish(self, features: Tensor, rgb: Tensor) -> Tensor:
        joined = torch.cat([self.layers[8](features), rgb], 1)
        return torch.as_tensor(self.layers[11](self.layers[10](joined)))
