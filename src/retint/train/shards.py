"""Prepared samples on disk: written once, in resumable shards, and read in batches."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retint.errors import InputError
from retint.media.files import atomic
from retint.train.samples import Sample, is_colorful

Picture = Callable[[], NDArray[np.uint8]]
Sampler = Callable[[NDArray[np.uint8], np.random.Generator], Sample]

SHARD_PICTURES = 500


def write_shards(
    pictures: Sequence[Picture], sampler: Sampler, folder: Path, seed: int
) -> Iterator[Counter[str]]:
    """Prepare the missing shards, yielding each one's counts of used and skipped pictures."""

    def prepare(index: int) -> Sample | str:
        try:
            rgb = pictures[index]()
        except InputError:
            return "unreadable"
        if not is_colorful(rgb):
            return "monochrome"
        return sampler(rgb, np.random.default_rng([seed, index]))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for start in range(0, len(pictures), SHARD_PICTURES):
            receipt = folder / f"{start:09}.json"
            if not receipt.exists():
                indices = range(len(pictures))[start : start + SHARD_PICTURES]
                results = dict(zip(indices, pool.map(prepare, indices), strict=True))
                _write_shard(results, receipt)
            yield Counter(json.loads(receipt.read_bytes()))


def _write_shard(results: dict[int, Sample | str], receipt: Path) -> None:
    samples = {index: sample for index, sample in results.items() if not isinstance(sample, str)}
    if samples:
        fields = [(k, v.dtype, v.shape) for k, v in next(iter(samples.values())).items()]
        rows = [(index, *sample.values()) for index, sample in samples.items()]
        with atomic(receipt.with_suffix(".npy")) as partial:
            np.save(partial, np.array(rows, [("picture", np.int32), *fields]))
    counts = Counter(result if isinstance(result, str) else "used" for result in results.values())
    with atomic(receipt) as partial:
        partial.write_text(json.dumps(counts))


class Shards:
    """All the samples in a folder, mapped into memory."""

    def __init__(self, folder: Path) -> None:
        shards = [np.load(path, mmap_mode="r") for path in sorted(folder.glob("[0-9]*.npy"))]
        self._rows = [(shard, row) for shard in shards for row in range(len(shard))]

    def __len__(self) -> int:
        return len(self._rows)

    def take(self, indices: Sequence[int], *, tokens: bool = True) -> Sample:
        rows = [shard[row] for shard, row in (self._rows[index] for index in indices)]
        names = [name for name in rows[0].dtype.names if tokens or name != "tokens"]
        return {name: np.stack([row[name] for row in rows]) for name in names}
