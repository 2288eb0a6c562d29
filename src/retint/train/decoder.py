"""The built-in design's decoder: from the encoder's tokens to color, at four cells a token."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from retint.methods.builtin.encoder import FEATURES
from retint.methods.builtin.spread import OBJECT, PART, THING
from retint.train.layers import Enlarge, Residual, softplus
from retint.train.surfaces import EdgeFinder
from retint.train.transformer import Block

WIDTH, MIDDLE, FINE = 192, 64, 40
MIXTURE_COMPONENTS = 6
CHROMA_UNIT = 20.0
THING_POSITION_SCALE = 2.5
FEATURE_DROPOUT = 0.1
# The channels of a descriptor before its thing, less two positions.
LEARNED = THING.start - 4


class Decoded(NamedTuple):
    """Maps (N, channels, rows, columns). The mixture has half the others' rows and columns."""

    raw: Tensor
    boldness: Tensor
    descriptors: Tensor
    mixture: Tensor
    edges: Tensor


class Decoder(nn.Module):
    """Takes `gray` (N, 1, 8h, 8w) in 0..1 and `tokens` (N, 1 + h·w, FEATURES)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channels = channels
        self.fine_gray = nn.Sequential(nn.Conv2d(1, 24, 4, 2, 1), nn.ReLU())
        self.middle_gray = nn.Sequential(nn.Conv2d(24, 32, 4, 2, 1), nn.ReLU())
        self.token_gray = nn.Conv2d(32, WIDTH, 2, 2)
        self.entry = nn.Linear(FEATURES, WIDTH)
        self.blocks = nn.Sequential(*(Block(WIDTH, 3, 2 * WIDTH) for _ in range(3)))
        self.norm = nn.LayerNorm(WIDTH)
        self.to_middle, self.to_fine = Enlarge(WIDTH, MIDDLE), Enlarge(MIDDLE, FINE)
        self.middle_skip, self.fine_skip = nn.Conv2d(32, MIDDLE, 1), nn.Conv2d(24, FINE, 1)
        self.token_skip = Enlarge(FEATURES, MIDDLE)
        self.middle = nn.Sequential(*(Residual(MIDDLE) for _ in range(3)))
        self.fine = nn.Sequential(*(Residual(FINE) for _ in range(3)))
        self.mixture = nn.Conv2d(MIDDLE, 4 * MIXTURE_COMPONENTS, 1)
        self.head = nn.Conv2d(FINE, channels + 2 + LEARNED, 1)
        self.head.weight.data *= 0.3
        self.log_position_scales = nn.Parameter(torch.tensor([0.3, 2.0]))
        thing = THING.stop - THING.start - 2
        self.middle_thing, self.fine_thing = Enlarge(MIDDLE, thing), nn.Conv2d(FINE, thing, 1)
        self.edges = EdgeFinder(FINE)

    def forward(self, gray: Tensor, tokens: Tensor) -> Decoded:
        fine_gray = self.fine_gray(4 * gray - 2)
        middle_gray = self.middle_gray(fine_gray)
        grid = self.token_gray(middle_gray)
        # Whole features are dropped, or the decoder learns each picture's colors by heart.
        kept = functional.dropout(torch.ones_like(tokens[:, :1]), FEATURE_DROPOUT, self.training)
        tokens = tokens * kept
        patches = tokens[:, 1:].transpose(1, 2).reshape(grid.shape[0], FEATURES, *grid.shape[2:])
        tokens = self.entry(tokens) + functional.pad(grid.flatten(2).transpose(1, 2), (0, 0, 1, 0))
        grid = self.norm(self.blocks(tokens)[:, 1:]).transpose(1, 2).reshape(grid.shape)
        skips = self.token_skip(patches) + self.middle_skip(middle_gray)
        middle = self.middle(self.to_middle(grid) + skips)
        fine = self.fine(self.to_fine(middle) + self.fine_skip(fine_gray))
        raw, boldness, learned = self.head(fine).float().split([self.channels, 2, LEARNED], dim=1)
        things = (self.middle_thing(middle) + self.fine_thing(fine)).float()
        descriptors, mixture = self._describe(learned, things), _mixture(self.mixture(middle))
        return Decoded(raw, CHROMA_UNIT * boldness, descriptors, mixture, self.edges(gray, fine))

    def _describe(self, learned: Tensor, things: Tensor) -> Tensor:
        """Lay out the channels as `spread` reads them."""
        objects, parts, positive = learned.tensor_split([OBJECT.stop - 2, PART.stop - 4], dim=1)
        ones = torch.ones_like(learned[:, :1]).detach()
        side = ones.sum((2, 3), keepdim=True).sqrt()
        position = torch.cat([ones.cumsum(2), ones.cumsum(3)], dim=1) / side - 0.5
        wide, narrow = self.log_position_scales.exp()
        positive = softplus(positive) + 0.01
        kernels = [objects, position * wide, parts, position * narrow, positive]
        return torch.cat([*kernels, things, position * THING_POSITION_SCALE], dim=1)


def _mixture(raw: Tensor) -> Tensor:
    """Round Gaussians over ab: all the log weights, then the a*, the b* and the deviations."""
    weights, a, b, deviations = raw.float().chunk(4, dim=1)
    deviations = 1.5 + 8 * softplus(deviations)
    return torch.cat([weights.log_softmax(1), CHROMA_UNIT * a, CHROMA_UNIT * b, deviations], dim=1)
