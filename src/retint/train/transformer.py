"""The transformer block shared by the encoder and the decoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.head_width = width // heads
        self.qkv = nn.Linear(width, 3 * width)
        self.proj = nn.Linear(width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        queries, keys, values = (
            part.reshape(tokens.shape[0], -1, self.heads, self.head_width).transpose(1, 2)
            for part in self.qkv(tokens).split(self.heads * self.head_width, dim=-1)
        )
        if tokens.is_cuda:
            mixed = functional.scaled_dot_product_attention(queries, keys, values)
        else:
            # PyTorch's fused kernel is several times slower on a CPU in bfloat16.
            mixed = (queries * self.head_width**-0.5 @ keys.transpose(2, 3)).softmax(-1) @ values
        output: Tensor = self.proj(mixed.transpose(1, 2).flatten(2))
        return output


class Block(nn.Module):
    """A pre-norm block, with its parts named as in timm's checkpoints."""

    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(width, eps=1e-6)
        self.attn = Attention(width, heads)
        self.norm2 = nn.LayerNorm(width, eps=1e-6)
        self.mlp = nn.ModuleDict({"fc1": nn.Linear(width, hidden), "fc2": nn.Linear(hidden, width)})

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens + self.attn(self.norm1(tokens))
        update: Tensor = self.mlp["fc2"](functional.gelu(self.mlp["fc1"](self.norm2(tokens))))
        return torch.add(tokens, update)
