"""Train the encoder together with the decoder. This wants a GPU.

    python tools/tune_encoder.py PHOTOS WEIGHTS RUN OUT MINUTES

WEIGHTS is build_encoder.py's file, and RUN what `retint train` made with that encoder. OUT gets
encoder.safetensors and the decoder.

References, prompts and film use the features to tell what things are. So the untuned encoder looks
at each crop before it is aged, and the tuned one has to stay near what that sees.
"""

import sys
import time
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path

import torch
from fresh_crops import FreshCrops, batch_of
from gray_dino import GrayDino
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from retint.methods.builtin.heads import Heads
from retint.train.colorizers import Batch, BuiltinColorizer, mixed_precision
from retint.train.export import export
from retint.train.loop import optimizers_for
from retint.train.recipe import USUAL_BUILTIN_SIZE, Recipe
from retint.train.samples import GRAY_STEPS, Geometry, is_colorful
from retint.train.shards import Picture
from retint.train.skin_labels import skin_and_people

BATCH_SIZE, VALIDATION_PICTURES, REPORTS = 128, 1024, 10
# The encoder's rate is a share of each row's size, and falls by a factor with each block down.
DECODER_RATE, ENCODER_RATE, BLOCK_FACTOR = 7e-4, 3e-3, 0.88
WARM_STEPS, DECAY_SHARE = 100, 0.7
DRIFT_WEIGHT = 2.0


class RelativeAdam:
    """AdamW on each matrix's change from its start, measured in the size of its rows.

    DINOv2's layer scales are folded into the rows, whose sizes thus span orders of magnitude.
    """

    def __init__(self, encoder: GrayDino) -> None:
        parts = [encoder.patches, *encoder.blocks, encoder.projection]
        found = [
            (weight, BLOCK_FACTOR**depth)
            for depth, part in enumerate(reversed(parts))
            for weight in part.parameters()
            if weight.ndim > 1
        ]
        self.weights = [weight.requires_grad_() for weight, _ in found]
        self.starts = [weight.detach().clone() for weight in self.weights]
        self.units = [
            factor * start.square().mean(tuple(range(1, start.ndim)), keepdim=True).sqrt()
            for start, (_, factor) in zip(self.starts, found, strict=True)
        ]
        self.changes = [torch.zeros_like(start) for start in self.starts]
        self.adam = torch.optim.AdamW(self.changes, betas=(0.9, 0.98), weight_decay=0.05)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for change, weight in zip(self.changes, self.weights, strict=True):
            change.grad, weight.grad = weight.grad, None
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        for weight, *parts in zip(self.weights, self.starts, self.units, self.changes, strict=True):
            torch.addcmul(*parts, out=weight)


class Tuner(nn.Module):
    def __init__(self, weights: Path, run: Path, device: str) -> None:
        super().__init__()
        self.device = torch.device(device)
        self.encoder, self.colorizer = GrayDino().requires_grad_(False), BuiltinColorizer(Recipe())
        self.encoder.load_state_dict(load_file(weights))
        self.colorizer.decoder.load_state_dict(load_file(run / "decoder.safetensors"))
        self.colorizer.heads, self.untuned = Heads(run), deepcopy(self.encoder)
        self.to(self.device).colorizer.to(memory_format=torch.channels_last)
        self.encoder_optimizer = RelativeAdam(self.encoder)
        self.optimizers = optimizers_for(self.colorizer)

    def losses(self, crops: dict[str, Tensor]) -> dict[str, Tensor]:
        gray, seen, clean, chroma = (
            torch.as_tensor(crops[name]).to(self.device).float()
            for name in ("gray", "seen", "clean", "chroma")
        )
        gray, seen, clean = (picture / (100 * GRAY_STEPS) for picture in (gray, seen, clean))
        with mixed_precision(self):
            known, tokens = self.untuned(clean).float(), self.encoder(seen).float()
        with self.device:
            labels = skin_and_people(known, self.colorizer.heads)
            losses = self.colorizer.losses(Batch(gray, chroma, tokens), *labels)
        return losses | {"drift": functional.mse_loss(tokens, known)}

    def step(self, crops: dict[str, Tensor], share_of_rate: float) -> None:
        weights = self.colorizer.LOSS_WEIGHTS | {"drift": DRIFT_WEIGHT}
        sum(weights[name] * loss for name, loss in self.train().losses(crops).items()).backward()
        for part in (self.encoder, self.colorizer):
            nn.utils.clip_grad_norm_(part.parameters(), 2.0, error_if_nonfinite=True)
        self.encoder_optimizer.step(ENCODER_RATE * share_of_rate)
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = DECODER_RATE * share_of_rate
            optimizer.step()
            optimizer.zero_grad()

    @torch.no_grad()
    def describe(self, batches: Sequence[dict[str, Tensor]]) -> str:
        torch.manual_seed(0)
        rows = [self.eval().losses(crops) for crops in batches]
        return " ".join(f"{k} {sum(row[k] for row in rows) / len(rows):.3f}" for k in rows[0])

    def run(self, pictures: Sequence[Picture], seconds: float, seed: int = 0) -> Iterator[int]:
        """Train for that long, and yield the count of steps at each of the reports."""
        started, reports = time.monotonic(), 0
        for step, crops in enumerate(FreshCrops(pictures, BATCH_SIZE, seed).loader()):
            done = (time.monotonic() - started) / seconds
            if done * REPORTS >= reports + 1:
                reports = int(done * REPORTS)
                yield step
            if done >= 1:
                return
            torch.manual_seed(seed * 1_000_003 + step)
            self.step(crops, min((step + 1) / WARM_STEPS, 1, (1 - done) / DECAY_SHARE))

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        halved = {name: weight.half() for name, weight in self.encoder.state_dict().items()}
        save_file(halved, folder / "encoder.safetensors")
        export(deepcopy(self.colorizer), Geometry.builtin(USUAL_BUILTIN_SIZE), folder)


def fixed_batches(pictures: Sequence[Picture]) -> list[dict[str, Tensor]]:
    return [
        batch_of(pictures[start : start + BATCH_SIZE], USUAL_BUILTIN_SIZE, 0, [start])
        for start in range(0, len(pictures), BATCH_SIZE)
    ]


def main(photos: str, weights: str, run: str, out: str, minutes: str) -> None:
    from retint.train.sources import find_pictures

    found = [
        picture for picture in find_pictures([Path(photos)]).values() if is_colorful(picture())
    ]
    pictures = [found[i] for i in torch.randperm(len(found), generator=torch.manual_seed(0))]
    validation, training = pictures[:VALIDATION_PICTURES], pictures[VALIDATION_PICTURES:]
    checks = {"unseen": validation, "seen": training[:VALIDATION_PICTURES]}
    checks = {name: fixed_batches(some) for name, some in checks.items()}
    tuner = Tuner(Path(weights), Path(run), "cuda" if torch.cuda.is_available() else "cpu")
    for step in tuner.run(training, 60 * float(minutes)):
        for name, batches in checks.items():
            print(step, name, tuner.describe(batches), flush=True)
        tuner.save(Path(out))


if __name__ == "__main__":
    if len(sys.argv) != 6:
        sys.exit(__doc__)
    main(*sys.argv[1:])
