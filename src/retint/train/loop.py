"""The training loop. Every random choice follows from the seed and the step, so it resumes."""

import time
from collections.abc import Iterator
from pathlib import Path
from pickle import UnpicklingError
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from retint.color.difference import colorfulness, psnr
from retint.errors import UsageError
from retint.media.files import atomic
from retint.train.colorizers import Batch, Colorizer
from retint.train.recipe import Recipe
from retint.train.shards import Shards
from retint.train.spaces import to_rgb

CHECKPOINT_SECONDS = 60
REPORTS = 20
DECAY_SHARE = 0.5


class Scores(NamedTuple):
    """Means over the validation pictures, on 8-bit RGB. Colorfulness is relative to the truth."""

    mae: float
    psnr: float
    gain: float
    colorfulness: float


class Trainer:
    """Trains `colorizer`, continuing from `checkpoint` if that exists."""

    def __init__(self, colorizer: Colorizer, recipe: Recipe, samples: Path, checkpoint: Path):
        self.colorizer, self.recipe, self.checkpoint = colorizer, recipe, checkpoint
        self.training = Shards(samples / "training")
        self.validation = Shards(samples / "validation")
        self.steps_per_epoch = max(1, len(self.training) // recipe.batch_size)
        self.steps = recipe.epochs * self.steps_per_epoch
        self.optimizers = optimizers_for(colorizer)
        self.losses: list[float] = []
        self.history: list[dict[str, float]] = []
        self.seconds = 0.0
        first = Batch.of(self.training.take(range(min(2000, len(self.training))), tokens=False))
        colorizer.objective.calibrate(colorizer.truth(first))
        if checkpoint.exists():
            self._restore()

    def run(self) -> Iterator[int]:
        """Train to the end, yielding the number of steps done after each."""
        saved = time.monotonic()
        for step in range(len(self.losses), self.steps):
            started = time.monotonic()
            self.losses.append(self._step(step))
            self.seconds += time.monotonic() - started
            done = step + 1
            if done * REPORTS // self.steps > step * REPORTS // self.steps:
                since = int(self.history[-1]["step"]) if self.history else 0
                loss = float(np.mean(self.losses[since:]))
                self.history.append({"step": done, "loss": loss, **self.validate()._asdict()})
            if done == self.steps or time.monotonic() - saved > CHECKPOINT_SECONDS:
                self.save()
                saved = time.monotonic()
            yield done

    def _step(self, step: int) -> float:
        epoch, place = divmod(step, self.steps_per_epoch)
        order = np.random.default_rng([self.recipe.seed, epoch]).permutation(len(self.training))
        size = self.recipe.batch_size
        batch = Batch.of(self.training.take(order[place * size :][:size].tolist()))
        torch.manual_seed(self.recipe.seed * 1_000_003 + step)
        loss = self.colorizer.train().loss(batch)
        self.colorizer.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.colorizer.parameters(), 2.0, error_if_nonfinite=True)
        warm = (step + 1) / min(100, self.steps / 10)
        cool = (1 - step / self.steps) / DECAY_SHARE
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = self.recipe.learning_rate * min(warm, 1, cool)
            optimizer.step()
        return loss.item()

    @torch.no_grad()
    def pictures(self, indices: range) -> np.ndarray:
        """Validation pictures (N, 3, H, W, 3) in 0..255: gray, predicted and true."""
        batch = Batch.of(self.validation.take(indices))
        chromas = (0 * batch.chroma, self.colorizer.eval().predict(batch), batch.chroma)
        rgb = torch.stack([to_rgb(batch.target_gray, chroma) for chroma in chromas], dim=1)
        return (255 * rgb).round().movedim(2, -1).cpu().numpy()

    def validate(self) -> Scores:
        everything = range(len(self.validation))
        rows = [
            (
                *(np.abs(ours - truth).mean(), psnr(ours, truth), psnr(gray, truth)),
                *(colorfulness(ours), colorfulness(truth)),
            )
            for start in everything[::32]
            for gray, ours, truth in self.pictures(everything[start : start + 32])
        ]
        mae, ours, gray, our_color, true_color = np.mean(rows, axis=0).tolist()
        return Scores(mae, ours, ours - gray, our_color / true_color)

    def save(self) -> None:
        state = {
            "colorizer": self.colorizer.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "progress": (self.losses, self.history, self.seconds),
        }
        with atomic(self.checkpoint) as partial:
            torch.save(state, partial)

    def _restore(self) -> None:
        try:
            state = torch.load(self.checkpoint, "cpu", weights_only=True)
            self.colorizer.load_state_dict(state["colorizer"])
        except (RuntimeError, OSError, EOFError, UnpicklingError) as error:
            raise UsageError(
                f"{self.checkpoint} is damaged, or of another network; delete it to train afresh"
            ) from error
        for optimizer, saved in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        self.losses, self.history, self.seconds = state["progress"]


def optimizers_for(colorizer: Colorizer) -> list[torch.optim.Optimizer]:
    """Muon for the matrices, where it learns more from each picture, and AdamW for the rest."""
    matrices = [weight for weight in colorizer.parameters() if weight.ndim == 2]
    others = [weight for weight in colorizer.parameters() if weight.ndim != 2]
    optimizers: list[torch.optim.Optimizer] = [torch.optim.AdamW(others, betas=(0.9, 0.98))]
    if matrices:
        optimizers.append(torch.optim.Muon(matrices, adjust_lr_fn="match_rms_adamw"))
    return optimizers
