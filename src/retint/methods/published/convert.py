"""Turns a checkpoint into an ONNX file that follows the contract for anyone's model."""

from pathlib import Path

import torch
from torch import Tensor, nn

from retint.methods.export import IMAGENET_DEVIATION, IMAGENET_MEAN, export_onnx, normalize_imagenet
from retint.methods.published.checkpoint import load_checkpoint
from retint.methods.published.networks.ddcolor import DDColor
from retint.methods.published.networks.deoldify import DeOldify
from retint.methods.published.networks.quick import QUICKER
from retint.methods.published.networks.winograd import use_winograd
from retint.methods.published.networks.zhang import Zhang2016, Zhang2017

ARCHITECTURES: dict[str, tuple[type[nn.Module], dict[str, bool]]] = {
    "zhang2016": (Zhang2016, {}),
    "zhang2017": (Zhang2017, {}),
    "deoldify-artistic": (DeOldify, {"wide": False}),
    "deoldify-stable": (DeOldify, {"wide": True}),
    "ddcolor-large": (DDColor, {"tiny": False}),
    "ddcolor-tiny": (DDColor, {"tiny": True}),
}


def load_network(architecture: str, checkpoint: Path, *, quick: bool = False) -> nn.Module:
    """The network as its makers compute it, or with the same sums in a `quick` order for export."""
    design, options = ARCHITECTURES[architecture]
    with torch.device("meta"):
        network = (QUICKER.get(design, design) if quick else design)(**options)
    load_checkpoint(network, checkpoint, architecture)
    if quick:
        use_winograd(network)
    return network.eval().requires_grad_(False)


def convert(network: nn.Module, side: int, target: Path) -> None:
    channels, output = {"rgb": 3}, "chroma"
    if isinstance(network, Zhang2016):
        channels = {"lightness": 1}
    elif isinstance(network, Zhang2017):
        channels = {"lightness": 1, "hints": 2, "hinted": 1}
    elif isinstance(network, DeOldify):
        network, output = _Unnormalized(network).eval(), "colored"
    example = {name: torch.zeros(1, count, side, side) for name, count in channels.items()}
    export_onnx(network, example, {}, [output], target)


class _Unnormalized(nn.Module):
    """From and to RGB in 0..1."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, rgb: Tensor) -> Tensor:
        colored: Tensor = self.network(normalize_imagenet(rgb))
        return colored * IMAGENET_DEVIATION + IMAGENET_MEAN
