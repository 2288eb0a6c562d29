"""Zhang, Isola and Efros 2016, and Zhang et al. 2017. Both map L* to a* and b*, in Lab units."""

import torch
from torch import Tensor, nn
from torch.nn import functional

CHROMA_SCALE = 110


def _convolutions(*widths: int, stride: int = 1, dilation: int = 1) -> list[nn.Module]:
    """A convolution and a ReLU between each two widths. Only the last has the stride."""
    layers: list[nn.Module] = []
    for number in range(1, len(widths)):
        step = stride if number == len(widths) - 1 else 1
        convolution = nn.Conv2d(widths[number - 1], widths[number], 3, step, dilation, dilation)
        layers += [convolution, nn.ReLU(inplace=True)]
    return layers


def _block(*widths: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    layers = _convolutions(*widths, stride=stride, dilation=dilation)
    return nn.Sequential(*layers, nn.BatchNorm2d(widths[-1]))


def _double(inputs: int, outputs: int) -> nn.Module:
    return nn.ConvTranspose2d(inputs, outputs, 4, 2, 1)


class _Trunk(nn.Module):
    def __init__(self, inputs: int, stride: int) -> None:
        super().__init__()
        self.model1 = _block(inputs, 64, 64, stride=stride)
        self.model2 = _block(64, 128, 128, stride=stride)
        self.model3 = _block(128, 256, 256, 256, stride=stride)
        self.model4 = _block(256, 512, 512, 512)
        self.model5, self.model6, self.model7 = (
            _block(512, 512, 512, 512, dilation=dilation) for dilation in (2, 2, 1)
        )

    def deepest(self, features: Tensor) -> Tensor:
        for block in (self.model4, self.model5, self.model6, self.model7):
            features = block(features)
        return features


class Zhang2016(_Trunk):
    def __init__(self) -> None:
        super().__init__(inputs=1, stride=2)
        self.model8 = nn.Sequential(
            _double(512, 256), nn.ReLU(), *_convolutions(256, 256, 256), nn.Conv2d(256, 313, 1)
        )
        self.model_out = nn.Conv2d(313, 2, 1, bias=False)

    def forward(self, lightness: Tensor) -> Tensor:
        features = self.model3(self.model2(self.model1((lightness - 50) / 100)))
        chroma = self.model_out(self.model8(self.deepest(features)).softmax(1))
        return CHROMA_SCALE * functional.interpolate(chroma, scale_factor=4, mode="bilinear")


class Zhang2017(_Trunk):
    def __init__(self) -> None:
        super().__init__(inputs=4, stride=1)
        self.model8up = nn.Sequential(_double(512, 256))
        self.model9up = nn.Sequential(_double(256, 128))
        self.model10up = nn.Sequential(_double(128, 128))
        self.model3short8 = nn.Sequential(nn.Conv2d(256, 256, 3, padding=1))
        self.model2short9 = nn.Sequential(nn.Conv2d(128, 128, 3, padding=1))
        self.model1short10 = nn.Sequential(nn.Conv2d(64, 128, 3, padding=1))
        self.model8 = nn.Sequential(nn.ReLU(inplace=True), *_block(256, 256, 256))
        self.model9 = nn.Sequential(nn.ReLU(inplace=True), *_block(128, 128))
        self.model10 = nn.Sequential(
            nn.ReLU(inplace=True), nn.Conv2d(128, 128, 3, padding=1), nn.LeakyReLU(0.2)
        )
        self.model_out = nn.Sequential(nn.Conv2d(128, 2, 1), nn.Tanh())
        # In the checkpoint, but used only in training.
        self.model_class = nn.Sequential(nn.Conv2d(256, 529, 1))

    def forward(self, lightness: Tensor, hints: Tensor, hinted: Tensor) -> Tensor:
        """`hints` are chroma, and `hinted` is 1 where they apply and 0 elsewhere."""
        full = self.model1(torch.cat([(lightness - 50) / 100, hints / CHROMA_SCALE, hinted], 1))
        half = self.model2(full[..., ::2, ::2])
        quarter = self.model3(half[..., ::2, ::2])
        features = self.deepest(quarter[..., ::2, ::2])
        features = self.model8(self.model8up(features) + self.model3short8(quarter))
        features = self.model9(self.model9up(features) + self.model2short9(half))
        features = self.model10(self.model10up(features) + self.model1short10(full))
        return CHROMA_SCALE * torch.as_tensor(self.model_out(features))
