"""The built-in encoder in PyTorch: DINOv2-S, adapted to gray input and compressed."""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from retint.methods.builtin.encoder import FEATURES, PATCH
from retint.train.transformer import Block

WIDTH = 384
TAPPED_BLOCKS = (3, 6, 9, 11)
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


class GrayDino(nn.Module):
    """Maps lightness (N, 1, H, W) in 0..1 to tokens (N, 1 + H·W / 14², FEATURES).

    The first token describes the whole picture.
    """

    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2d(1, WIDTH, PATCH, PATCH)
        self.blocks = nn.ModuleList(Block(WIDTH, 6, 4 * WIDTH) for _ in range(12))
        self.first = nn.Parameter(torch.zeros(1, 1, WIDTH))
        self.positions = nn.Parameter(torch.zeros(1, WIDTH, 16, 16))
        self.projection = nn.Linear(WIDTH * len(TAPPED_BLOCKS), FEATURES)

    @torch.no_grad()
    def load_dino(self, checkpoint: dict[str, Tensor]) -> None:
        """Take all but the projection from timm's checkpoint."""
        self.patches.load_state_dict(_gray_patch_embedding(checkpoint))
        for index, block in enumerate(self.blocks):
            block.load_state_dict(_folded_block(checkpoint, index))
        positions = checkpoint["pos_embed"]
        self.first.copy_(checkpoint["cls_token"] + positions[:, :1])
        grid = positions[:, 1:].transpose(1, 2).reshape(1, WIDTH, 37, 37)
        self.positions.copy_(functional.interpolate(grid, (16, 16), mode="bicubic"))

    def tapped(self, gray: Tensor) -> Tensor:
        # In 16 bits, a patch's faint texture would be lost beside its lightness.
        with torch.autocast(gray.device.type, enabled=False):
            patches = self.patches(gray)
        patches = patches + functional.interpolate(
            self.positions, patches.shape[2:], mode="bilinear"
        )
        first = self.first.expand(len(gray), -1, -1)
        tokens = torch.cat([first, patches.flatten(2).transpose(1, 2)], dim=1)
        taps = []
        for index, block in enumerate(self.blocks):
            tokens = block(tokens)
            if index in TAPPED_BLOCKS:
                taps.append(functional.layer_norm(tokens, (WIDTH,)))
        return torch.cat(taps, dim=-1)

    def forward(self, gray: Tensor) -> Tensor:
        features: Tensor = self.projection(self.tapped(gray))
        return features

    @torch.no_grad()
    def fit_projection(self, grays: Iterable[Tensor]) -> None:
        """Keep the principal components of the tapped blocks, half whitened, at unit variance."""
        samples = torch.cat([self.tapped(gray)[0] for gray in grays])
        mean, std = samples.mean(0), samples.std(0)
        variances, axes = torch.linalg.eigh(torch.corrcoef(samples.T))
        variances, axes = variances.flip(0)[:FEATURES], axes.flip(1)[:, :FEATURES]
        weight = (axes / variances**0.25).T / std / variances.sqrt().mean().sqrt()
        self.projection.load_state_dict({"weight": weight, "bias": -weight @ mean})

    @torch.no_grad()
    def level_activations(self, grays: Iterable[Tensor]) -> None:
        """Move outlying channels' size into the weights (SmoothQuant, Xiao et al. 2023).

        The function is unchanged, but eight bits then resolve the ordinary channels.
        """
        peaks: dict[nn.Module, list[Tensor]] = defaultdict(list)
        hooks = [
            layer.register_forward_pre_hook(lambda m, x: peaks[m].append(x[0][0].abs().amax(0)))
            for layer in self.blocks.modules()
            if isinstance(layer, nn.Linear)
        ]
        for gray in grays:
            self.tapped(gray)
        for hook in hooks:
            hook.remove()

        def level(layer: nn.Module) -> Tensor:
            weight = layer.get_parameter("weight")
            scale = (torch.stack(peaks[layer]).mean(0) / weight.abs().amax(0)).sqrt().clamp(1e-3)
            weight.mul_(scale)
            return scale

        for block in self.blocks.children():
            for norm, layer in (("norm1", "attn.qkv"), ("norm2", "mlp.fc1")):
                scale = level(block.get_submodule(layer))
                for parameter in block.get_submodule(norm).parameters():
                    parameter.div_(scale)
            output = block.get_submodule("mlp.fc2")
            block.set_submodule("mlp.fc2", nn.Sequential(Scale(1 / level(output)), output))


class Scale(nn.Module):
    def __init__(self, factors: Tensor) -> None:
        super().__init__()
        self.factors = nn.Parameter(factors)

    def forward(self, values: Tensor) -> Tensor:
        return values * self.factors


def _gray_patch_embedding(checkpoint: dict[str, Tensor]) -> dict[str, Tensor]:
    """Fold the three equal channels, and their normalization, into one."""
    mean, std = (torch.tensor(v).view(1, 3, 1, 1) for v in (IMAGENET_MEAN, IMAGENET_STD))
    weight = checkpoint["patch_embed.proj.weight"] / std
    bias = checkpoint["patch_embed.proj.bias"] - (weight * mean).sum((1, 2, 3))
    return {"weight": weight.sum(1, keepdim=True), "bias": bias}


def _folded_block(checkpoint: dict[str, Tensor], index: int) -> dict[str, Tensor]:
    """One block's weights, with each layer scale folded into the layer before it."""
    prefix = f"blocks.{index}."
    block = {k.removeprefix(prefix): v for k, v in checkpoint.items() if k.startswith(prefix)}
    for layer, scale in (("attn.proj", "ls1.gamma"), ("mlp.fc2", "ls2.gamma")):
        gamma = block.pop(scale)
        block[f"{layer}.weight"] = block[f"{layer}.weight"] * gamma[:, None]
        block[f"{layer}.bias"] = block[f"{layer}.bias"] * gamma
    return block
