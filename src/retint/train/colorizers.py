"""A network joined with a color space and a loss: the thing that is trained and exported."""

from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from retint.methods.builtin.heads import HEADS
from retint.train import builtin_losses
from retint.train.decoder import Decoded, Decoder
from retint.train.objectives import OBJECTIVES, Classification
from retint.train.recipe import Network, Recipe
from retint.train.samples import GRAY_STEPS, TOKEN_STEPS, Sample
from retint.train.skin_labels import likely_skin, skin_and_people
from retint.train.spaces import CHANNELS, to_chroma, to_space
from retint.train.surfaces import level


class Batch(NamedTuple):
    """`gray` is lightness / 100; `tokens` is empty for a network that reads none."""

    gray: Tensor
    chroma: Tensor
    tokens: Tensor

    @classmethod
    def of(cls, samples: Sample) -> Batch:
        gray, chroma, tokens = (
            torch.as_tensor(samples.get(name, ())).float() for name in cls._fields
        )
        return cls(gray / (100 * GRAY_STEPS), chroma, tokens / TOKEN_STEPS)

    @property
    def target_gray(self) -> Tensor:
        """The gray picture at the size of the chroma."""
        return functional.avg_pool2d(self.gray, self.gray.shape[-1] // self.chroma.shape[-1])


class Colorizer(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.space = recipe.space
        self.objective = OBJECTIVES[recipe.loss](CHANNELS[recipe.space])

    def truth(self, batch: Batch) -> Tensor:
        return to_space(self.space, batch.target_gray, batch.chroma)

    def chroma(self, raw: Tensor) -> Tensor:
        return to_chroma(self.space, self.objective.colors(raw))

    def loss(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def predict(self, batch: Batch) -> Tensor:
        """The chroma that a user would get."""
        raise NotImplementedError


class SmallColorizer(Colorizer):
    """An encoder-decoder with batch norm, ReLU and skips; the objective applies the sigmoid."""

    WIDTHS = (16, 32, 64, 128)

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        steps = list(zip(self.WIDTHS, self.WIDTHS[1:], strict=False))
        self.entry = _layer(1, self.WIDTHS[0])
        self.down = nn.ModuleList(nn.Sequential(_layer(a, b, 2), _layer(b, b)) for a, b in steps)
        self.up = nn.ModuleList(_layer(a + b, a) for a, b in reversed(steps))
        self.head = nn.Conv2d(self.WIDTHS[0], self.objective.channels, 1)

    def raw(self, gray: Tensor) -> Tensor:
        with mixed_precision(self):
            maps = [self.entry(2 * gray - 1)]
            for layer in self.down:
                maps.append(layer(maps[-1]))
            cells = maps.pop()
            for layer in self.up:
                enlarged = functional.interpolate(cells, scale_factor=2.0)
                cells = layer(torch.cat([enlarged, maps.pop()], dim=1))
        raw: Tensor = self.head(cells.float())
        return raw

    def forward(self, lightness: Tensor) -> Tensor:
        return self.chroma(self.raw(lightness / 100))

    def loss(self, batch: Batch) -> Tensor:
        return self.objective.loss(self.raw(batch.gray), batch.gray, self.truth(batch))

    def predict(self, batch: Batch) -> Tensor:
        return self.chroma(self.raw(batch.gray))


class BuiltinColorizer(Colorizer):
    OUTPUTS = ("mean", "boldness", "descriptors", "mixture")
    LOSS_WEIGHTS: ClassVar = {
        "objective": 1.0,
        "boldness": 0.5,
        "dullness": 0.5,
        "skin": 0.7,
        "ashen": 0.7,
        "stain": 0.6,
        "blotch": 0.3,
        "edge": 0.3,
        "wash": 1.0,
        "mixture": 0.3,
        "hint": 3.0,
        "thing": 3.0,
    }

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.decoder, self.heads = Decoder(self.objective.channels), HEADS
        # Most colors lie near the middle of the sigmoid, so a regression wants a gentle slope.
        self.gain = 1.0 if isinstance(self.objective, Classification) else 0.36

    def decode(self, gray: Tensor, tokens: Tensor) -> Decoded:
        with mixed_precision(self):
            decoded: Decoded = self.decoder(gray, tokens)
        return decoded._replace(raw=decoded.raw * self.gain)

    def forward(self, gray: Tensor, tokens: Tensor) -> tuple[Tensor, ...]:
        raw, boldness, descriptors, mixture, edges = self.decode(gray, tokens)
        mean = self.chroma(raw)
        return mean, level(mean + boldness, edges) - mean, descriptors, mixture

    def loss(self, batch: Batch) -> Tensor:
        losses = self.losses(batch, *skin_and_people(batch.tokens, self.heads))
        return torch.stack([self.LOSS_WEIGHTS[name] * loss for name, loss in losses.items()]).sum()

    def losses(self, batch: Batch, skin: Tensor, people: Tensor) -> dict[str, Tensor]:
        """Each term by its name, given where the heads see `skin` and `people`."""
        decoded = self.decode(batch.gray, batch.tokens)
        mean, truth = self.chroma(decoded.raw), batch.chroma
        # Judged by the bold color's error, the edges would learn to level nothing.
        bold = level(mean.detach() + decoded.boldness, decoded.edges.detach())
        gray = batch.target_gray
        # A doubtful cell would spread its little weight over whole walls.
        skin = (2 * likely_skin(skin, truth) - 0.5).clamp(0, 1)
        return {
            "objective": self.objective.loss(decoded.raw, gray, self.truth(batch)),
            "boldness": builtin_losses.boldness_loss(bold, truth),
            "dullness": builtin_losses.dullness_loss(bold, truth, skin),
            "skin": builtin_losses.skin_loss(bold, truth, skin),
            "ashen": builtin_losses.ashen_loss(bold, gray, skin),
            "stain": builtin_losses.stain_loss(bold, truth, skin),
            "blotch": builtin_losses.blotch_loss(bold, truth),
            "edge": builtin_losses.edge_loss(decoded.edges, truth, skin),
            "wash": builtin_losses.wash_loss(bold, truth, skin, people),
            "mixture": builtin_losses.mixture_loss(decoded.mixture, truth),
            "hint": builtin_losses.hint_loss(mean, decoded.descriptors, truth),
            "thing": builtin_losses.thing_loss(decoded.descriptors, truth),
        }

    def predict(self, batch: Batch) -> Tensor:
        mean, boldness, *_ = self.forward(batch.gray, batch.tokens)
        return mean + boldness


COLORIZERS: dict[Network, type[Colorizer]] = {
    Network.BUILTIN: BuiltinColorizer,
    Network.SMALL: SmallColorizer,
}


def _layer(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def mixed_precision(network: nn.Module) -> torch.autocast:
    """Train in bfloat16 where the processor has it; emulated, it is slower than float32."""
    device = next(network.parameters()).device.type
    native = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if device == "cuda"
        else torch.cpu.get_capabilities().get("avx512_bf16", False)
    )
    return torch.autocast(device, torch.bfloat16, enabled=network.training and native)
