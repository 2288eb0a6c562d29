"""The small network on CIFAR-10 under each space and loss, at equal budget.

python -m benchmarks.cifar CIFAR RUNS
"""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from benchmarks.measure import table
from retint.train.recipe import Loss, Network, Recipe, Space
from retint.train.run import train

TRIALS = [
    *product((Space.RGB, Space.LAB), (Loss.MSE, Loss.L1, Loss.HUBER)),
    (Space.LAB, Loss.CLASSIFICATION),
    (Space.LAB, Loss.GAN),
]


def rows(data: Path, runs: Path) -> Iterator[list[str]]:
    for space, loss in TRIALS:
        recipe = Recipe(Network.SMALL, space, loss, epochs=1, batch_size=64, aged_share=0)
        scores = train([data], runs / f"{space}-{loss}", recipe)["history"][-1]
        yield [space, loss, *(f"{scores[n]:.2f}" for n in ("mae", "psnr", "gain", "colorfulness"))]


if __name__ == "__main__":
    header = ("Space", "Loss", "MAE", "PSNR", "Over gray", "Colorfulness")
    table(header, rows(*map(Path, sys.argv[1:])))
