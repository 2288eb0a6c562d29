"""DDColor (Kang et al., 2023): neutral sRGB in 0..1 to a* and b*, in Lab units.

A U-Net describes each pixel, and a transformer turns 100 learned queries into colors for it.
"""

import math

import torch
from torch import Tensor, nn

from retint.methods.published.networks.convnext import ConvNeXt
from retint.methods.published.networks.unet import Shuffle, wide_up

WIDTH, QUERIES, HEADS, LAYERS = 256, 100, 8, 9
LEVEL_WIDTHS = 512, 512, 256


def _positions(rows: int, columns: int) -> Tensor:
    """Sines and cosines (rows · columns, 1, WIDTH) of each cell's place, as in DETR."""
    periods = 10000 ** (torch.arange(WIDTH // 4) / (WIDTH // 4))

    def waves(count: int) -> Tensor:
        angles = torch.arange(1, count + 1)[:, None] / (count + 1e-6) * 2 * math.pi / periods
        return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)

    both = torch.broadcast_tensors(waves(rows)[:, None], waves(columns))  # type: ignore[no-untyped-call]
    return torch.cat(both, -1).view(-1, 1, WIDTH)


class _Attend(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self.add_module(name, nn.MultiheadAttention(WIDTH, HEADS))
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, queries: Tensor, identities: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        found, _ = self.get_submodule(self._name)(queries + identities, keys, values)
        return torch.as_tensor(self.norm(queries + found))


class _FeedForward(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.linear1, self.linear2 = nn.Linear(WIDTH, 2048), nn.Linear(2048, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, queries: Tensor) -> Tensor:
        return torch.as_tensor(self.norm(queries + self.linear2(self.linear1(queries).relu())))


class _ColorDecoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query_feat, self.query_embed, self.level_embed = (
            nn.Embedding(count, WIDTH) for count in (QUERIES, QUERIES, len(LEVEL_WIDTHS))
        )
        self.input_proj = nn.ModuleList(nn.Conv2d(width, WIDTH, 1) for width in LEVEL_WIDTHS)
        self.transformer_cross_attention_layers, self.transformer_self_attention_layers = (
            nn.ModuleList(_Attend(name) for _ in range(LAYERS))
            for name in ("multihead_attn", "self_attn")
        )
        self.transformer_ffn_layers = nn.ModuleList(_FeedForward() for _ in range(LAYERS))
        self.decoder_norm = nn.LayerNorm(WIDTH)
        layers = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(3))
        self.color_embed = nn.ModuleDict({"layers": layers})

    def forward(self, levels: list[Tensor]) -> Tensor:
        """The queries' embeddings (QUERIES, WIDTH) for one picture."""
        memories = []
        for level, project, tag in zip(
            levels, self.input_proj, self.level_embed.weight, strict=True
        ):
            values = project(level).flatten(2).permute(2, 0, 1) + tag
            memories.append((values + _positions(*map(int, level.shape[2:])), values))
        queries, identities = self.query_feat.weight[:, None], self.query_embed.weight[:, None]
        for n in range(LAYERS):
            keys, values = memories[n % len(memories)]
            queries = self.transformer_cross_attention_layers[n](queries, identities, keys, values)
            keys = queries + identities
            queries = self.transformer_self_attention_layers[n](queries, identities, keys, queries)
            queries = self.transformer_ffn_layers[n](queries)
        first, second, third = self.color_embed["layers"].children()
        return torch.as_tensor(third(second(first(self.decoder_norm(queries[:, 0])).relu()).relu()))


class _Decoder(nn.Module):
    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        inputs = widths[-1], *LEVEL_WIDTHS[:-1]
        self.layers = nn.ModuleList(map(wide_up, inputs, widths[-2::-1], LEVEL_WIDTHS, strict=True))
        self.last_shuf = Shuffle(WIDTH, WIDTH, scale=4)
        self.color_decoder = _ColorDecoder()

    def forward(self, encoded: list[Tensor]) -> tuple[Tensor, Tensor]:
        """The features at a quarter of the picture's size, and the queries' embeddings."""
        features, levels = encoded[-1], []
        for up, skip in zip(self.layers, encoded[-2::-1], strict=True):
            levels.append(features := up(features, skip))
        return features, self.color_decoder(levels)


class DDColor(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, *, tiny: bool) -> None:
        super().__init__()
        widths = [(96 if tiny else 192) * 2**stage for stage in range(4)]
        self.encoder = nn.ModuleDict({"arch": ConvNeXt(widths, (3, 3, 9 if tiny else 27, 3))})
        self.decoder = _Decoder(widths)
        self.refine_net = nn.Sequential(nn.Sequential(nn.Conv2d(QUERIES + 3, 2, 1)))
        self.register_buffer("mean", torch.zeros(1, 3, 1, 1))
        self.register_buffer("std", torch.ones(1, 3, 1, 1))

    def forward(self, rgb: Tensor) -> Tensor:
        normalized = (rgb - self.mean) / self.std
        features, embeddings = self.decoder(self.encoder["arch"](normalized))
        return self.finish(features, embeddings, normalized)

    def finish(self, features: Tensor, embeddings: Tensor, normalized: Tensor) -> Tensor:
        responses = torch.einsum("qc,bchw->bqhw", embeddings, self.decoder.last_shuf(features))
        return torch.as_tensor(self.refine_net(torch.cat([responses, normalized], 1)))
