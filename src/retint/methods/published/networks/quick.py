"""The networks' full-size ends, rearranged to give the same result in less time and memory."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from retint.methods.published.networks.ddcolor import QUERIES, WIDTH, DDColor
from retint.methods.published.networks.deoldify import DeOldify
from retint.methods.published.networks.unet import blur

# In half-size rows. The blur and two convolutions reach this far beyond a band.
BAND_ROWS, ROWS_ABOVE, ROWS_BELOW = 47, 2, 1


class QuickDDColor(DDColor):
    def finish(self, features: Tensor, embeddings: Tensor, normalized: Tensor) -> Tensor:
        """All after the last ReLU is linear, so 256 channels become 2 before they are enlarged."""
        weight, bias = (self.get_parameter(f"refine_net.0.0.{part}") for part in ("weight", "bias"))
        mixing = weight[:, :QUERIES, 0, 0] @ embeddings
        kernels, offsets = (
            part.view(WIDTH, 16, -1) for part in self.decoder.last_shuf.parameters()
        )
        flat = features.reshape(WIDTH, -1)
        # One of each cell's 16 pixels at a time, which keeps the 256 channels in the cache.
        pixels = [
            mixing @ torch.addmm(offsets[:, n], kernels[:, n], flat).relu() for n in range(16)
        ]
        mixed = torch.stack(pixels, 1).view(1, -1, *features.shape[2:])
        direct = functional.conv2d(normalized, weight[:, QUERIES:], bias)
        return blur(functional.pixel_shuffle(mixed, 4)) + direct


class QuickDeOldify(DeOldify):
    def finish(self, features: Tensor, rgb: Tensor) -> Tensor:
        """A band at a time, since one whole layer of 300 channels takes 380 MB."""
        height, bands = int(features.shape[2]), []
        for top in range(0, height, BAND_ROWS):
            first, stop = max(top - ROWS_ABOVE, 0), min(top + BAND_ROWS + ROWS_BELOW, height)
            band = super().finish(features[:, :, first:stop], rgb[:, :, 2 * first : 2 * stop])
            bands.append(band[:, :, 2 * (top - first) : 2 * (top - first + BAND_ROWS)])
        return torch.cat(bands, 2)


QUICKER: dict[type[nn.Module], type[nn.Module]] = {DDColor: QuickDDColor, DeOldify: QuickDeOldify}
