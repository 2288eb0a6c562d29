"""Batches for tune_encoder.py, cropped and aged anew each time that a picture comes up."""

import os
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from threadpoolctl import threadpool_limits
from torch.utils.data import DataLoader, Dataset

from retint.train.samples import Geometry, Sample, decoder_sample, in_bytes, random_view
from retint.train.shards import Picture

# Small crops show small faces, and the largest has as many patches as a user's picture.
SIZES = 168, 224, 280, 224, 336
AGED_SHARE = 0.5


def batch_of(pictures: Sequence[Picture], size: int, aged_share: float, seed: list[int]) -> Sample:
    """The decoder's samples, with the lightness that the encoder has `seen` and the `clean` one."""
    rng, crops = np.random.default_rng(seed), []
    for picture in pictures:
        lightness, lab = random_view(picture(), rng, size, aged_share)
        grays = {"seen": in_bytes(lightness), "clean": in_bytes(lab[..., 0])}
        crops.append(decoder_sample(lightness, lab, Geometry.builtin(size)) | grays)
    return {name: np.stack([crop[name] for crop in crops]) for name in crops[0]}


class FreshCrops(Dataset):
    """Maps a step to its batch, without end."""

    def __init__(self, pictures: Sequence[Picture], batch_size: int, seed: int) -> None:
        self.pictures, self.batch_size, self.seed = pictures, batch_size, seed

    def __getitem__(self, step: int) -> Sample:
        epoch, place = divmod(step, len(self.pictures) // self.batch_size)
        order = _order(len(self.pictures), self.seed, epoch)
        chosen = [self.pictures[i] for i in order[place * self.batch_size :][: self.batch_size]]
        return batch_of(chosen, SIZES[step % len(SIZES)], AGED_SHARE, [self.seed, step])

    def loader(self) -> DataLoader:
        return DataLoader(
            self,
            batch_size=None,
            sampler=range(10**9),
            num_workers=max(1, (os.cpu_count() or 1) - 2),
            worker_init_fn=_one_thread,
        )


@lru_cache(1)
def _order(count: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(count)


def _one_thread(worker: int) -> None:
    cv2.setNumThreads(0)
    threadpool_limits(1)
