"""The color spaces that a network can predict in, each scaled to a unit cube.

Pictures are (N, channels, H, W): `gray` is lightness / 100 and `chroma` is (a*, b*).
"""

import torch
from torch import Tensor

from retint.color.lab import KNEE, RGB_FROM_XYZ, XYZ_FROM_RGB
from retint.train.recipe import Space

CHANNELS = {Space.LAB: 2, Space.RGB: 3}
CHROMA_RANGE = 220


def to_space(space: Space, gray: Tensor, chroma: Tensor) -> Tensor:
    return chroma / CHROMA_RANGE + 0.5 if space is Space.LAB else to_rgb(gray, chroma)


def to_chroma(space: Space, colors: Tensor) -> Tensor:
    if space is Space.LAB:
        return (colors - 0.5) * CHROMA_RANGE
    curved = ((colors.clamp(min=0.04045) + 0.055) / 1.055) ** 2.4
    xyz = _mix(torch.tensor(XYZ_FROM_RGB), torch.where(colors > 0.04045, curved, colors / 12.92))
    roots = xyz.clamp(min=KNEE**3) ** (1 / 3)
    x, y, z = torch.where(xyz > KNEE**3, roots, xyz / (3 * KNEE**2) + 4 / 29).unbind(1)
    return torch.stack([500 * (x - y), 200 * (y - z)], dim=1)


def to_rgb(gray: Tensor, chroma: Tensor) -> Tensor:
    """Differentiable, and clipped to the gamut."""
    y = (100 * gray + 16) / 116
    roots = torch.cat([y + chroma[:, :1] / 500, y, y - chroma[:, 1:] / 200], dim=1)
    xyz = torch.where(roots > KNEE, roots**3, 3 * KNEE**2 * (roots - 4 / 29))
    linear = _mix(torch.tensor(RGB_FROM_XYZ), xyz).clamp(0, 1)
    curved = 1.055 * linear.clamp(min=0.0031308) ** (1 / 2.4) - 0.055
    return torch.where(linear > 0.0031308, curved, 12.92 * linear)


def _mix(matrix: Tensor, pictures: Tensor) -> Tensor:
    return (pictures.permute(0, 2, 3, 1) @ matrix.to(pictures).T).permute(0, 3, 1, 2)
