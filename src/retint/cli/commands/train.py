"""`retint train`."""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from retint.cli.console import progress, say
from retint.errors import needs_extra
from retint.train.recipe import Loss, Network, Recipe, Space


class Device(StrEnum):
    CPU = "cpu"
    CUDA = "cuda"


def train(
    data: Annotated[
        list[Path], Argument(metavar="DATA", help="Folders of color pictures, or CIFAR-10.")
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="RUN", help="The run's folder.")],
    network: Annotated[Network, Option(help="The design to train.")] = Recipe.network,
    space: Annotated[Space, Option(help="The color space to predict in.")] = Recipe.space,
    loss: Annotated[Loss, Option(help="What counts as an error.")] = Recipe.loss,
    learning_rate: Annotated[
        float, Option(metavar="X", help="The peak rate.")
    ] = Recipe.learning_rate,
    epochs: Annotated[int, Option(metavar="N", help="Passes over the pictures.")] = Recipe.epochs,
    batch_size: Annotated[int, Option(metavar="N", help="Pictures in a step.")] = Recipe.batch_size,
    size: Annotated[
        int | None,
        Option(
            metavar="PIXELS", help="The side of the training crops. [default: to suit the network]"
        ),
    ] = None,
    aged_share: Annotated[
        float, Option(metavar="X", help="The share of pictures made to look like old prints.")
    ] = Recipe.aged_share,
    fine_tune: Annotated[
        bool, Option("--fine-tune", help="Start from the built-in model.")
    ] = False,
    seed: Annotated[int, Option(metavar="N", help="Decides every random choice.")] = Recipe.seed,
    device: Annotated[Device, Option(help="Where to train.")] = Device.CPU,
) -> None:
    """Train a colorizer. The same command continues an interrupted run."""
    recipe = Recipe(
        network, space, loss, learning_rate, epochs, batch_size, size, aged_share, fine_tune, seed
    )
    with needs_extra("train"):
        from retint.train import run

    with progress() as show:
        record = run.train(data, output, recipe, device.value, show)
    counts, scores = record["pictures"], record["history"][-1]
    say(
        f"Trained on {counts['training']} pictures in {record['seconds']} s; skipped "
        f"{counts['monochrome']} monochrome and {counts['unreadable']} unreadable."
    )
    say(
        f"On {counts['validation']} others: MAE {scores['mae']:.2f}, PSNR {scores['psnr']:.2f} dB "
        f"({scores['gain']:+.2f} over gray), colorfulness {scores['colorfulness']:.2f}."
    )
    say(f"Use it with: retint colorize --method {shlex.quote(str(output))} PICTURE")
